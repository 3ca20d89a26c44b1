/* SPDX-License-Identifier: BSD-2-Clause */
/* The shared-memory link: one single-writer ring each way, and a Unix socket as the doorbell. */
#ifndef SOFT_SHM_H
#define SOFT_SHM_H

#include <sys/types.h>

#include "soft/qp.h"
#include "soft/shm/segment.h"

/* Small enough that the peer is copying one piece out while the next goes in. */
#define SHM_PIECE (32U << 10)
#define SHM_MAX_OFFER (1U << 20)
#define SHM_OFFERS 16U
/* How many cells ahead a stream takes their lines, which the reader is not polling yet. */
#define SHM_PREFETCH 8U

/* Memory of ours that the peer may be reading. */
struct shm_offer {
	const uint8_t *bytes;
	uint32_t size, key;
	uint32_t cell;
};

/* The peer's offer at the head of the ring, as far as it has been copied. */
struct shm_fetch {
	bool active;
	struct soft_frame frame; /* what is left */
	uint64_t source;
	uint32_t offset;
	/* While the peer is asked to copy: what we copied before that part, and the part's size. */
	bool granted, bouncing;
	uint32_t copied, grant_size, grant_key;
	/* Bytes waiting in the bounce buffer. */
	uint32_t bounced;
	bool alone;	/* the sender is not asked again */
	bool abandoned; /* the sender has gone */
};

struct shm_link {
	struct soft_link link;
	struct shm_end *own, *peer;

	struct shm_cell *outbox;
	uint32_t written, peer_consumed;
	uint32_t announced; /* the count of executed requests that the peer has been given */
	bool must_ring;

	const struct shm_cell *inbox;
	uint32_t consumed, published;
	uint32_t unpublished_bytes;
	uint32_t requests_seen;

	uint8_t *own_area;
	const uint8_t *peer_area;
	/* Running totals of the bytes put in our area, now and as of each cell. */
	uint32_t area_used;
	uint32_t area_used_before[SHM_CELLS];

	pid_t peer_pid;
	bool can_read_peer, can_write_peer;
	uint32_t offered, retired;
	struct shm_offer offers[SHM_OFFERS];
	struct shm_fetch fetch;
	uint8_t *own_bounce, *peer_bounce;

	struct shm_segment *segment;
	bool hung_up;
};

extern const struct soft_link_ops shm_ops;

DAPL_INLINE struct shm_link *shm_link_of(struct soft_link *link)
{
	return container_of(link, struct shm_link, link);
}

/* setup.c. Those that return int give 0 or an errno value. */

/* The process at the other end of a Unix socket, or -1 if it is another user's. */
pid_t shm_peer_process(int fd);
/* The connecting side makes the segment, and passes memfd on. The link takes over fd. */
int shm_link_create(int fd, int *memfd, struct soft_link **created);
int shm_link_join(int fd, int memfd, struct soft_link **created);
/* Once the peer has mapped the segment: finds out whether the kernel lets us read its memory. */
void shm_link_probe(struct soft_link *link);
void shm_link_trim(struct soft_link *link);
void shm_link_destroy(struct soft_link *link);

/* transmit.c */
int64_t shm_transmit(struct soft_link *link, struct soft_frame *frame, const void *payload,
		     uint32_t key);

/* receive.c */
bool shm_poll(struct soft_link *link);

/* control.c */

void shm_ring_doorbell(struct shm_link *shm);
void shm_refresh_credits(struct shm_link *shm);
void shm_return_credits(struct shm_link *shm);

/* bulk.c */

bool shm_may_offer(struct shm_link *shm, uint32_t size, uint32_t key);
void shm_note_offer(struct shm_link *shm, const void *bytes, uint32_t size, uint32_t key);
/* Retires the offers that were consumed, and does any copy that the peer asks for. */
bool shm_tend_offers(struct shm_link *shm);
/* Goes on with the fetch, which is no longer active once it is done. True if anything moved. */
bool shm_continue_fetch(struct shm_link *shm);
bool shm_recall(struct soft_link *link, uint32_t key);
bool shm_read_peer(const struct shm_link *shm, void *bytes, uint64_t address, size_t size);

/*
 * The fence pairs with the one in arming: either the peer sees the news, or we see its wish. But it
 * waits for the peer's cache, so a hot link, which is sure to be polled or armed soon, puts it off.
 */
DAPL_INLINE void shm_wake_peer(struct shm_link *shm, bool may_put_off)
{
	if (!may_put_off)
		atomic_thread_fence(memory_order_seq_cst);
	shm->must_ring = may_put_off;
	if (unlikely(atomic_load_explicit(&shm->peer->wants_doorbell, memory_order_relaxed)))
		shm_ring_doorbell(shm);
}

DAPL_INLINE struct shm_cell *shm_free_cell(struct shm_link *shm)
{
	if (unlikely(shm->written - shm->peer_consumed == SHM_CELLS))
		shm_refresh_credits(shm);
	return unlikely(shm->written - shm->peer_consumed == SHM_CELLS)
		       ? NULL
		       : &shm->outbox[shm->written % SHM_CELLS];
}

/* x86 compilers turn the builtin into a prefetch for reading, unless told the processor's age. */
DAPL_INLINE void shm_prefetch_for_writing(const struct shm_cell *cell)
{
#ifdef __x86_64__
	__asm__("prefetchw %0" : : "m"(*cell));
#else
	__builtin_prefetch(cell, 1);
#endif
}

DAPL_INLINE void shm_commit_cell(struct shm_link *shm, struct shm_cell *cell,
				 struct shm_frame frame, uint64_t address)
{
	frame.executed = shm->announced = shm->link.qp->responder.executed;
	cell->frame = frame;
	cell->address = address;
	atomic_store_explicit(&cell->stamp, ++shm->written, memory_order_release);
	shm_prefetch_for_writing(&shm->outbox[(shm->written + SHM_PREFETCH) % SHM_CELLS]);
}

DAPL_INLINE void shm_copy_small(uint8_t *to, const uint8_t *from, uint32_t size)
{
	if (size >= 16) {
		memcpy(to, from, 16);
		memcpy(to + size - 16, from + size - 16, 16);
	} else if (size >= 8) {
		memcpy(to, from, 8);
		memcpy(to + size - 8, from + size - 8, 8);
	} else {
		for (uint32_t i = 0; i < size; i++)
			to[i] = from[i];
	}
}

/* The short cut for an idle pass. True if polling the link would find nothing to do. */
DAPL_INLINE bool soft_shm_is_quiet(struct soft_link *link, const struct dapl_qp *qp,
				   uint32_t glances)
{
	const struct shm_link *const shm = shm_link_of(link);

	if (link->ops != &shm_ops || unlikely(shm->offered != shm->retired) ||
	    unlikely(shm->hung_up) || unlikely(qp->idleness >= SOFT_LULL && shm->must_ring))
		return false;

	/* The cell of an offer keeps its stamp until it has been fetched. */
	const atomic_uint *const stamp = &shm->inbox[shm->consumed % SHM_CELLS].stamp;
	const uint32_t awaited = shm->consumed + 1, acknowledged = qp->requester.acknowledged;

	while (atomic_load_explicit(stamp, memory_order_relaxed) != awaited)
		if (!--glances)
			return acknowledged == qp->requester.sent ||
			       (int32_t)(atomic_load_explicit(&shm->peer->executed,
							      memory_order_relaxed) -
					 acknowledged) <= 0;
	return false;
}

/* The short cut for a request of one segment that fits in a cell. False if it cannot be taken. */
DAPL_INLINE bool soft_shm_send_small(struct soft_link *link, uint8_t kind, uint8_t flags,
				     const struct dapl_request *request)
{
	struct shm_link *const shm = shm_link_of(link);
	const uint32_t size = (uint32_t)request->length;

	if (link->ops != &shm_ops || size > SHM_CELL_DATA)
		return false;

	struct shm_cell *const cell = shm_free_cell(shm);

	if (unlikely(!cell))
		return false;
	shm->area_used_before[shm->written % SHM_CELLS] = shm->area_used;
	shm_copy_small(cell->data.bytes, soft_pointer(request->segments->virtual_address), size);
	shm_commit_cell(
		shm, cell,
		(struct shm_frame){
			.kind = kind, .flags = flags, .size = size, .key = request->remote_key },
		request->remote_address);
	shm_wake_peer(shm, link->qp->hot);
	return true;
}

#endif
