/* SPDX-License-Identifier: BSD-2-Clause */
/* Registers memory. Nothing is pinned: the engine uses the consumer's own addresses. */
#include "soft/memory.h"

#include <sys/random.h>

#include "soft/progress.h"

int dapl_pd_create(struct dapl_nic *nic, struct dapl_pd **pd)
{
	*pd = malloc(sizeof(**pd));
	if (!*pd)
		return ENOMEM;
	(*pd)->nic = nic;
	return 0;
}

void dapl_pd_destroy(struct dapl_pd *pd)
{
	free(pd);
}

/* False if the key is taken. */
static bool publish(struct dapl_nic *nic, struct dapl_mr *mr)
{
	DAPL_GUARD(&nic->lock);

	if (!mr->key || soft_find_region(nic, mr->key))
		return false;
	mr->next = *soft_bucket(nic, mr->key);
	*soft_bucket(nic, mr->key) = mr;
	return true;
}

/* Random, so that a key cannot be guessed, and a freed one is no better than a guess. */
int soft_issue_key(struct dapl_nic *nic, struct dapl_mr *mr)
{
	do {
		if (getrandom(&mr->key, sizeof(mr->key), 0) < 0 && errno != EINTR)
			return errno;
	} while (!publish(nic, mr));
	return 0;
}

void soft_withdraw_key(struct dapl_nic *nic, struct dapl_mr *mr)
{
	struct dapl_mr **link = soft_bucket(nic, mr->key);

	while (*link != mr)
		link = &(*link)->next;
	*link = mr->next;
	soft_release(mr);
}

int dapl_mr_register(struct dapl_pd *pd, DAT_LMR_PARAM *region, struct dapl_mr **registered)
{
	const bool writing = region->mem_priv & SOFT_WRITING_RIGHTS;

	if (!soft_is_accessible(region->registered_address, region->length, writing))
		return EFAULT;

	struct dapl_mr *const mr = malloc(sizeof(*mr));

	if (!mr)
		return ENOMEM;
	*mr = (struct dapl_mr){
		.rights = region->mem_priv | SOFT_OWN_READING |
			  (writing ? DAT_MEM_PRIV_LOCAL_WRITE_FLAG : 0),
		.start = region->registered_address,
		.length = region->length,
		.pd = pd,
	};

	const int error = soft_issue_key(pd->nic, mr);

	if (error) {
		free(mr);
		return error;
	}
	region->lmr_context = region->rmr_context = mr->key;
	*registered = mr;
	return 0;
}

bool soft_recall(struct dapl_nic *nic, uint32_t key)
{
	bool recalled = true;

	for (struct dapl_qp *qp = TAILQ_FIRST(&nic->lending), *next; qp; qp = next) {
		next = TAILQ_NEXT(qp, lending_link);
		recalled &= qp->link->ops->recall(qp->link, key);
	}
	return recalled;
}

int dapl_mr_deregister(struct dapl_mr *mr)
{
	struct dapl_nic *const nic = mr->pd->nic;

	soft_lock(nic);
	/* An adapter would have placed what has arrived, and MVAPICH2 relies on that. */
	soft_catch_up(nic);
	if (!soft_recall(nic, mr->key)) {
		soft_unlock(nic);
		return EBUSY;
	}
	soft_withdraw_key(nic, mr);
	soft_unlock(nic);
	free(mr);
	return 0;
}
