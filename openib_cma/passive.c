/* SPDX-License-Identifier: BSD-2-Clause */
/* Listening for CMA requests, and answering them. */
#include "dapl/log.h"
#include "openib_cma/cma.h"

static void handle_request(struct cma_handler *handler, const struct rdma_cm_event *event)
{
	const struct dapl_listener *const listener =
		container_of(handler, struct dapl_listener, handler);

	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return;

	struct cma_connection *const cma = malloc(sizeof(*cma));

	if (!cma) {
		rdma_destroy_id(event->id);
		return;
	}
	*cma = (struct cma_connection){
		.handler.handle = cma_handle_event,
		.cm = listener->cm,
		.id = event->id,
		.state = CMA_AWAITING_CONSUMER,
		.parameters = event->param.conn,
	};
	cma->id->context = &cma->handler;
	memcpy(&cma->connection.peer, rdma_get_peer_addr(cma->id), sizeof(cma->connection.peer));
	dapl_connection_requested(&cma->connection, listener->sp, cma_private_data(event));
}

DAT_RETURN dapl_cm_listen(struct dapl_device *device, struct dapl_sp *sp, DAT_CONN_QUAL qualifier,
			  struct dapl_listener **opened)
{
	union dapl_address address =
		dapl_address_with_port(&device->address, dapl_rdma_cm_port(qualifier));

	if (!dapl_rdma_cm_port(qualifier))
		return dapl_fail(DAPL_BAD_ARGUMENT(2), "qualifier 0 would mean any port");

	struct dapl_listener *const listener = malloc(sizeof(*listener));

	if (!listener)
		return DAPL_NO_MEMORY;
	*listener = (struct dapl_listener){ .handler.handle = handle_request,
					    .cm = device->cm,
					    .sp = sp };

	/* A backlog of 0 is the system's greatest. */
	if (rdma_create_id(device->cm->channel, &listener->id, &listener->handler, RDMA_PS_TCP) ||
	    rdma_bind_addr(listener->id, &address.any) || rdma_listen(listener->id, 0)) {
		const int error = errno == EBUSY || errno == EADDRNOTAVAIL ? EADDRINUSE : errno;

		dapl_cm_unlisten(listener);
		return dapl_listen_failed(error, &address);
	}
	*opened = listener;
	return DAT_SUCCESS;
}

void dapl_cm_unlisten(struct dapl_listener *listener)
{
	if (listener->id)
		rdma_destroy_id(listener->id);
	free(listener);
}

bool dapl_cm_accept(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct cma_connection *const cma = cma_connection_of(connection);
	const DAT_EP_ATTR *const attributes = &connection->ep->config.attributes;
	struct rdma_conn_param *const parameters = &cma->parameters;

	parameters->private_data = data.bytes;
	parameters->private_data_len = (uint8_t)data.size;
	parameters->responder_resources =
		(uint8_t)MIN(parameters->responder_resources, attributes->max_rdma_read_in);
	parameters->initiator_depth =
		(uint8_t)MIN(parameters->initiator_depth, attributes->max_rdma_read_out);
	cma_describe_qp(cma);

	int error = cma_start_qp(cma, parameters->responder_resources, parameters->initiator_depth);

	if (!error && rdma_accept(cma->id, parameters))
		error = verbs_is_iwarp(connection->ep->qp->nic) ? errno : cma_handshake_error();
	if (error == ECONNREFUSED)
		dapl_log(DAPL_LOG_CM, "%s has withdrawn its request",
			 dapl_address_text(&connection->peer).text);
	else if (error)
		dapl_report(error, "cannot accept the request from %s",
			    dapl_address_text(&connection->peer).text);
	if (error)
		return false;
	cma->state = CMA_ACCEPTED;
	return true;
}

void dapl_cm_reject(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct cma_connection *const cma = cma_connection_of(connection);
	char message[DAPL_REJECT_HEADER_SIZE + CMA_REJECT_DATA] = DAPL_REJECT_HEADER;

	if (data.size)
		memcpy(message + DAPL_REJECT_HEADER_SIZE, data.bytes, data.size);
	rdma_reject(cma->id, message, (uint8_t)(DAPL_REJECT_HEADER_SIZE + data.size));
	cma_connection_destroy(cma);
}
