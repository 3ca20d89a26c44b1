/* SPDX-License-Identifier: BSD-2-Clause */
/* A completion queue: two arrays that trade places, one filled by the engine, one being read. */
#ifndef SOFT_CQ_H
#define SOFT_CQ_H

#include "soft/nic.h"

struct soft_completions {
	struct dapl_completion *entries;
	uint32_t capacity;
};

struct dapl_cq {
	/* These belong to the EVD's lock. */
	const struct dapl_completion *next, *end;
	struct soft_completions stock;

	struct dapl_nic *nic;
	struct soft_completions pending;
	uint32_t pending_count;
	bool armed, solicited_only;
	bool watched;
	bool listed;
	TAILQ_ENTRY(dapl_cq) link;
	atomic_uint deliveries; /* in progress, outside the lock */
	struct dapl_evd *evd;
	struct dapl_task overrun;
};

bool soft_cq_grow(struct dapl_cq *cq);
void soft_cq_notify(struct dapl_cq *cq);

DAPL_INLINE void soft_cq_push(struct dapl_cq *cq, struct dapl_completion completion, bool solicited)
{
	if (unlikely(cq->pending_count == cq->pending.capacity) && !soft_cq_grow(cq))
		return;
	cq->pending.entries[cq->pending_count++] = completion;
	if (unlikely(cq->armed) && (!cq->solicited_only || solicited || completion.status))
		soft_cq_notify(cq);
}

/* Tells the EVDs on the list of the notified, outside the lock. True if there were any. */
bool soft_deliver_and_unlock(struct dapl_nic *nic);

#endif
