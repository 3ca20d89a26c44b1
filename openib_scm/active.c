/* SPDX-License-Identifier: BSD-2-Clause */
/* The side of a socket-CM connection that asks for it. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_scm/scm.h"

static void try_again_or_end(struct scm_connection *scm, DAT_EVENT_NUMBER event)
{
	scm_close_socket(scm);
	if (scm->tries < DAPL_CONNECT_TRIES)
		dapl_reactor_start_timer(&scm->device->reactor, &scm->timer,
					 dapl_now() + dapl_connect_pause(scm->tries));
	else
		scm_end(scm, event);
}

static void take_reply(struct scm_connection *scm, struct dapl_private_data data)
{
	const struct verbs_header *const reply = &scm->inbox.header;
	const __be16 ready[] = { reply->version, htobe16(VERBS_READY) };

	if (!verbs_reply_is_usable(reply, scm->connection.ep)) {
		dapl_log(DAPL_LOG_WARNING, "%s sent a reply that makes no sense",
			 dapl_address_text(&scm->listener_address).text);
		scm_end(scm, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	} else if (!verbs_connect_to(&scm->connection, reply, &scm->terms)) {
		scm_end(scm, DAT_CONNECTION_EVENT_UNREACHABLE);
	} else if (!scm_send(scm, ready, sizeof(ready))) {
		scm_end(scm, DAT_CONNECTION_EVENT_BROKEN);
	} else {
		scm_establish(scm, data);
	}
}

static void take_answer(struct scm_connection *scm, size_t header_size)
{
	const uint16_t type = be16toh(scm->inbox.header.type);
	const struct dapl_private_data data = { (const char *)&scm->inbox + header_size,
						be16toh(scm->inbox.header.private_data_size) };

	if (type == VERBS_REPLY)
		take_reply(scm, data);
	else if (type == VERBS_REJECT_BY_CONSUMER)
		dapl_connection_rejected(&scm->connection, data);
	else
		scm_end(scm, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
}

static void read_answer(struct dapl_watch *watch)
{
	struct scm_connection *const scm = container_of(watch, struct scm_connection, watch);
	const struct verbs_header *const header = &scm->inbox.header;
	enum scm_input input = scm_receive(scm, sizeof(*header), sizeof(*header));

	if (input == SCM_COMPLETE) {
		const size_t header_size = scm_header_size(scm);
		const size_t size = header_size + be16toh(header->private_data_size);

		/* A provider's reject echoes the request's size, but not its data. */
		if (!header_size || be16toh(header->type) == VERBS_REJECT_BY_PROVIDER) {
			scm_end(scm, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
			return;
		}
		input = scm_receive(scm, size, size);
		if (input == SCM_COMPLETE) {
			take_answer(scm, header_size);
			return;
		}
	}
	/* A reset means that the request was never read, so asking again asks only once. */
	if (input == SCM_RESET && !scm->received)
		try_again_or_end(scm, DAT_CONNECTION_EVENT_BROKEN);
	else if (input != SCM_INCOMPLETE)
		scm_end(scm, DAT_CONNECTION_EVENT_BROKEN);
}

static void dial_failed(struct scm_connection *scm, int error)
{
	errno = error;
	dapl_log(DAPL_LOG_CM, "cannot connect to %s: %m",
		 dapl_address_text(&scm->listener_address).text);
	if (error == ECONNREFUSED || error == ECONNRESET || error == EPIPE || error == ETIMEDOUT)
		try_again_or_end(scm, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	else
		scm_end(scm, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
}

static void send_request(struct dapl_watch *watch)
{
	struct scm_connection *const scm = container_of(watch, struct scm_connection, watch);
	const struct dapl_private_data data = { scm->private_data, scm->private_data_size };

	scm_propose(scm);

	const struct verbs_header header = scm_header(scm, VERBS_REQUEST, data.size);
	/* Sending on a socket that failed to connect gives the reason. */
	const int error = scm_send_message(scm, &header, sizeof(header), data)
				  ? scm_await(scm, SCM_AWAITING_REPLY, read_answer)
				  : errno;

	if (error)
		dial_failed(scm, error);
}

static int dial(struct scm_connection *scm)
{
	const union dapl_address *const address = &scm->listener_address;

	scm->tries++;
	scm->state = SCM_DIALLING;
	scm->watch.ready = send_request;
	scm->watch.fd = dapl_socket_open(address->any.sa_family);
	if (scm->watch.fd < 0)
		return errno;
	dapl_socket_tune_tcp(scm->watch.fd, &scm->device->settings);
	dapl_socket_defer_acks(scm->watch.fd);
	if (connect(scm->watch.fd, &address->any, dapl_address_size(address)) &&
	    errno != EINPROGRESS)
		return errno;
	return dapl_reactor_watch(&scm->device->reactor, &scm->watch, EPOLLOUT);
}

static void dial_again(struct dapl_timer *timer)
{
	struct scm_connection *const scm = container_of(timer, struct scm_connection, timer);
	const int error = dial(scm);

	if (error)
		dial_failed(scm, error);
}

DAT_RETURN dapl_cm_connect(struct dapl_ep *ep, const union dapl_address *peer,
			   DAT_CONN_QUAL qualifier, struct dapl_private_data data,
			   struct dapl_connection **connection)
{
	if (!scm_port(qualifier))
		return dapl_fail(DAPL_BAD_ARGUMENT(3), "qualifier %ju would mean TCP port 0",
				 (uintmax_t)qualifier);

	struct scm_connection *const scm =
		scm_connection_create(dapl_device_of(&ep->object), SCM_DIALLING, -1);

	if (!scm)
		return DAPL_NO_MEMORY;
	scm->connection.peer = *peer;
	scm->connection.remote_qualifier = qualifier;
	scm->listener_address = dapl_address_with_port(peer, scm_port(qualifier));
	scm->timer.expired = dial_again;
	scm->private_data_size = data.size;
	if (data.size)
		memcpy(scm->private_data, data.bytes, data.size);

	const int error = dial(scm);

	if (error) {
		scm_connection_destroy(scm);
		return dapl_fail_errno(error, "cannot connect to %s", dapl_address_text(peer).text);
	}
	*connection = &scm->connection;
	return DAT_SUCCESS;
}
