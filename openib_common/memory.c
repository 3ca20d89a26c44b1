/* SPDX-License-Identifier: BSD-2-Clause */
/* Protection domains and memory registration. */
#include "openib_common/memory.h"

int dapl_pd_create(struct dapl_nic *nic, struct dapl_pd **pd)
{
	struct ibv_pd *const domain = ibv_alloc_pd(nic->context);

	if (!domain)
		return errno;
	*pd = malloc(sizeof(**pd));
	if (!*pd) {
		ibv_dealloc_pd(domain);
		return ENOMEM;
	}
	**pd = (struct dapl_pd){ .pd = domain,
				 .nic = nic,
				 .has_windows = nic->device->capabilities.limits.max_rmrs };
	return 0;
}

static int destroy_domain(void *domain)
{
	return ibv_dealloc_pd(domain);
}

void dapl_pd_destroy(struct dapl_pd *pd)
{
	verbs_dispose(pd->nic, destroy_domain, pd->pd);
	free(pd);
}

unsigned int verbs_access(unsigned int privileges)
{
	unsigned int access = 0;

	if (privileges & DAT_MEM_PRIV_LOCAL_WRITE_FLAG)
		access |= IBV_ACCESS_LOCAL_WRITE;
	if (privileges & DAT_MEM_PRIV_REMOTE_READ_FLAG)
		access |= IBV_ACCESS_REMOTE_READ;
	/* Verbs grants neither of these without local writing. */
	if (privileges & DAT_MEM_PRIV_REMOTE_WRITE_FLAG)
		access |= IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_LOCAL_WRITE;
	if (privileges & DAT_IB_MEM_PRIV_REMOTE_ATOMIC)
		access |= IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_LOCAL_WRITE;
	return access;
}

int dapl_mr_register(struct dapl_pd *pd, DAT_LMR_PARAM *region, struct dapl_mr **registered)
{
	unsigned int access = verbs_access(region->mem_priv);

	/* Linux pins a region that takes windows for writing, which constant memory would refuse.
	 */
	if (pd->has_windows && (access & IBV_ACCESS_LOCAL_WRITE))
		access |= IBV_ACCESS_MW_BIND;

	struct ibv_mr *const mr =
		ibv_reg_mr(verbs_pd(pd), (void *)(uintptr_t)region->registered_address,
			   region->length, access);

	if (!mr)
		return errno;
	region->lmr_context = mr->lkey;
	region->rmr_context = mr->rkey;
	*registered = (struct dapl_mr *)mr;
	return 0;
}

int dapl_mr_deregister(struct dapl_mr *mr)
{
	const int error = ibv_dereg_mr((struct ibv_mr *)mr);

	/* The kernel has destroyed all that was on a removed device. */
	return error == EIO ? 0 : error;
}
