/* SPDX-License-Identifier: BSD-2-Clause */
/* Frames into and out of the rings. */
#include <sys/mman.h>
#include <unistd.h>

#include "soft/lease.h"
#include "soft/shm/shm.h"
#include "soft/syscalls.h"

/* Small enough that the peer is copying one piece out while the next goes in. */
#define PIECE (32U << 10)
#define MAX_OFFER (1U << 20)
/* Credits return when a quarter of the cells, or a piece of the area, has been consumed. */
#define LAZY_CELLS (SHM_CELLS / 4)
#define CELLS_PER_POLL 64

DAPL_NOINLINE void shm_ring_doorbell(struct shm_link *shm)
{
	struct iovec ring = { .iov_base = &(char){ 0 }, .iov_len = 1 };

	/*
	 * If the socket is full it is ringing already, and if it is closed the next look will tell.
	 * Without memory, only hanging up can wake the peer.
	 */
	if (atomic_exchange(&shm->peer->wants_doorbell, 0) &&
	    soft_send(shm->link.fd, &ring, 1, 0) < 0 && (errno == ENOBUFS || errno == ENOMEM))
		shutdown(shm->link.fd, SHUT_RDWR);
}

DAPL_NOINLINE void shm_refresh_credits(struct shm_link *shm)
{
	const uint32_t consumed = atomic_load_explicit(&shm->peer->consumed, memory_order_acquire);

	if (consumed - shm->peer_consumed > shm->written - shm->peer_consumed)
		soft_fault(shm->link.qp, SOFT_MALFORMED, NULL);
	else
		shm->peer_consumed = consumed;
}

static bool area_has_room(const struct shm_link *shm, uint32_t end)
{
	return shm->peer_consumed == shm->written ||
	       end - shm->area_used_before[shm->peer_consumed % SHM_CELLS] <= SHM_AREA_SIZE;
}

/* Ends the connection if the memory has gone. */
static bool copy_payload(struct shm_link *shm, void *to, const void *payload, uint32_t size)
{
	if (soft_copy(shm->link.qp->nic, to, payload, size))
		return true;
	soft_fault(shm->link.qp, SOFT_BAD_MEMORY, NULL);
	return false;
}

/* False if there is no room. A piece never wraps. */
static bool put_in_area(struct shm_link *shm, struct shm_cell *cell, const void *payload,
			uint32_t size)
{
	const uint32_t span = roundup(size, SHM_LINE);
	const uint32_t left = SHM_AREA_SIZE - shm->area_used % SHM_AREA_SIZE;
	const uint32_t start = shm->area_used + (span > left ? left : 0);

	if (!area_has_room(shm, start + span))
		shm_refresh_credits(shm);
	if (!area_has_room(shm, start + span) ||
	    !copy_payload(shm, shm->own_area + start % SHM_AREA_SIZE, payload, size))
		return false;
	cell->data.location = start % SHM_AREA_SIZE;
	shm->area_used = start + span;
	soft_note_bloat(shm->link.qp);
	return true;
}

static int64_t transmit(struct soft_link *link, struct soft_frame *frame, const void *payload,
			uint32_t key)
{
	struct shm_link *const shm = shm_link_of(link);
	struct shm_cell *const cell = shm_free_cell(shm);
	struct shm_frame header = { .kind = frame->kind,
				    .flags = frame->flags,
				    .size = frame->size,
				    .key = frame->key,
				    .length = frame->length };

	if (!cell || !soft_is_running(link->qp))
		return SOFT_NO_ROOM;
	shm->area_used_before[shm->written % SHM_CELLS] = shm->area_used;
	if (!soft_has_payload(frame->kind)) {
		memcpy(cell->data.operands, frame->operands, sizeof(frame->operands));
	} else if (frame->size <= SHM_CELL_DATA) {
		if (!copy_payload(shm, cell->data.bytes, payload, frame->size))
			return SOFT_NO_ROOM;
	} else if (shm_may_offer(shm, frame->size, key)) {
		if (shm->offered - shm->retired == SHM_OFFERS)
			return SOFT_NO_ROOM;
		header.carriage = SHM_BY_ADDRESS;
		header.size = soft_cut(frame->size, MAX_OFFER);
		cell->data.location = (uintptr_t)payload;
		shm_note_offer(shm, payload, header.size, key);
	} else {
		header.carriage = SHM_IN_AREA;
		header.size = soft_cut(frame->size, PIECE);
		if (!put_in_area(shm, cell, payload, header.size) || !soft_is_running(link->qp))
			return SOFT_NO_ROOM;
	}
	if (header.size < frame->size)
		header.flags &= (uint8_t)~SOFT_LAST;
	shm_commit_cell(shm, cell, header, frame->address);
	shm->must_ring = true;
	return header.size;
}

static void publish(struct shm_link *shm)
{
	shm->published = shm->consumed;
	shm->unpublished_bytes = 0;
	shm->announced = shm->link.qp->responder.executed;
	atomic_store_explicit(&shm->own->consumed, shm->consumed, memory_order_release);
	atomic_store_explicit(&shm->own->executed, shm->announced, memory_order_release);
	shm->must_ring = true;
}

static void flush(struct soft_link *link)
{
	struct shm_link *const shm = shm_link_of(link);

	if (shm->announced != link->qp->responder.executed)
		publish(shm);
	if (shm->must_ring)
		shm_wake_peer(shm, link->qp->hot && soft_is_running(link->qp));
}

static DAPL_NOINLINE void return_credits(struct shm_link *shm)
{
	publish(shm);
	shm_wake_peer(shm, shm->link.qp->hot);
}

DAPL_INLINE void consume(struct shm_link *shm, bool ends_request, uint32_t bytes)
{
	shm->consumed++;
	shm->requests_seen += ends_request;
	shm->unpublished_bytes += bytes;
	if (shm->consumed - shm->published >= LAZY_CELLS || shm->unpublished_bytes >= PIECE)
		return_credits(shm);
}

static DAPL_NOINLINE bool continue_fetch(struct shm_link *shm)
{
	const bool moved = shm_continue_fetch(shm);

	/* The sender is waiting to have its memory back. */
	if (!shm->fetch.active)
		consume(shm, soft_ends_request(&shm->fetch.frame), PIECE);
	return moved;
}

DAPL_INLINE bool is_sound(const struct shm_frame *header, uint64_t location)
{
	if (!soft_has_payload(header->kind))
		return header->kind < SOFT_KINDS && !header->size &&
		       header->carriage == SHM_IN_CELL;
	if (header->carriage == SHM_IN_CELL)
		return header->size <= SHM_CELL_DATA;
	if (header->carriage == SHM_IN_AREA)
		return header->size <= PIECE && location <= SHM_AREA_SIZE - header->size;
	return header->carriage == SHM_BY_ADDRESS && header->size && header->size <= MAX_OFFER;
}

/* Taking the line for a reply now overlaps the consumer's work. Any earlier, the peer takes it
 * back. */
DAPL_INLINE void prepare_for_reply(const struct shm_link *shm)
{
	if (shm->link.qp->talkative)
		shm_prefetch_for_writing(&shm->outbox[shm->written % SHM_CELLS]);
}

/* False if no more can be read for now. */
static DAPL_NOINLINE DAPL_HOT bool read_any_cell(struct shm_link *shm, const struct shm_cell *cell)
{
	struct dapl_qp *const qp = shm->link.qp;
	const struct shm_frame header = cell->frame;
	const struct soft_frame frame = {
		.kind = header.kind,
		.flags = header.flags,
		.size = header.size,
		.key = header.key,
		.length = header.length,
		.address = cell->address,
		.operands = { cell->data.operands[0], cell->data.operands[1] },
		.tag = shm->requests_seen,
	};
	const uint64_t location = frame.operands[0];

	/* Keeps the compiler from reading the cell again in place of the copies. */
	atomic_signal_fence(memory_order_seq_cst);
	if (unlikely(!is_sound(&header, location))) {
		soft_fault(qp, SOFT_MALFORMED, NULL);
		return false;
	}
	soft_acknowledge(qp, header.executed);
	if (!soft_is_running(qp))
		return false;
	if (unlikely(header.carriage == SHM_BY_ADDRESS)) {
		shm->fetch =
			(struct shm_fetch){ .active = true, .frame = frame, .source = location };
		return false;
	}

	const bool in_area = header.carriage == SHM_IN_AREA;

	if (unlikely(!soft_receive(qp, &frame,
				   in_area ? shm->peer_area + location : cell->data.bytes)))
		return false;
	prepare_for_reply(shm);
	consume(shm, soft_ends_request(&frame), in_area ? frame.size : 0);
	return soft_is_running(qp);
}

DAPL_INLINE bool read_cell(struct shm_link *shm, const struct shm_cell *cell)
{
	const volatile struct shm_frame *const header = &cell->frame;
	const uint32_t size = header->size;
	const bool is_small_send = header->kind == SOFT_SEND && header->flags == SOFT_LAST &&
				   header->carriage == SHM_IN_CELL && size <= SHM_CELL_DATA &&
				   !cell->address;
	uint8_t *const sink = is_small_send ? soft_accept_whole_send(shm->link.qp, size) : NULL;

	if (!sink)
		return read_any_cell(shm, cell);
	prepare_for_reply(shm);
	shm_copy_small(sink, cell->data.bytes, size);
	/* Before the peer is told that it may reuse the cell. */
	soft_acknowledge(shm->link.qp, header->executed);
	consume(shm, true, 0);
	return soft_is_running(shm->link.qp);
}

DAPL_INLINE bool read_cells(struct shm_link *shm)
{
	const uint32_t first = shm->consumed;

	/* A message that was waited for goes to the consumer without a look for a second. */
	const uint32_t budget = shm->link.qp->idleness ? 1 : CELLS_PER_POLL;

	for (uint32_t i = 0; i < budget && likely(!shm->fetch.active); i++) {
		const struct shm_cell *const cell = &shm->inbox[shm->consumed % SHM_CELLS];

		if (atomic_load_explicit(&cell->stamp, memory_order_acquire) != shm->consumed + 1 ||
		    !read_cell(shm, cell))
			break;
	}
	return (unlikely(shm->fetch.active) && soft_is_running(shm->link.qp) &&
		continue_fetch(shm)) ||
	       shm->consumed != first;
}

static bool is_numbered(DAPL_UNUSED const struct soft_request *request, uint32_t number,
			const void *culprit)
{
	return number == *(const uint32_t *)culprit;
}

/* What the peer left in the ring has been read, as far as it can be. */
static DAPL_COLD void conclude(struct shm_link *shm)
{
	struct dapl_qp *const qp = shm->link.qp;
	const uint32_t ending = shm->peer->ending, culprit = shm->peer->culprit;

	soft_acknowledge(qp, shm->peer->executed);
	soft_acknowledge(qp, shm->peer->finally_executed);
	if (ending == SHM_REFUSED)
		soft_refused(qp,
			     shm->peer->fault <= SOFT_BAD_RIGHTS ? DAT_DTO_ERR_REMOTE_ACCESS
								 : DAT_DTO_ERR_REMOTE_RESPONDER,
			     is_numbered, &culprit);
	soft_end(qp, ending == SHM_ABORTED ? DAT_CONNECTION_EVENT_BROKEN
					   : DAT_CONNECTION_EVENT_DISCONNECTED);
}

DAPL_HOT bool shm_poll(struct soft_link *link)
{
	struct shm_link *const shm = shm_link_of(link);
	const struct soft_requester *const requester = &link->qp->requester;
	const uint32_t acknowledged = requester->acknowledged;
	bool moved = unlikely(shm->offered != shm->retired) && shm_tend_offers(shm);

	moved |= soft_is_running(link->qp) && read_cells(shm);
	if (moved)
		atomic_store_explicit(&shm->own->finally_executed, link->qp->responder.executed,
				      memory_order_release);
	if (requester->acknowledged != requester->sent)
		soft_acknowledge(link->qp,
				 atomic_load_explicit(&shm->peer->executed, memory_order_acquire));
	if (unlikely(link->qp->idleness >= SOFT_LULL) && shm->must_ring)
		shm_wake_peer(shm, false);
	if (unlikely(shm->hung_up) && !moved)
		conclude(shm);
	return moved || acknowledged != requester->acknowledged;
}

static void arm(struct soft_link *link, bool armed)
{
	struct shm_link *const shm = shm_link_of(link);

	if (armed && shm->published != shm->consumed)
		return_credits(shm);
	if (atomic_load_explicit(&shm->own->wants_doorbell, memory_order_relaxed) != armed)
		atomic_store_explicit(&shm->own->wants_doorbell, armed, memory_order_relaxed);
	/* Its fence serves both ways. */
	if (shm->must_ring)
		shm_wake_peer(shm, false);
	else
		atomic_thread_fence(memory_order_seq_cst);
	soft_watch(link, EPOLLIN | EPOLLRDHUP);
}

static void ready(struct soft_link *link, uint32_t events)
{
	struct shm_link *const shm = shm_link_of(link);
	char rings[64];

	soft_recv(link->fd, &(struct iovec){ rings, sizeof(rings) }, 1);
	shm->hung_up |= (events & ~(uint32_t)EPOLLIN) || shm->peer->ending != SHM_OPEN;
}

static void terminate(struct soft_link *link, enum soft_fault fault, const struct soft_frame *frame)
{
	struct shm_link *const shm = shm_link_of(link);

	publish(shm);
	shm->own->fault = fault;
	shm->own->culprit = frame ? frame->tag : 0;
	shm->own->ending = frame ? SHM_REFUSED : SHM_ABORTED;
}

/* The segment is laid out for 4 KiB pages, and a larger one may hold a neighbour's bytes too. */
static void release_whole_pages(uint8_t *bytes, size_t size)
{
	const size_t page = (size_t)getpagesize(), skip = -(uintptr_t)bytes % page;

	if (size >= skip + page)
		soft_advise(bytes + skip, (size - skip) / page * page, MADV_REMOVE);
}

static void trim(struct soft_link *link)
{
	struct shm_link *const shm = shm_link_of(link);

	shm_refresh_credits(shm);
	/* A peer that is polling returns the last credits only when it gives up. */
	if (shm->peer_consumed != shm->written || shm->fetch.active) {
		soft_note_bloat(link->qp);
		return;
	}
	release_whole_pages(shm->own_area, SHM_AREA_SIZE);
	release_whole_pages(shm->own_bounce, SHM_BOUNCE_SIZE);
}

const struct soft_link_ops shm_ops = {
	.poll = shm_poll,
	.transmit = transmit,
	.flush = flush,
	.arm = arm,
	.ready = ready,
	.terminate = terminate,
	.recall = shm_recall,
	.trim = trim,
	.destroy = shm_link_destroy,
};
