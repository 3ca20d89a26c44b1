/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Bulk data in one copy, shared between the two processes.
 *
 * The sender offers a range of its memory. The receiver checks where it is to go, grants the second
 * half of that to the sender, and reads the first half. If the sender has not claimed its half by
 * then, the receiver reads that too. The receiver always stores the tail itself.
 *
 * If the kernel starts refusing, offers already made come through a bounce buffer, and later data
 * through the ring.
 */
#include <sys/uio.h>

#include "dapl/sleep.h"
#include "soft/placement.h"
#include "soft/shm/shm.h"
#include "soft/syscalls.h"

/* Below this, two copies cost less than the system calls. */
#define MIN_OFFER (128U << 10)
#define MIN_SHARED_COPY (64U << 10)

enum {
	RECALL_SECONDS = 5,
	RECALL_POLL_US = 20
};

bool shm_read_peer(const struct shm_link *shm, void *bytes, uint64_t address, size_t size)
{
	const struct iovec here = { bytes, size }, there = { soft_pointer(address), size };

	errno = EFAULT; /* for a short count */
	return process_vm_readv(shm->peer_pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

static bool write_peer(const struct shm_link *shm, const void *bytes, uint64_t address, size_t size)
{
	const struct iovec here = { soft_pointer((uintptr_t)bytes), size };
	const struct iovec there = { soft_pointer(address), size };

	/* The id of a process that has died may be someone else's by now. */
	return !soft_has_hung_up(shm->link.fd) &&
	       process_vm_writev(shm->peer_pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

static void update_lending(struct shm_link *shm)
{
	soft_note_lending(shm->link.qp,
			  soft_is_running(shm->link.qp) &&
				  (shm->offered != shm->retired || shm->fetch.granted));
}

/* The sender's side. */

bool shm_may_offer(struct shm_link *shm, uint32_t size, uint32_t key)
{
	return size >= MIN_OFFER && key &&
	       atomic_load_explicit(&shm->peer->takes_offers, memory_order_relaxed);
}

void shm_note_offer(struct shm_link *shm, const void *bytes, uint32_t size, uint32_t key)
{
	shm->offers[shm->offered++ % SHM_OFFERS] = (struct shm_offer){
		.bytes = bytes, .size = size, .key = key, .cell = shm->written
	};
	update_lending(shm);
}

static bool retire_offers(struct shm_link *shm)
{
	const uint32_t before = shm->retired;

	shm_refresh_credits(shm);
	while (shm->retired != shm->offered &&
	       (int32_t)(shm->peer_consumed - shm->offers[shm->retired % SHM_OFFERS].cell) > 0)
		shm->retired++;
	update_lending(shm);
	return shm->retired != before;
}

static bool copy_granted(struct shm_link *shm, const struct shm_grant *grant)
{
	const struct shm_offer *const offer = &shm->offers[shm->retired % SHM_OFFERS];

	if (shm->retired == shm->offered || grant->cell != offer->cell ||
	    grant->offset > offer->size || grant->size > offer->size - grant->offset)
		return false;
	if (grant->address) {
		shm->can_write_peer =
			shm->can_write_peer &&
			write_peer(shm, offer->bytes + grant->offset, grant->address, grant->size);
		return shm->can_write_peer;
	}
	/* The offer may be older than any lease. */
	return grant->size <= SHM_BOUNCE_SIZE &&
	       soft_copy_carefully(shm->link.qp->nic->process, shm->peer_bounce,
				   offer->bytes + grant->offset, grant->size);
}

DAPL_NOINLINE bool shm_tend_offers(struct shm_link *shm)
{
	atomic_uint *const state = &shm->peer->grant_state;
	uint32_t granted = SHM_GRANTED;

	if (atomic_load_explicit(state, memory_order_relaxed) != SHM_GRANTED ||
	    !atomic_compare_exchange_strong(state, &granted, SHM_CLAIMED))
		return retire_offers(shm);

	const struct shm_grant grant = shm->peer->grant;

	atomic_signal_fence(memory_order_seq_cst);
	retire_offers(shm);
	*state = soft_is_running(shm->link.qp) && copy_granted(shm, &grant) ? SHM_COPIED
									    : SHM_DECLINED;
	shm_wake_peer(shm, false);
	return true;
}

/* The receiver's side. */

static void grant(struct shm_link *shm, uint32_t skip, uint32_t size, const uint8_t *sink)
{
	struct shm_fetch *const fetch = &shm->fetch;

	shm->own->grant = (struct shm_grant){ .cell = shm->consumed,
					      .offset = fetch->offset + skip,
					      .size = size,
					      .address = (uintptr_t)sink };
	/* The sender takes the oldest offer that is not consumed to be the one meant. */
	atomic_store_explicit(&shm->own->consumed, shm->consumed, memory_order_release);
	shm->own->grant_state = SHM_GRANTED;
	shm_wake_peer(shm, false);
	fetch->granted = true;
	fetch->bouncing = !sink;
	fetch->copied = 0;
	fetch->grant_size = size;
	update_lending(shm);
}

/* The state in which the grant has ended, or SHM_CLAIMED if the sender is still copying. */
static uint32_t withdraw_grant(struct shm_link *shm)
{
	uint32_t state = SHM_GRANTED;

	atomic_compare_exchange_strong(&shm->own->grant_state, &state, SHM_NO_GRANT);
	return state;
}

static void advance(struct shm_link *shm, uint32_t size)
{
	soft_sink_filled(shm->link.qp, &shm->fetch.frame, size);
	shm->fetch.offset += size;
}

/* False while it is the sender's turn. */
static bool settle_grant(struct shm_link *shm)
{
	struct shm_fetch *const fetch = &shm->fetch;
	uint32_t state = shm->own->grant_state;

	if (state == SHM_GRANTED && !fetch->bouncing)
		state = withdraw_grant(shm);
	else if (state == SHM_GRANTED)
		return false;
	if (state == SHM_CLAIMED)
		return false;

	fetch->granted = false;
	update_lending(shm);
	if (!fetch->bouncing)
		advance(shm, fetch->copied + (state == SHM_COPIED ? fetch->grant_size : 0));
	else if (state == SHM_COPIED)
		fetch->bounced = fetch->grant_size;
	else
		soft_fault(shm->link.qp, SOFT_MALFORMED, NULL);
	/* A sender that did not help just now is busy or unable. */
	fetch->alone |= state != SHM_COPIED;
	return true;
}

static bool read_offer(struct shm_link *shm, void *bytes, uint32_t size)
{
	if (shm_read_peer(shm, bytes, shm->fetch.source + shm->fetch.offset, size))
		return true;
	if (errno == EPERM || errno == ENOSYS || errno == EACCES) {
		shm->can_read_peer = false;
		shm->own->takes_offers = false;
	} else if (errno == ESRCH || shm->peer->ending != SHM_OPEN) {
		shm->fetch.abandoned = true;
	} else {
		soft_fault(shm->link.qp, SOFT_BAD_MEMORY, &shm->fetch.frame);
	}
	return false;
}

static void fetch_into_sink(struct shm_link *shm, struct soft_sink sink)
{
	struct shm_fetch *const fetch = &shm->fetch;

	if (sink.size < MIN_SHARED_COPY || fetch->alone) {
		if (read_offer(shm, sink.bytes, sink.size))
			advance(shm, sink.size);
		return;
	}

	const uint32_t half = (sink.size / 2 + SHM_PAGE / 2) / SHM_PAGE * SHM_PAGE;

	fetch->grant_key = sink.key;
	grant(shm, half, sink.size - half, sink.bytes + half);
	if (read_offer(shm, sink.bytes, half))
		fetch->copied = half;
	else
		fetch->grant_size = 0; /* useless without the half before it */
}

/* False if the engine has no room for it. */
static bool deliver_bounced(struct shm_link *shm)
{
	struct shm_fetch *const fetch = &shm->fetch;
	const struct soft_frame piece = soft_frame_head(&fetch->frame, fetch->bounced);

	if (!soft_receive(shm->link.qp, &piece, shm->own_bounce))
		return false;
	soft_frame_skip(&fetch->frame, piece.size);
	fetch->offset += piece.size;
	fetch->bounced = 0;
	fetch->active = fetch->frame.size;
	return true;
}

/* False if it must wait. */
static bool step(struct shm_link *shm)
{
	struct shm_fetch *const fetch = &shm->fetch;

	if (fetch->granted)
		return settle_grant(shm);
	/* A sender that has flushed its request may have reused the memory while we read it. */
	atomic_thread_fence(memory_order_acquire);
	if (fetch->abandoned || shm->peer->ending != SHM_OPEN)
		return false;
	if (fetch->bounced)
		return deliver_bounced(shm);

	const uint32_t piece = soft_cut(fetch->frame.size, SHM_BOUNCE_SIZE);
	const struct soft_sink sink = shm->can_read_peer
					      ? soft_find_sink(shm->link.qp, &fetch->frame)
					      : (struct soft_sink){};

	if (sink.size) {
		fetch_into_sink(shm, sink);
		return true;
	}
	if (piece > SOFT_TAIL)
		soft_note_bloat(shm->link.qp);
	if (!shm->can_read_peer)
		grant(shm, 0, piece, NULL);
	else if (read_offer(shm, shm->own_bounce, piece))
		fetch->bounced = piece;
	return true;
}

bool shm_continue_fetch(struct shm_link *shm)
{
	bool moved = false;

	while (shm->fetch.active && soft_is_running(shm->link.qp) && step(shm))
		moved = true;
	return moved;
}

/* Both sides. */

static bool await_grant(struct shm_link *shm)
{
	const uint64_t deadline = dapl_now() + RECALL_SECONDS * DAPL_SECOND;

	while (withdraw_grant(shm) == SHM_CLAIMED && !soft_has_hung_up(shm->link.fd)) {
		if (dapl_now() >= deadline)
			return false;
		dapl_nap(RECALL_POLL_US * DAPL_MICROSECOND);
	}
	return true;
}

static bool is_offered(struct shm_link *shm, uint32_t key)
{
	retire_offers(shm);
	for (uint32_t i = shm->retired; i != shm->offered; i++)
		if (shm->offers[i % SHM_OFFERS].key == key)
			return true;
	return false;
}

bool shm_recall(struct soft_link *link, uint32_t key)
{
	struct shm_link *const shm = shm_link_of(link);
	const struct shm_fetch *const fetch = &shm->fetch;
	uint32_t open = SHM_OPEN;

	if (!key) {
		atomic_compare_exchange_strong(&shm->own->ending, &open, SHM_CLOSED);
		/* Pairs with step(): whoever sees offered memory reused also sees the ending. */
		atomic_thread_fence(memory_order_release);
	} else if (is_offered(shm, key)) {
		soft_abort(link->qp);
	}
	if (!fetch->granted || fetch->bouncing || (key && key != fetch->grant_key))
		return true;
	return await_grant(shm);
}
