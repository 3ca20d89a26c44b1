/* SPDX-License-Identifier: BSD-2-Clause */
/* The life of an endpoint's queue pair and rings, from configuration to the last flush. */
#include "dapl/binding.h"
#include "dapl/ep.h"
#include "dapl/log.h"
#include "dapl/sleep.h"
#include "dapl/srq.h"

/* A working device flushes in microseconds. */
enum {
	FLUSH_TIMEOUT_MS = 250,
	FLUSH_POLL_US = 20
};

static struct dapl_qp_shape shape_of(const struct dapl_ep_config *config)
{
	const DAT_EP_ATTR *const asked = &config->attributes;
	const DAT_COUNT rdma_segments = MAX(asked->max_rdma_read_iov, asked->max_rdma_write_iov);
	struct dapl_qp_shape shape = { .pd = config->pz ? config->pz->pd : NULL,
				       .datagrams = dapl_is_datagram_service(asked) };

	if (config->request_evd) {
		shape.request_cq = config->request_evd->cq;
		shape.request_depth = (uint32_t)asked->max_request_dtos + 1; /* and a marker */
		shape.request_segments =
			(uint32_t)MAX(MAX(asked->max_request_iov, rdma_segments), 1);
	}
	if (config->receive_evd)
		shape.receive_cq = config->receive_evd->cq;
	if (config->srq) {
		shape.shared_queue = config->srq->queue;
	} else if (config->receive_evd) {
		shape.receive_depth = (uint32_t)asked->max_recv_dtos;
		shape.receive_segments = (uint32_t)MAX(asked->max_recv_iov, 1);
	}
	return shape;
}

static bool shapes_differ(const struct dapl_qp_shape *a, const struct dapl_qp_shape *b)
{
	/* What follows the last member is padding. */
	return memcmp(a, b, offsetof(struct dapl_qp_shape, datagrams) + sizeof(a->datagrams)) != 0;
}

static void lock_queues(struct dapl_ep *ep)
{
	dapl_lock(&ep->requests.lock);
	dapl_lock(&ep->receives.lock);
}

static void unlock_queues(struct dapl_ep *ep)
{
	dapl_unlock(&ep->receives.lock);
	dapl_unlock(&ep->requests.lock);
}

static DAT_RETURN replace_qp(struct dapl_ep *ep, const struct dapl_qp_shape *shape)
{
	const uint32_t request_depth = shape->request_depth ? shape->request_depth - 1 : 0;
	struct dapl_qp *qp = NULL;

	if (dapl_queue_outstanding(&ep->receives) || dapl_queue_outstanding(&ep->requests))
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EP_NOTREADY);

	struct dapl_work *const requests = dapl_ring_create(&ep->requests, request_depth, 0);
	struct dapl_work *const receives = dapl_ring_create(
		&ep->receives, shape->receive_depth, shape->datagrams ? DAPL_WORK_DATAGRAM : 0);
	int error = requests && receives ? 0 : ENOMEM;

	if (!error && shape->pd)
		error = dapl_qp_create(dapl_device_of(&ep->object)->nic, ep, shape, &qp);
	if (error) {
		free(requests);
		free(receives);
		return dapl_fail_errno(error,
				       "cannot create an endpoint for %u requests and %u receives",
				       request_depth, shape->receive_depth);
	}
	if (ep->qp)
		dapl_qp_destroy(ep->qp);
	ep->qp = qp;
	dapl_queue_install(&ep->requests, requests, request_depth, shape->request_segments);
	dapl_queue_install(&ep->receives, receives, shape->receive_depth, shape->receive_segments);
	ep->receives.open_depth = qp ? shape->receive_depth : 0;
	return DAT_SUCCESS;
}

static void count_users(const struct dapl_ep_config *config, size_t change)
{
	if (config->pz)
		config->pz->users += change;
	if (config->srq)
		config->srq->users += change;
	if (config->connect_evd)
		config->connect_evd->users += change;
}

static void adopt(struct dapl_ep *ep, const struct dapl_ep_config *config)
{
	const uint32_t qp_number = ep->qp ? dapl_qp_number(ep->qp) : 0;

	count_users(config, 1);
	count_users(&ep->config, (size_t)-1);
	ep->config = *config;
	dapl_evd_connect_queue(config->request_evd, &ep->requests, qp_number, false);
	dapl_evd_connect_queue(config->receive_evd, &ep->receives, qp_number,
			       config->attributes.recv_completion_flags &
				       DAT_COMPLETION_SOLICITED_WAIT_FLAG);
}

DAT_RETURN dapl_ep_configure(struct dapl_ep *ep, const struct dapl_ep_config *config)
{
	const struct dapl_qp_shape old_shape = shape_of(&ep->config), shape = shape_of(config);
	DAT_RETURN status = DAT_SUCCESS;

	lock_queues(ep);
	if (!ep->qp || shapes_differ(&shape, &old_shape))
		status = replace_qp(ep, &shape);
	if (!status)
		adopt(ep, config);
	unlock_queues(ep);
	if (!status && config->srq)
		dapl_ep_check_watermarks(ep);
	return status;
}

void dapl_ep_unconfigure(struct dapl_ep *ep)
{
	adopt(ep, &(const struct dapl_ep_config){});
	dapl_queue_install(&ep->requests, NULL, 0, 0);
	dapl_queue_install(&ep->receives, NULL, 0, 0);
}

void dapl_ep_open_requests(struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->requests.lock);

	ep->requests.open_depth = ep->requests.depth;
}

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

static uint32_t awaited_requests(const struct dapl_queue *queue)
{
	const uint32_t outstanding = dapl_queue_outstanding(queue);

	return outstanding - MIN(outstanding, dapl_queue_unsignalled_run(queue));
}

static uint32_t poll_requests(struct dapl_ep *ep)
{
	struct dapl_queue *const queue = &ep->requests;

	if (dapl_queue_outstanding(queue))
		dapl_evd_collect(queue->evd);
	if (!queue->open_depth && ends_unsignalled(queue))
		post_marker(ep);
	return awaited_requests(queue);
}

uint32_t dapl_ep_poll_requests(struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->requests.lock);

	return poll_requests(ep);
}

void dapl_ep_probe(struct dapl_ep *ep)
{
	struct dapl_queue *const queue = &ep->requests;
	DAPL_GUARD(&queue->lock);

	if (!queue->evd)
		return;
	if (dapl_queue_outstanding(queue))
		dapl_evd_reclaim(queue->evd);
	if (!awaited_requests(queue))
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
	poll_requests(ep);
	if (!dapl_queue_outstanding(queue) && ep->config.srq)
		post_marker(ep);
	for (poll_requests(ep); dapl_queue_outstanding(queue) && dapl_now() < deadline;
	     poll_requests(ep))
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

static bool needs_halt(const struct dapl_ep *ep)
{
	return !dapl_device_of(&ep->object)->capabilities.destroys_running_qps || ep->config.srq ||
	       dapl_queue_outstanding(&ep->requests) || dapl_queue_outstanding(&ep->receives);
}

void dapl_ep_retire_qp(struct dapl_ep *ep)
{
	lock_queues(ep);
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
	unlock_queues(ep);
}
