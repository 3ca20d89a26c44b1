/* SPDX-License-Identifier: BSD-2-Clause */
/* What the core remembers of posted work: one ring for an EP's requests, one for its receives. */
#ifndef DAPL_QUEUE_H
#define DAPL_QUEUE_H

#include "dapl/lock.h"
#include "dapl/transport.h"

/* Work with none of these traits takes the shortest path to its event. */
enum dapl_work_trait {
	DAPL_WORK_SUPPRESSED = 1 << 0, /* no event unless it fails */
	DAPL_WORK_MARKER = 1 << 1,     /* the core's own: never an event */
	DAPL_WORK_EXTENSION = 1 << 2,
	DAPL_WORK_SHARED = 1 << 3,   /* an SRQ's, which completes out of order */
	DAPL_WORK_BIND = 1 << 4,     /* its cookie is the binding */
	DAPL_WORK_DATAGRAM = 1 << 5, /* a receive, unless it is shared */
};

struct dapl_work {
	DAT_DTO_COOKIE cookie;
	union {
		struct dapl_queue *queue;
		struct dapl_srq *srq;
		struct dapl_work *next_free;
	};
	uint32_t length;
	uint32_t sequence; /* the queue's count of posts, this one included */
	uint16_t operation;
	uint16_t traits;
	/* How many posts in a row, ending with this one, give no completion when they succeed. */
	uint32_t unsignalled;
};

struct dapl_queue {
	/* Its own line: one thread may post requests while another posts receives. */
	_Alignas(DAPL_CACHE_LINE) struct dapl_lock lock;
	/*
	 * The depth while posts go to the transport, otherwise 0: one test covers state and room.
	 * Only datagrams are sent from a queue that is not open.
	 */
	uint32_t open_depth;
	uint32_t posted;
	/* Stored with release under the EVD's lock: a poster that sees it may reuse the slots. */
	atomic_uint completed;
	uint32_t mask;
	uint32_t max_segments;
	struct dapl_work *ring;
	struct dapl_ep *ep;

	uint32_t depth;
	uint32_t before_marker; /* how many posts came before the latest marker */
	atomic_bool flushing;	/* the EP is disconnected: posts complete at once */
	struct dapl_evd *evd;

	/* These belong to the EVD's lock. */
	LIST_ENTRY(dapl_queue) feeder;
	uint32_t qp_number, counted_depth;
	bool solicited_only, datagrams;
};

static inline uint32_t dapl_queue_outstanding(const struct dapl_queue *queue)
{
	const uint32_t completed = atomic_load_explicit(&queue->completed, memory_order_acquire);

	return queue->posted - completed;
}

/* The slot of the post that follows this many others. */
static inline struct dapl_work *dapl_queue_slot(const struct dapl_queue *queue, uint32_t earlier)
{
	return &queue->ring[earlier & queue->mask];
}

static inline uint32_t dapl_queue_unsignalled_run(const struct dapl_queue *queue)
{
	return dapl_queue_slot(queue, queue->posted - 1)->unsignalled;
}

/* A ring has room for depth posts and a marker. Null if memory is short. */
struct dapl_work *dapl_ring_create(struct dapl_queue *queue, uint32_t depth, uint16_t traits);

/* These hold the queue's lock. Installing frees the old ring, on which nothing is outstanding. */
void dapl_queue_install(struct dapl_queue *queue, struct dapl_work *ring, uint32_t depth,
			uint32_t max_segments);
bool dapl_queue_holds_unsignalled(const struct dapl_queue *queue);
/* The outstanding posts but for the latest marker. An open queue has no other. */
uint32_t dapl_queue_occupancy(const struct dapl_queue *queue);
/* Completes as flushed whatever the transport has not reported and never will. */
void dapl_queue_flush(struct dapl_queue *queue);

#endif
