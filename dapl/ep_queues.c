/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives an endpoint the queue pair and rings that its configuration asks for. */
#include "dapl/ep.h"
#include "dapl/log.h"
#include "dapl/srq.h"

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

	dapl_ep_lock_queues(ep);
	if (!ep->qp || shapes_differ(&shape, &old_shape))
		status = replace_qp(ep, &shape);
	if (!status)
		adopt(ep, config);
	dapl_ep_unlock_queues(ep);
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
