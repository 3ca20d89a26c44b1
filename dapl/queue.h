/* SPDX-License-Identifier: BSD-2-Clause */
/* What the core remembers of posted work: one ring for an EP's requests, one for its receives. */
#ifndef DAPL_QUEUE_H
#define DAPL_QUEUE_H

#include "dapl/lock.h"
#include "dapl/transport.h"

/* Work with none of these traits takes the shortest path to its event. */
enum dapl_work_trait {
	DAPL_WORK_SUPPRESSED = 1 << 0,	/* no event unless it fails */
	DAPL_WORK_UNSIGNALLED = 1 << 1, /* only a later completion shows that it succeeded */
	DAPL_WORK_MARKER = 1 << 2,	/* the core's own: never an event */
	DAPL_WORK_EXTENSION = 1 << 3,
	DAPL_WORK_SHARED = 1 << 4, /* an SRQ's, which completes out of order */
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
	uint32_t operation;
	uint32_t traits;
};

struct dapl_queue {
	struct dapl_lock lock;
	/* The depth while posts go to the transport, otherwise 0: one test covers state and room.
	 */
	uint32_t open_depth;
	uint32_t posted;
	/* Stored with release under the EVD's lock: a poster that sees it may reuse the slots. */
	atomic_uint completed;
	uint32_t mask;
	uint32_t max_segments;
	struct dapl_work *ring;
	struct dapl_ep *ep;
	uint32_t last_signalled;

	uint32_t depth;
	bool flushing; /* the EP is disconnected: posts complete at once */
	struct dapl_evd *evd;

	/* These belong to the EVD's lock. */
	LIST_ENTRY(dapl_queue) feeder;
	uint32_t qp_number;
	bool solicited_only;
};

static inline uint32_t dapl_queue_outstanding(const struct dapl_queue *queue)
{
	return queue->posted - atomic_load_explicit(&queue->completed, memory_order_acquire);
}

/* The slot of the post that follows this many others. */
static inline struct dapl_work *dapl_queue_slot(const struct dapl_queue *queue, uint32_t earlier)
{
	return &queue->ring[earlier & queue->mask];
}

/* A ring has room for depth posts and a marker. Null if memory is short. */
struct dapl_work *dapl_ring_create(struct dapl_queue *queue, uint32_t depth);

/* These hold the queue's lock. Installing frees the old ring, on which nothing is outstanding. */
void dapl_queue_install(struct dapl_queue *queue, struct dapl_work *ring, uint32_t depth,
			uint32_t max_segments);
/* Whether any outstanding work has the trait. */
bool dapl_queue_holds(const struct dapl_queue *queue, enum dapl_work_trait trait);
/* Completes as flushed whatever the transport has not reported and never will. */
void dapl_queue_flush(struct dapl_queue *queue);

#endif
