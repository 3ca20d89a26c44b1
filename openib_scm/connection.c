/* SPDX-License-Identifier: BSD-2-Clause */
/* What both sides of a socket-CM connection do: read, write, and end it. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_scm/scm.h"

uint16_t scm_port(DAT_CONN_QUAL qualifier)
{
	return (uint16_t)(qualifier + dapl_manager.port_offset);
}

struct scm_connection *scm_connection_create(struct dapl_device *device, enum scm_state state,
					     int fd)
{
	struct scm_connection *const scm = calloc(1, sizeof(*scm));

	if (scm) {
		scm->device = device;
		scm->state = state;
		scm->watch.fd = fd;
	}
	return scm;
}

void scm_close_socket(struct scm_connection *scm)
{
	if (scm->watch.fd < 0)
		return;
	dapl_reactor_unwatch(&scm->device->reactor, &scm->watch);
	dapl_socket_close(scm->watch.fd);
	scm->watch.fd = -1;
}

void scm_connection_destroy(struct scm_connection *scm)
{
	dapl_reactor_stop_timer(&scm->device->reactor, &scm->timer);
	scm_close_socket(scm);
	free(scm);
}

int scm_await(struct scm_connection *scm, enum scm_state state,
	      void (*ready)(struct dapl_watch *watch))
{
	scm->state = state;
	scm->watch.ready = ready;
	scm->received = 0;
	return dapl_reactor_watch(&scm->device->reactor, &scm->watch, EPOLLIN);
}

enum scm_input scm_receive(struct scm_connection *scm, size_t size, size_t limit)
{
	if (scm->received >= size)
		return SCM_COMPLETE;

	const ssize_t count =
		recv(scm->watch.fd, (char *)&scm->inbox + scm->received, limit - scm->received, 0);

	if (count < 0 && errno == EAGAIN)
		return SCM_INCOMPLETE;
	if (count <= 0)
		return count < 0 && errno == ECONNRESET ? SCM_RESET : SCM_CLOSED;
	scm->received += (size_t)count;
	return scm->received >= size ? SCM_COMPLETE : SCM_INCOMPLETE;
}

size_t scm_header_size(const struct scm_connection *scm)
{
	const struct verbs_header *const header = &scm->inbox.header;
	const uint16_t version = be16toh(header->version);

	if (version < VERBS_OLDEST_VERSION ||
	    be16toh(header->private_data_size) > VERBS_PRIVATE_DATA)
		return 0;
	return sizeof(*header) +
	       (version < VERBS_VERSION_WITH_WIDE_PORTS ? SCM_OLD_HEADER_EXCESS : 0);
}

/* A handshake is far smaller than any socket buffer, so a short write is a failure. */
bool scm_send(const struct scm_connection *scm, const void *bytes, size_t size)
{
	return send(scm->watch.fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* In one piece: DAPL 2.1.10 takes a short read for a failure. */
bool scm_send_message(const struct scm_connection *scm, const struct verbs_header *header,
		      size_t header_size, struct dapl_private_data data)
{
	struct scm_message message = { .header = *header };

	if (data.size)
		memcpy(message.rest + (header_size - sizeof(*header)), data.bytes, data.size);
	return scm_send(scm, &message, header_size + data.size);
}

/* The socket's address is on a route that works, so RoCE v2 can follow the same one. */
void scm_propose(struct scm_connection *scm)
{
	socklen_t size = sizeof(scm->own_address);

	getsockname(scm->watch.fd, &scm->own_address.any, &size);
	scm->terms = verbs_propose(scm->device->nic, &scm->own_address);
}

struct verbs_header scm_header(const struct scm_connection *scm, enum verbs_message_type type,
			       uint32_t private_data_size)
{
	struct verbs_header header =
		verbs_header_for(scm->connection.ep, type, &scm->terms, private_data_size);

	memcpy(&header.destination, &scm->own_address, sizeof(header.destination));
	return header;
}

void scm_end(struct scm_connection *scm, DAT_EVENT_NUMBER event)
{
	dapl_reactor_unwatch(&scm->device->reactor, &scm->watch);
	if (scm->state != SCM_CONNECTED)
		scm->state = SCM_ENDED;
	dapl_connection_ended(&scm->connection, event);
}

/* As with DAPL 2.1.10, a peer that was killed looks like one that disconnected. */
static void peer_left(struct dapl_watch *watch)
{
	struct scm_connection *const scm = container_of(watch, struct scm_connection, watch);
	uint8_t farewell[4];
	const bool failed = recv(watch->fd, farewell, sizeof(farewell), 0) < 0;

	if (failed && errno == EAGAIN)
		return;
	if (!failed || errno == ECONNRESET) {
		scm_end(scm, DAT_CONNECTION_EVENT_DISCONNECTED);
		return;
	}
	dapl_report(errno, "lost %s", dapl_address_text(&scm->connection.peer).text);
	scm_end(scm, DAT_CONNECTION_EVENT_BROKEN);
}

void scm_establish(struct scm_connection *scm, struct dapl_private_data data)
{
	/* The socket is watched for input already, so this cannot fail. */
	scm_await(scm, SCM_CONNECTED, peer_left);
	dapl_connection_established(&scm->connection, data);
}

void dapl_cm_release(struct dapl_connection *connection)
{
	static const uint8_t farewell[] = { 0x00, 0x00, 0xde, 0xad };
	struct scm_connection *const scm = scm_connection_of(connection);

	/* The end of the stream travels with the farewell. */
	if (scm->state == SCM_CONNECTED && !connection->resolution)
		send(scm->watch.fd, farewell, sizeof(farewell), MSG_NOSIGNAL | MSG_MORE);
	else if (scm->state == SCM_AWAITING_CONSUMER)
		scm_send_reject(scm, VERBS_REJECT_BY_PROVIDER, DAPL_NO_DATA);
	scm_connection_destroy(scm);
}
