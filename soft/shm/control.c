/* SPDX-License-Identifier: BSD-2-Clause */
/* What the two ends tell each other beside frames: credits, the doorbell and a refusal. */
#include "soft/shm/shm.h"
#include "soft/syscalls.h"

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

DAPL_NOINLINE void shm_return_credits(struct shm_link *shm)
{
	publish(shm);
	shm_wake_peer(shm, shm->link.qp->hot);
}

static void arm(struct soft_link *link, bool armed)
{
	struct shm_link *const shm = shm_link_of(link);

	if (armed && shm->published != shm->consumed)
		shm_return_credits(shm);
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

const struct soft_link_ops shm_ops = {
	.poll = shm_poll,
	.transmit = shm_transmit,
	.flush = flush,
	.arm = arm,
	.ready = ready,
	.terminate = terminate,
	.recall = shm_recall,
	.trim = shm_link_trim,
	.destroy = shm_link_destroy,
};
