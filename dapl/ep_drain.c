/* SPDX-License-Identifier: BSD-2-Clause */
/* Learns how an endpoint's posts end, with markers where they would not say, and flushes the rest.
 */
#include "dapl/binding.h"
#include "dapl/ep.h"
#include "dapl/sleep.h"

/* A working device flushes in microseconds. */
enum {
	FLUSH_TIMEOUT_MS = 250,
	FLUSH_POLL_US = 20
};

/* An empty write needs no key, and the peer never sees it. The datagram is only ever flushed. */
static void post_marker(struct dapl_ep *ep)
{
	const struct dapl_request request = {
		.operation = dapl_ep_is_for_datagrams(ep) ? DAT_IB_DTO_SEND_UD : DAT_DTO_RDMA_WRITE,
		.signalled = true,
	};
	struct dapl_queue *const queue = &ep->requests;
	struct dapl_work *const work = dapl_queue_slot(queue, queue->posted);

	/* A probe has the spare slot. */
	if (dapl_queue_outstanding(queue) > queue->depth)
		return;
	*work = (struct dapl_work){ .queue = queue,
				    .sequence = queue->posted + 1,
				    .operation = request.operation,
				    .traits = DAPL_WORK_MARKER | DAPL_WORK_SUPPRESSED };
	if (dapl_qp_post_request(ep->qp, work, &request) == 0)
		queue->before_marker = queue->posted++;
}

static bool ends_unsignalled(const struct dapl_queue *queue)
{
	return dapl_queue_outstanding(queue) && dapl_queue_unsignalled_run(queue);
}

void dapl_ep_close_requests(struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->requests.lock);

	ep->requests.open_depth = 0;
}

static void collect_requests(struct dapl_ep *ep)
{
	struct dapl_queue *const queue = &ep->requests;

	if (dapl_queue_outstanding(queue))
		dapl_evd_collect(queue->evd);
	if (!queue->open_depth && ends_unsignalled(queue))
		post_marker(ep);
}

/* Those whose completion will show without a marker. */
static uint32_t awaited_requests(const struct dapl_queue *queue)
{
	const uint32_t outstanding = dapl_queue_outstanding(queue);

	return outstanding - MIN(outstanding, dapl_queue_unsignalled_run(queue));
}

uint32_t dapl_ep_poll_requests(struct dapl_ep *ep)
{
	struct dapl_queue *const queue = &ep->requests;
	DAPL_GUARD(&queue->lock);

	collect_requests(ep);
	/* A probe alone is not worth waiting for. */
	if (!dapl_queue_occupancy(queue))
		return 0;
	return queue->open_depth ? awaited_requests(queue) : dapl_queue_outstanding(queue);
}

void dapl_ep_probe(struct dapl_ep *ep)
{
	struct dapl_queue *const queue = &ep->requests;
	struct dapl_evd *const receive_evd = ep->receives.evd;
	DAPL_GUARD(&queue->lock);

	collect_requests(ep);
	if (queue->evd && !awaited_requests(queue) && dapl_evd_allows_probes(queue->evd) &&
	    (!receive_evd || dapl_evd_allows_probes(receive_evd)))
		post_marker(ep);
}

/*
 * Usually the core can tell what was flushed: whatever has no completion. But an unsignalled
 * request may have succeeded, and only the transport knows which shared receive the EP had taken.
 * Then it waits for the transport's own flush.
 */
static void await_flush(struct dapl_ep *ep)
{
	struct dapl_queue *const queue = &ep->requests;
	const uint64_t deadline = dapl_now() + FLUSH_TIMEOUT_MS * DAPL_MILLISECOND;

	if (!queue->evd || !(ep->config.srq || dapl_queue_holds_unsignalled(queue)))
		return;
	collect_requests(ep);
	if (!dapl_queue_outstanding(queue) && ep->config.srq)
		post_marker(ep);
	for (collect_requests(ep); dapl_queue_outstanding(queue) && dapl_now() < deadline;
	     collect_requests(ep))
		dapl_nap(FLUSH_POLL_US * DAPL_MICROSECOND);
}

static void collect(const struct dapl_ep *ep)
{
	if (dapl_queue_outstanding(&ep->requests))
		dapl_evd_collect(ep->requests.evd);
	if (dapl_queue_outstanding(&ep->receives) || ep->config.srq)
		dapl_evd_collect(ep->receives.evd);
}

/* A queue pair that outlives the EP's rings must first have handed back all that is on them. */
static void await_receives(const struct dapl_ep *ep)
{
	const uint64_t deadline = dapl_now() + FLUSH_TIMEOUT_MS * DAPL_MILLISECOND;

	for (; dapl_queue_outstanding(&ep->receives) && dapl_now() < deadline; collect(ep))
		dapl_nap(FLUSH_POLL_US * DAPL_MICROSECOND);
}

/* The peer must not find a window gone while the queue pair still answers. */
static bool needs_halt(const struct dapl_ep *ep)
{
	return !dapl_device_of(&ep->object)->capabilities.destroys_running_qps || ep->config.srq ||
	       dapl_queue_outstanding(&ep->requests) || dapl_queue_outstanding(&ep->receives) ||
	       dapl_bindings_exist(ep);
}

void dapl_ep_retire_qp(struct dapl_ep *ep)
{
	dapl_ep_lock_queues(ep);
	ep->requests.open_depth = ep->receives.open_depth = 0;
	ep->requests.flushing = true;
	ep->receives.flushing = true;
	if (ep->qp) {
		if (needs_halt(ep) && dapl_qp_halt(ep->qp))
			await_flush(ep);
		/* Some drivers discard a dying QP's completions, and others add to them. */
		collect(ep);
		dapl_bindings_end(ep);
		if (ep->manager_keeps_qp)
			await_receives(ep);
		else
			dapl_qp_destroy(ep->qp);
		ep->manager_keeps_qp = false;
		ep->qp = NULL;
		collect(ep);
		dapl_queue_flush(&ep->requests);
		dapl_queue_flush(&ep->receives);
	}
	dapl_ep_unlock_queues(ep);
}
