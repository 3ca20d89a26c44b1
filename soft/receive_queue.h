/* SPDX-License-Identifier: BSD-2-Clause */
/* Posted receives, whether an endpoint's own or shared. */
#ifndef SOFT_RECEIVE_QUEUE_H
#define SOFT_RECEIVE_QUEUE_H

#include "soft/memory.h"

struct soft_receive {
	struct dapl_work *work;
	uint32_t capacity;
	uint32_t segment_count;
	DAT_LMR_TRIPLET segments[];
};

struct dapl_shared_queue {
	uint32_t posted, taken;
	uint32_t mask, stride;
	uint8_t *ring;
	const struct dapl_pd *pd;
	/* Queue pairs with a message that waits for a receive. */
	struct soft_qp_list starved;

	/* With no more receives than this left, taking one is noted: always, while any QP watches.
	 */
	uint32_t limit;
	uint32_t low_watermark, watchers;
	struct dapl_srq *srq;
	struct dapl_task ran_low;
};

int soft_receive_queue_init(struct dapl_shared_queue *queue, const struct dapl_pd *pd,
			    uint32_t depth, uint32_t segments);

DAPL_INLINE struct soft_receive *soft_receive_at(const struct dapl_shared_queue *queue,
						 uint32_t number)
{
	return (struct soft_receive *)(queue->ring +
				       (size_t)(number & queue->mask) * queue->stride);
}

void soft_note_taking(struct dapl_shared_queue *queue, struct dapl_qp *qp);

/* The oldest receive, which is good until the lock is dropped, or null. */
DAPL_INLINE const struct soft_receive *soft_take_receive(struct dapl_shared_queue *queue,
							 struct dapl_qp *qp)
{
	if (unlikely(queue->taken == queue->posted))
		return NULL;
	if (unlikely(queue->posted - queue->taken <= queue->limit))
		soft_note_taking(queue, qp);
	return soft_receive_at(queue, queue->taken++);
}

#endif
