/* SPDX-License-Identifier: BSD-2-Clause */
/* Listening for socket-CM requests, and answering them. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_scm/scm.h"

struct dapl_listener {
	struct dapl_acceptor acceptor;
	struct dapl_sp *sp;
	DAT_CONN_QUAL qualifier;
	struct dapl_callers callers;
};

/* Nothing may arrive before the answer, so anything does mean that the requester gave up. */
static void requester_left(struct dapl_watch *watch)
{
	scm_end(container_of(watch, struct scm_connection, watch),
		DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
}

static void take_request(struct scm_connection *scm, struct dapl_private_data data)
{
	struct dapl_sp *const sp = scm->listener->sp;

	dapl_caller_remove(&scm->caller);
	scm->listener = NULL;
	scm_await(scm, SCM_AWAITING_CONSUMER, requester_left);
	scm->connection.for_datagrams = verbs_header_is_for_datagrams(&scm->inbox.header);
	if (verbs_header_is_usable(&scm->inbox.header))
		dapl_connection_requested(&scm->connection, sp, data);
	else
		dapl_cm_release(&scm->connection);
}

static void read_request(struct dapl_watch *watch)
{
	struct scm_connection *const scm = container_of(watch, struct scm_connection, watch);
	const struct verbs_header *const header = &scm->inbox.header;
	enum scm_input input = scm_receive(scm, sizeof(*header), sizeof(scm->inbox));

	if (input == SCM_COMPLETE) {
		const size_t header_size = scm_header_size(scm);
		const uint16_t data_size = be16toh(header->private_data_size);

		if (!header_size || be16toh(header->type) != VERBS_REQUEST) {
			dapl_caller_drop(&scm->caller, "what it sent is not a request");
			return;
		}
		input = scm_receive(scm, header_size + data_size, sizeof(scm->inbox));
		if (input == SCM_COMPLETE) {
			const size_t data_offset = scm->received - data_size;

			/* The long header may also come with the current version. */
			if (data_offset == header_size ||
			    data_offset == sizeof(*header) + SCM_OLD_HEADER_EXCESS)
				take_request(scm, (struct dapl_private_data){
							  (const char *)&scm->inbox + data_offset,
							  data_size });
			else
				dapl_caller_drop(&scm->caller, "it sent more than a request");
			return;
		}
	}
	if (input != SCM_INCOMPLETE)
		dapl_caller_drop(&scm->caller, "it hung up");
}

static void greet_caller(struct dapl_acceptor *acceptor, int fd, const union dapl_address *peer)
{
	struct dapl_listener *const listener =
		container_of(acceptor, struct dapl_listener, acceptor);
	struct scm_connection *const scm =
		scm_connection_create(listener->callers.device, SCM_AWAITING_REQUEST, fd);

	if (!scm) {
		dapl_socket_close(fd);
		return;
	}
	scm->connection.peer = *peer;
	scm->connection.local_qualifier = listener->qualifier;
	scm->listener = listener;
	dapl_caller_add(&listener->callers, &scm->caller, &scm->connection);
	if (scm_await(scm, SCM_AWAITING_REQUEST, read_request))
		dapl_caller_drop(&scm->caller, "its socket cannot be watched");
}

DAT_RETURN dapl_cm_listen(struct dapl_device *device, struct dapl_sp *sp, DAT_CONN_QUAL qualifier,
			  struct dapl_listener **opened)
{
	const union dapl_address address =
		dapl_address_with_port(&device->address, scm_port(qualifier));

	if (!scm_port(qualifier))
		return dapl_fail(DAPL_BAD_ARGUMENT(2), "qualifier %ju would mean TCP port 0",
				 (uintmax_t)qualifier);

	struct dapl_listener *const listener = malloc(sizeof(*listener));

	if (!listener)
		return DAPL_NO_MEMORY;
	*listener = (struct dapl_listener){
		.acceptor = { .accepted = greet_caller,
			      .callers = &listener->callers,
			      .reactor = &device->reactor },
		.callers.device = device,
		.sp = sp,
		.qualifier = qualifier,
	};

	const int error =
		dapl_acceptor_open(&listener->acceptor, &address.any, dapl_address_size(&address));

	if (error) {
		free(listener);
		return dapl_listen_failed(error, &address);
	}
	dapl_socket_defer_acks(listener->acceptor.watch.fd);
	*opened = listener;
	return DAT_SUCCESS;
}

void dapl_cm_unlisten(struct dapl_listener *listener)
{
	dapl_acceptor_close(&listener->acceptor);
	dapl_callers_drop_all(&listener->callers);
	free(listener);
}

static void read_ready(struct dapl_watch *watch)
{
	struct scm_connection *const scm = container_of(watch, struct scm_connection, watch);
	const size_t size = offsetof(struct verbs_header, source_port);
	const enum scm_input input = scm_receive(scm, size, size);

	if (input == SCM_COMPLETE && be16toh(scm->inbox.header.type) == VERBS_READY)
		scm_establish(scm, DAPL_NO_DATA);
	else if (input != SCM_INCOMPLETE)
		scm_end(scm, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
}

bool dapl_cm_accept(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct scm_connection *const scm = scm_connection_of(connection);

	scm_propose(scm);
	if (!verbs_connect_to(connection, &scm->inbox.header, &scm->terms))
		return false;

	const struct verbs_header reply = scm_header(scm, VERBS_REPLY, data.size);

	scm_await(scm, SCM_AWAITING_READY, read_ready);
	return scm_send_message(scm, &reply, scm_header_size(scm), data);
}

void scm_send_reject(const struct scm_connection *scm, enum verbs_message_type type,
		     struct dapl_private_data data)
{
	struct verbs_header echo = scm->inbox.header;

	echo.type = htobe16((uint16_t)type);
	echo.private_data_size = htobe16((uint16_t)data.size);
	scm_send_message(scm, &echo, sizeof(echo), data);
}

void dapl_cm_reject(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct scm_connection *const scm = scm_connection_of(connection);

	scm_send_reject(scm, VERBS_REJECT_BY_CONSUMER, data);
	scm_connection_destroy(scm);
}
