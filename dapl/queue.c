/* SPDX-License-Identifier: BSD-2-Clause */
/* The cold side of a work queue. */
#include "dapl/queue.h"

#include "dapl/evd.h"

static uint32_t ring_size(uint32_t depth)
{
	return dapl_power_of_two(depth + 1);
}

struct dapl_work *dapl_ring_create(struct dapl_queue *queue, uint32_t depth, uint16_t traits)
{
	struct dapl_work *const ring = calloc(ring_size(depth), sizeof(*ring));

	/* A receive is always the same operation, so posting one need not say so. */
	for (uint32_t i = 0; ring && i < ring_size(depth); i++)
		ring[i] = (struct dapl_work){ .queue = queue,
					      .operation = DAT_DTO_RECEIVE,
					      .traits = traits };
	return ring;
}

void dapl_queue_install(struct dapl_queue *queue, struct dapl_work *ring, uint32_t depth,
			uint32_t max_segments)
{
	free(queue->ring);
	queue->ring = ring;
	queue->mask = ring_size(depth) - 1;
	queue->depth = depth;
	queue->max_segments = max_segments;
	queue->open_depth = 0;
	queue->flushing = false;
}

bool dapl_queue_holds_unsignalled(const struct dapl_queue *queue)
{
	for (uint32_t i = queue->completed; i != queue->posted; i++)
		if (dapl_queue_slot(queue, i)->unsignalled)
			return true;
	return false;
}

uint32_t dapl_queue_occupancy(const struct dapl_queue *queue)
{
	const uint32_t outstanding = dapl_queue_outstanding(queue);
	/* The count wraps, so the slot must agree with it. */
	const bool has_marker =
		queue->posted - queue->before_marker - 1 < outstanding &&
		(dapl_queue_slot(queue, queue->before_marker)->traits & DAPL_WORK_MARKER);

	return outstanding - has_marker;
}

void dapl_queue_flush(struct dapl_queue *queue)
{
	while (dapl_queue_outstanding(queue))
		dapl_evd_flush(queue->evd, dapl_queue_slot(queue, queue->completed));
}
