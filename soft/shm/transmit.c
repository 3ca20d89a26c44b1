/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts frames into the ring. */
#include "soft/lease.h"
#include "soft/shm/shm.h"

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

int64_t shm_transmit(struct soft_link *link, struct soft_frame *frame, const void *payload,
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
		header.size = soft_cut(frame->size, SHM_MAX_OFFER);
		cell->data.location = (uintptr_t)payload;
		shm_note_offer(shm, payload, header.size, key);
	} else {
		header.carriage = SHM_IN_AREA;
		header.size = soft_cut(frame->size, SHM_PIECE);
		if (!put_in_area(shm, cell, payload, header.size) || !soft_is_running(link->qp))
			return SOFT_NO_ROOM;
	}
	if (header.size < frame->size)
		header.flags &= (uint8_t)~SOFT_LAST;
	shm_commit_cell(shm, cell, header, frame->address);
	shm->must_ring = true;
	return header.size;
}
