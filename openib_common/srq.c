/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates and adjusts shared receive queues. */
#include "openib_common/srq.h"

#include "openib_common/memory.h"

int dapl_shared_queue_create(struct dapl_pd *pd, struct dapl_srq *srq, uint32_t depth,
			     uint32_t segments, struct dapl_shared_queue **created)
{
	struct ibv_srq_init_attr attributes = { .srq_context = srq,
						.attr = { .max_wr = depth, .max_sge = segments } };
	struct dapl_shared_queue *const queue = malloc(sizeof(*queue));

	if (!queue)
		return ENOMEM;
	queue->srq = ibv_create_srq(verbs_pd(pd), &attributes);
	if (!queue->srq) {
		const int error = errno;

		free(queue);
		return error;
	}
	queue->nic = pd->nic;
	queue->capacity = attributes.attr.max_wr;
	*created = queue;
	return 0;
}

static int destroy_srq(void *srq)
{
	return ibv_destroy_srq(srq);
}

void dapl_shared_queue_destroy(struct dapl_shared_queue *queue)
{
	queue->srq->srq_context = NULL;
	verbs_dispose(queue->nic, destroy_srq, queue->srq);
	free(queue);
}

int dapl_shared_queue_reserve(struct dapl_shared_queue *queue, uint32_t depth)
{
	struct ibv_srq_attr attributes = { .max_wr = depth };

	if (depth <= queue->capacity)
		return 0;

	const int error = ibv_modify_srq(queue->srq, &attributes, IBV_SRQ_MAX_WR);

	if (!error)
		queue->capacity = depth;
	return error;
}

int dapl_shared_queue_set_limit(struct dapl_shared_queue *queue, uint32_t limit)
{
	struct ibv_srq_attr attributes = { .srq_limit = limit };

	return ibv_modify_srq(queue->srq, &attributes, IBV_SRQ_LIMIT);
}

/* A device names the queue pair in every completion, and tells nothing before that. */

void dapl_qp_watch_taking(DAPL_UNUSED struct dapl_qp *qp, DAPL_UNUSED enum dapl_taking taking)
{
}

uint32_t dapl_qp_shared_receives(DAPL_UNUSED struct dapl_qp *qp)
{
	return 0;
}
