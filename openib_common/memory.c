/* SPDX-License-Identifier: BSD-2-Clause */
/* Protection domains and memory registration. */
#include "openib_common/memory.h"

int dapl_pd_create(struct dapl_nic *nic, struct dapl_pd **pd)
{
	*pd = (struct dapl_pd *)ibv_alloc_pd(nic->context);
	return *pd ? 0 : errno;
}

void dapl_pd_destroy(struct dapl_pd *pd)
{
	ibv_dealloc_pd(verbs_pd(pd));
}

static unsigned int access_flags(unsigned int privileges)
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
	struct ibv_mr *const mr =
		ibv_reg_mr(verbs_pd(pd), (void *)(uintptr_t)region->registered_address,
			   region->length, access_flags(region->mem_priv));

	if (!mr)
		return errno;
	region->lmr_context = mr->lkey;
	region->rmr_context = mr->rkey;
	*registered = (struct dapl_mr *)mr;
	return 0;
}

int dapl_mr_deregister(struct dapl_mr *mr)
{
	return ibv_dereg_mr((struct ibv_mr *)mr);
}
