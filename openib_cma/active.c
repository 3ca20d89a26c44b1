/* SPDX-License-Identifier: BSD-2-Clause */
/* The side of a CMA connection that asks for it: address, route, request, reply. */
#include "dapl/log.h"
#include "openib_cma/cma.h"

/* InfiniBand's reason for a reject that software asked for. iWARP gives a negative errno. */
enum {
	IB_CONSUMER_REJECT = 28
};
enum {
	MOST_RETRIES = 7
};

static const struct dapl_settings *settings_of(const struct cma_connection *cma)
{
	return &cma->cm->device->settings;
}

/* Each step returns 0 or an errno value. */

static int resolve_address(struct cma_connection *cma)
{
	union dapl_address source = cma->cm->device->address;

	/* The id is bound by its first try. */
	return rdma_resolve_addr(cma->id, cma->tries++ ? NULL : &source.any,
				 &cma->listener_address.any,
				 (int)settings_of(cma)->address_timeout_ms)
		       ? errno
		       : 0;
}

static int resolve_route(struct cma_connection *cma)
{
	uint8_t type_of_service = (uint8_t)settings_of(cma)->type_of_service;

	cma->tries++;
	if (type_of_service && rdma_set_option(cma->id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS,
					       &type_of_service, sizeof(type_of_service)))
		return errno;
	return rdma_resolve_route(cma->id, (int)settings_of(cma)->route_timeout_ms) ? errno : 0;
}

static int send_request(struct cma_connection *cma)
{
	const DAT_EP_ATTR *const attributes = &cma->connection.ep->config.attributes;

	/* The greatest value would mean "as many as the device has". */
	cma->parameters.responder_resources =
		(uint8_t)MIN(attributes->max_rdma_read_in, RDMA_MAX_RESP_RES - 1);
	cma->parameters.initiator_depth =
		(uint8_t)MIN(attributes->max_rdma_read_out, RDMA_MAX_INIT_DEPTH - 1);
	cma_describe_qp(cma);
	if (verbs_is_iwarp(cma->cm->device->nic))
		return cma_iwarp_request(cma);
	return rdma_connect(cma->id, &cma->parameters) ? errno : 0;
}

static int confirm_reply(struct cma_connection *cma, const struct rdma_conn_param *reply)
{
	/* The reply's depths come already turned to this side's point of view. */
	const int error =
		cma_start_qp(cma, cma->parameters.responder_resources,
			     MIN(cma->parameters.initiator_depth, reply->initiator_depth));

	return error ?: rdma_establish(cma->id) ? cma_handshake_error() : 0;
}

static void take_reject(struct cma_connection *cma, const struct rdma_cm_event *event)
{
	static const uint8_t no_header[DAPL_REJECT_HEADER_SIZE];
	const struct dapl_private_data data = cma_private_data(event);

	/* InfiniBand pads with zeros, so a reject without data is known by its missing header. */
	if ((event->status != IB_CONSUMER_REJECT && event->status >= 0) ||
	    data.size < DAPL_REJECT_HEADER_SIZE ||
	    !memcmp(data.bytes, no_header, sizeof(no_header))) {
		cma_end(cma, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
		return;
	}
	cma->state = CMA_ENDED;
	dapl_connection_rejected(
		&cma->connection,
		(struct dapl_private_data){ (const uint8_t *)data.bytes + DAPL_REJECT_HEADER_SIZE,
					    data.size - DAPL_REJECT_HEADER_SIZE });
}

static int retry_if_timed_out(struct cma_connection *cma, const struct rdma_cm_event *event,
			      uint32_t tries, int (*step)(struct cma_connection *cma))
{
	if (event->status == -ETIMEDOUT && cma->tries < tries)
		return step(cma);
	return event->status < 0 ? -event->status : EHOSTUNREACH;
}

static void handle_event(struct cma_handler *handler, const struct rdma_cm_event *event)
{
	struct cma_connection *const cma = container_of(handler, struct cma_connection, handler);
	int error = 0;

	if (cma_iwarp_take_answer(cma, event))
		return;
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_ERROR:
		error = retry_if_timed_out(cma, event, settings_of(cma)->address_tries,
					   resolve_address);
		break;
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		cma->tries = 0;
		error = resolve_route(cma);
		break;
	case RDMA_CM_EVENT_ROUTE_ERROR:
		error = retry_if_timed_out(cma, event, settings_of(cma)->route_tries,
					   resolve_route);
		break;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		error = send_request(cma);
		break;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		error = confirm_reply(cma, &event->param.conn);
		if (!error)
			cma_establish(cma, cma_private_data(event));
		break;
	case RDMA_CM_EVENT_ESTABLISHED: /* iWARP's reply */
		cma_establish(cma, cma_private_data(event));
		break;
	case RDMA_CM_EVENT_REJECTED:
		take_reject(cma, event);
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		cma_end(cma, DAT_CONNECTION_EVENT_BROKEN);
		break;
	case RDMA_CM_EVENT_ADDR_CHANGE:
		break;
	default:
		error = event->status < 0 ? -event->status : EHOSTUNREACH;
	}
	/* Also iWARP's way of saying that nobody listens. */
	if (error == ECONNREFUSED) {
		cma_end(cma, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	} else if (error) {
		dapl_report(error, "cannot connect to %s (after %s)",
			    dapl_address_text(&cma->listener_address).text,
			    rdma_event_str(event->event));
		cma_end(cma, DAT_CONNECTION_EVENT_UNREACHABLE);
	}
}

DAT_RETURN dapl_cm_connect(struct dapl_ep *ep, const union dapl_address *peer,
			   DAT_CONN_QUAL qualifier, struct dapl_private_data data,
			   struct dapl_connection **connection)
{
	struct cma_connection *const cma = malloc(sizeof(*cma));

	if (!cma)
		return DAPL_NO_MEMORY;
	*cma = (struct cma_connection){
		.connection.peer = *peer,
		.handler.handle = handle_event,
		.cm = dapl_device_of(&ep->object)->cm,
		.state = CMA_CONNECTING,
		.parameters = { .private_data = cma->private_data,
				.private_data_len = (uint8_t)data.size,
				.flow_control = 1,
				.retry_count =
					(uint8_t)dapl_device_of(&ep->object)->settings.ack_retries,
				.rnr_retry_count = MOST_RETRIES },
		.listener_address = dapl_address_with_port(peer, dapl_rdma_cm_port(qualifier)),
	};
	if (data.size)
		memcpy(cma->private_data, data.bytes, data.size);

	const int error = rdma_create_id(cma->cm->channel, &cma->id, &cma->handler, RDMA_PS_TCP)
				  ? errno
				  : resolve_address(cma);

	if (error) {
		cma_connection_destroy(cma);
		return dapl_fail_errno(error, "cannot connect to %s", dapl_address_text(peer).text);
	}
	*connection = &cma->connection;
	return DAT_SUCCESS;
}
