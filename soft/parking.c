/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Holds requests that cannot be executed yet, so that the answers behind them still get through.
 * Once this is full the link stops, and with it the peer.
 */
#include <sys/mman.h>

#include "soft/qp.h"
#include "soft/syscalls.h"

#define CAPACITY ((size_t)1 << 20)

static size_t footprint(const struct soft_frame *frame)
{
	return sizeof(*frame) + roundup((size_t)frame->size, _Alignof(struct soft_frame));
}

static bool make_room(struct soft_parking *parking, size_t size)
{
	/* Not malloc: MPI may hold its allocator's lock while it waits for the engine's. */
	if (!parking->bytes) {
		void *const bytes = mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (bytes == MAP_FAILED)
			return false;
		parking->bytes = bytes;
	}
	/* Only when that frees at least as much as it moves. */
	if (size > CAPACITY - parking->end && parking->start >= CAPACITY / 2) {
		parking->end -= parking->start;
		memmove(parking->bytes, parking->bytes + parking->start, parking->end);
		parking->start = 0;
	}
	return size <= CAPACITY - parking->end;
}

DAPL_NOINLINE bool soft_park(struct dapl_qp *qp, const struct soft_frame *frame,
			     const void *payload)
{
	struct soft_parking *const parking = &qp->responder.parking;

	if (!make_room(parking, footprint(frame)))
		return false;
	memcpy(parking->bytes + parking->end, frame, sizeof(*frame));
	if (frame->size)
		memcpy(parking->bytes + parking->end + sizeof(*frame), payload, frame->size);
	parking->end += footprint(frame);
	soft_note_bloat(qp);
	return true;
}

DAPL_NOINLINE bool soft_unpark(struct dapl_qp *qp)
{
	struct soft_parking *const parking = &qp->responder.parking;
	const size_t start = parking->start;

	while (parking->start < parking->end && soft_is_running(qp)) {
		const struct soft_frame *const frame =
			(const void *)(parking->bytes + parking->start);

		if (!soft_execute(qp, frame, frame + 1))
			return parking->start != start;
		parking->start += footprint(frame);
	}
	parking->start = parking->end = 0;
	return true;
}

void soft_parking_trim(struct soft_parking *parking)
{
	if (parking->bytes && !parking->end)
		soft_advise(parking->bytes, CAPACITY, MADV_DONTNEED);
}

void soft_parking_free(struct soft_parking *parking)
{
	if (parking->bytes)
		munmap(parking->bytes, CAPACITY);
}
