/* SPDX-License-Identifier: BSD-2-Clause */
/* Posts receives, and keeps shared receive queues. */
#include "soft/receive_queue.h"

#include "soft/progress.h"

int soft_receive_queue_init(struct dapl_shared_queue *queue, const struct dapl_pd *pd,
			    uint32_t depth, uint32_t segments)
{
	queue->pd = pd;
	queue->mask = dapl_power_of_two(depth) - 1;
	queue->stride =
		(uint32_t)(sizeof(struct soft_receive) + segments * sizeof(DAT_LMR_TRIPLET));
	queue->ring = reallocarray(NULL, queue->mask + 1, queue->stride);
	TAILQ_INIT(&queue->starved);
	return queue->ring ? 0 : ENOMEM;
}

static DAPL_NOINLINE void feed_starved(struct dapl_shared_queue *queue)
{
	while (queue->taken != queue->posted && !TAILQ_EMPTY(&queue->starved)) {
		struct dapl_qp *const qp = TAILQ_FIRST(&queue->starved);

		soft_set_starved(qp, false);
		soft_resume(qp);
	}
}

int dapl_shared_queue_post(struct dapl_shared_queue *queue, struct dapl_work *work,
			   DAT_LMR_TRIPLET *segments, uint32_t count)
{
	struct dapl_nic *const nic = queue->pd->nic;
	uint64_t capacity = 0;

	soft_lock(nic);
	struct soft_receive *const receive = soft_receive_at(queue, queue->posted++);

	for (uint32_t i = 0; i < count; i++) {
		receive->segments[i] = segments[i];
		capacity += segments[i].segment_length;
	}
	receive->work = work;
	receive->segment_count = count;
	receive->capacity = (uint32_t)MIN(capacity, SOFT_MAX_MESSAGE);
	if (unlikely(!TAILQ_EMPTY(&queue->starved)))
		feed_starved(queue);
	soft_unlock(nic);
	return 0;
}

int dapl_qp_post_receive(struct dapl_qp *qp, struct dapl_work *work, DAT_LMR_TRIPLET *segments,
			 uint32_t count)
{
	return dapl_shared_queue_post(&qp->own_receives, work, segments, count);
}

static void update_limit(struct dapl_shared_queue *queue)
{
	queue->limit = queue->watchers ? UINT32_MAX : queue->low_watermark;
}

static void check_level(struct dapl_shared_queue *queue, uint32_t left)
{
	if (left < queue->low_watermark) {
		queue->low_watermark = 0;
		dapl_reactor_defer(&queue->pd->nic->device->reactor, &queue->ran_low);
	}
	update_limit(queue);
}

DAPL_COLD void soft_note_taking(struct dapl_shared_queue *queue, struct dapl_qp *qp)
{
	check_level(queue, queue->posted - queue->taken - 1);
	if (qp->taking == DAPL_TAKING_REPORTED)
		dapl_reactor_defer(&qp->nic->device->reactor, &qp->took);
}

static void report_taking(struct dapl_task *task)
{
	dapl_ep_took_shared_receive(container_of(task, struct dapl_qp, took)->ep);
}

void dapl_qp_watch_taking(struct dapl_qp *qp, enum dapl_taking taking)
{
	struct dapl_shared_queue *const queue = qp->responder.receives;
	DAPL_GUARD(&qp->nic->lock);

	queue->watchers += taking != DAPL_TAKING_UNSEEN;
	queue->watchers -= qp->taking != DAPL_TAKING_UNSEEN;
	qp->taking = taking;
	if (!qp->took.run)
		qp->took.run = report_taking;
	update_limit(queue);
}

uint32_t dapl_qp_shared_receives(struct dapl_qp *qp)
{
	DAPL_GUARD(&qp->nic->lock);

	return qp->responder.landing->work != NULL;
}

static void report_low(struct dapl_task *task)
{
	dapl_srq_ran_low(container_of(task, struct dapl_shared_queue, ran_low)->srq);
}

int dapl_shared_queue_create(struct dapl_pd *pd, struct dapl_srq *srq, uint32_t depth,
			     uint32_t segments, struct dapl_shared_queue **created)
{
	struct dapl_shared_queue *const queue = calloc(1, sizeof(*queue));

	if (!queue || soft_receive_queue_init(queue, pd, depth, segments)) {
		free(queue);
		return ENOMEM;
	}
	queue->srq = srq;
	queue->ran_low.run = report_low;
	*created = queue;
	return 0;
}

void dapl_shared_queue_destroy(struct dapl_shared_queue *queue)
{
	dapl_reactor_cancel(&queue->pd->nic->device->reactor, &queue->ran_low);
	free(queue->ring);
	free(queue);
}

int dapl_shared_queue_reserve(struct dapl_shared_queue *queue, uint32_t depth)
{
	if (depth <= queue->mask + 1)
		return 0;

	struct dapl_shared_queue grown = { .mask = dapl_power_of_two(depth) - 1,
					   .stride = queue->stride };
	uint8_t *const old_ring = queue->ring;

	grown.ring = reallocarray(NULL, grown.mask + 1, grown.stride);
	if (!grown.ring)
		return ENOMEM;
	soft_lock(queue->pd->nic);
	for (uint32_t i = queue->taken; i != queue->posted; i++)
		memcpy(soft_receive_at(&grown, i), soft_receive_at(queue, i), queue->stride);
	queue->ring = grown.ring;
	queue->mask = grown.mask;
	soft_unlock(queue->pd->nic);
	free(old_ring);
	return 0;
}

int dapl_shared_queue_set_limit(struct dapl_shared_queue *queue, uint32_t limit)
{
	DAPL_GUARD(&queue->pd->nic->lock);

	queue->low_watermark = limit;
	check_level(queue, queue->posted - queue->taken);
	return 0;
}
