/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes frames out of the ring. */
#include "soft/shm/shm.h"

/* Credits return when a quarter of the cells, or a piece of the area, has been consumed. */
#define LAZY_CELLS (SHM_CELLS / 4)
#define CELLS_PER_POLL 64

DAPL_INLINE void consume(struct shm_link *shm, bool ends_request, uint32_t bytes)
{
	shm->consumed++;
	shm->requests_seen += ends_request;
	shm->unpublished_bytes += bytes;
	if (shm->consumed - shm->published >= LAZY_CELLS || shm->unpublished_bytes >= SHM_PIECE)
		shm_return_credits(shm);
}

static DAPL_NOINLINE bool continue_fetch(struct shm_link *shm)
{
	const bool moved = shm_continue_fetch(shm);

	/* The sender is waiting to have its memory back. */
	if (!shm->fetch.active)
		consume(shm, soft_ends_request(&shm->fetch.frame), SHM_PIECE);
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
		return header->size <= SHM_PIECE && location <= SHM_AREA_SIZE - header->size;
	return header->carriage == SHM_BY_ADDRESS && header->size && header->size <= SHM_MAX_OFFER;
}

/* Taking the reply's line now overlaps the consumer's work. Any earlier, the peer takes it back. */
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
