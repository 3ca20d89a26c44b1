/* SPDX-License-Identifier: BSD-2-Clause */
/* What both sides of a CMA connection do: start the queue pair, establish, and end. */
#include "openib_cma/cma.h"

enum {
	LINGER_SECONDS = 10
};

void cma_connection_destroy(struct cma_connection *cma)
{
	if (cma->state == CMA_LINGERING) {
		dapl_reactor_stop_timer(&cma->cm->device->reactor, &cma->linger_timer);
		LIST_REMOVE(cma, link);
	}
	if (cma->iwarp.qp)
		cma_iwarp_destroy(cma);
	/* The kernel tells the peer of a handshake that is cut short. */
	if (cma->id)
		rdma_destroy_id(cma->id);
	free(cma);
}

void cma_describe_qp(struct cma_connection *cma)
{
	struct dapl_qp *const qp = cma->connection.ep->qp;

	cma->parameters.qp_num = qp->qp->qp_num;
	cma->parameters.srq = qp->qp->srq != NULL;
	/* The kernel starts an iWARP queue pair by itself. */
	qp->started = verbs_is_iwarp(qp->nic);
}

/* The kernel acts on a reject at once, while its event still waits behind the one in hand. */
int cma_handshake_error(void)
{
	return errno == EINVAL ? ECONNREFUSED : errno;
}

int cma_start_qp(struct cma_connection *cma, uint8_t reads_in, uint8_t reads_out)
{
	static const enum ibv_qp_state states[] = { IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS };
	struct dapl_qp *const qp = cma->connection.ep->qp;

	if (verbs_is_iwarp(qp->nic))
		return 0;
	qp->started = true;
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		struct ibv_qp_attr attributes = { .qp_state = states[i] };
		int mask;

		if (rdma_init_qp_attr(cma->id, &attributes, &mask))
			return cma_handshake_error();
		/* It is in INIT already, and only an IPoIB child's partition can differ. */
		if (states[i] == IBV_QPS_INIT && attributes.pkey_index == qp->nic->pkey_index &&
		    attributes.port_num == qp->nic->port)
			continue;
		attributes.qp_access_flags = verbs_qp_access(qp->nic);
		attributes.max_dest_rd_atomic = reads_in;
		attributes.max_rd_atomic = reads_out;
		/* The kernel's choice stalls a send that comes before its receive for 655 ms. */
		attributes.min_rnr_timer = (uint8_t)cma->cm->device->settings.rnr_timer;

		const int error = ibv_modify_qp(qp->qp, &attributes, mask);

		if (error)
			return error;
	}
	return 0;
}

void cma_establish(struct cma_connection *cma, struct dapl_private_data data)
{
	cma->state = CMA_CONNECTED;
	cma->handler.handle = cma_handle_event;
	cma->connection.local_qualifier = ntohs(rdma_get_src_port(cma->id));
	cma->connection.remote_qualifier = ntohs(rdma_get_dst_port(cma->id));
	dapl_connection_established(&cma->connection, data);
}

void cma_end(struct cma_connection *cma, DAT_EVENT_NUMBER event)
{
	cma->state = CMA_ENDED;
	dapl_connection_ended(&cma->connection, event);
}

void cma_handle_event(struct cma_handler *handler, const struct rdma_cm_event *event)
{
	struct cma_connection *const cma = container_of(handler, struct cma_connection, handler);
	const bool connected = cma->state == CMA_CONNECTED;

	if (cma->state == CMA_ENDED || event->event == RDMA_CM_EVENT_ADDR_CHANGE)
		return;
	if (cma->state == CMA_LINGERING) {
		cma_connection_destroy(cma);
		return;
	}
	switch (event->event) {
	case RDMA_CM_EVENT_ESTABLISHED:
		if (cma->state == CMA_ACCEPTED)
			cma_establish(cma, DAPL_NO_DATA);
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
	case RDMA_CM_EVENT_REJECTED:
		cma_end(cma, connected ? DAT_CONNECTION_EVENT_DISCONNECTED
				       : DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		cma_end(cma, DAT_CONNECTION_EVENT_BROKEN);
		break;
	default:
		cma_end(cma, connected ? DAT_CONNECTION_EVENT_BROKEN
				       : DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
	}
}

static void stop_lingering(struct dapl_timer *timer)
{
	cma_connection_destroy(container_of(timer, struct cma_connection, linger_timer));
}

static void linger(struct cma_connection *cma)
{
	cma->state = CMA_LINGERING;
	LIST_INSERT_HEAD(&cma->cm->lingering, cma, link);
}

void dapl_cm_release(struct dapl_connection *connection)
{
	struct cma_connection *const cma = cma_connection_of(connection);

	if (cma->iwarp.qp) {
		cma->iwarp.qp->qp->qp_context = NULL;
		linger(cma);
		return;
	}
	/* Without the header, so that the requester knows that no consumer refused it. */
	if (cma->state == CMA_AWAITING_CONSUMER)
		rdma_reject(cma->id, NULL, 0);
	/* Destroying the id is enough to answer a peer that disconnected first. */
	if (cma->state != CMA_CONNECTED || rdma_disconnect(cma->id)) {
		cma_connection_destroy(cma);
		return;
	}
	linger(cma);
	cma->linger_timer.expired = stop_lingering;
	dapl_reactor_start_timer(&cma->cm->device->reactor, &cma->linger_timer,
				 dapl_now() + LINGER_SECONDS * DAPL_SECOND);
}
