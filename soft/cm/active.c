/* SPDX-License-Identifier: BSD-2-Clause */
/* The side of a connection that asks for it. */
#include <unistd.h>

#include "dapl/log.h"
#include "soft/cm/cm.h"
#include "soft/shm/shm.h"

enum {
	FULL_BACKLOG_PAUSE_MS = 10
};

static void pause_dialling(struct soft_connection *soft, uint64_t pause)
{
	dapl_reactor_start_timer(&soft->device->reactor, &soft->timer, dapl_now() + pause);
}

static void close_socket(struct soft_connection *soft)
{
	dapl_reactor_unwatch(&soft->device->reactor, &soft->watch);
	if (soft->watch.fd >= 0)
		dapl_socket_close(soft->watch.fd);
	soft->watch.fd = -1;
}

static void fail(struct soft_connection *soft, int error)
{
	const bool refused = error == ECONNREFUSED || error == ECONNRESET || error == EPIPE;

	if (error == ECONNREFUSED && ++soft->refusals < DAPL_CONNECT_TRIES) {
		close_socket(soft);
		pause_dialling(soft, dapl_connect_pause(soft->refusals));
		return;
	}
	errno = error;
	dapl_log(refused ? DAPL_LOG_CM : DAPL_LOG_ERROR, "cannot connect to %s: %m",
		 dapl_address_text(&soft->listener_address).text);
	soft_give_up(soft, refused || error == EPROTO ? DAT_CONNECTION_EVENT_NON_PEER_REJECTED
						      : DAT_CONNECTION_EVENT_UNREACHABLE);
}

static void take_reject(struct soft_connection *soft, struct dapl_private_data data)
{
	if (data.size < DAPL_REJECT_HEADER_SIZE)
		soft_give_up(soft, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	else
		dapl_connection_rejected(
			&soft->connection,
			(struct dapl_private_data){ (const uint8_t *)data.bytes +
							    DAPL_REJECT_HEADER_SIZE,
						    data.size - DAPL_REJECT_HEADER_SIZE });
}

/* Returns 0 or an errno value. */
static int confirm_reply(struct soft_connection *soft, const struct mpa_offer *reply)
{
	if (reply->flags & MPA_MARKERS)
		return EPROTO;
	if (soft->is_local) {
		shm_link_probe(soft->link);
		return send(soft->watch.fd, "", 1, MSG_NOSIGNAL) == 1 ? 0 : ECONNRESET;
	}
	return iwarp_link_create(soft->watch.fd, &reply->terms, &soft->link)
		       ?: iwarp_send_ready(soft->link) ? 0
						       : ECONNRESET;
}

static void read_reply(struct dapl_watch *watch)
{
	struct soft_connection *const soft = container_of(watch, struct soft_connection, watch);
	struct mpa_offer reply;
	const enum soft_input input = soft_read_message(soft, true, &reply);

	if (input == SOFT_INCOMPLETE)
		return;
	if (input != SOFT_COMPLETE) {
		fail(soft, input == SOFT_CLOSED ? ECONNRESET : EPROTO);
		return;
	}
	if (reply.flags & MPA_REJECT) {
		take_reject(soft, reply.data);
		return;
	}

	const int error = confirm_reply(soft, &reply);

	if (error)
		fail(soft, error);
	else
		soft_establish(soft, reply.data);
}

static void send_request(struct dapl_watch *watch)
{
	struct soft_connection *const soft = container_of(watch, struct soft_connection, watch);
	int memfd = -1;
	int error = soft->is_local ? shm_link_create(watch->fd, &memfd, &soft->link) : 0;

	/* Sending on a socket that failed to connect gives the reason. */
	if (!error)
		error = soft_send_message(soft, &soft->message, soft->size, memfd)
				? soft_await(soft, EPOLLIN, read_reply)
				: errno;
	if (memfd >= 0)
		close(memfd);
	if (error)
		fail(soft, error);
	else
		soft->size = 0;
}

static int dial_locally(struct soft_connection *soft)
{
	struct sockaddr_un name;
	const socklen_t size = soft_local_name(&soft->listener_address, &name);
	const int fd = dapl_socket_open(AF_UNIX);

	if (fd < 0)
		return errno;

	/* Anyone can take an abstract name. */
	const int error = connect(fd, &name, size)   ? errno
			  : shm_peer_process(fd) < 0 ? ECONNREFUSED
						     : 0;

	if (error) {
		dapl_socket_close(fd);
		return error;
	}
	close_socket(soft);
	soft->is_local = true;
	soft->watch.fd = fd;
	return 0;
}

static int dial_over_tcp(struct soft_connection *soft)
{
	const union dapl_address *const address = &soft->listener_address;
	const union dapl_address *const source = &soft->device->address;
	const int fd = soft->watch.fd = dapl_socket_open(address->any.sa_family);
	const int on = 1;

	if (fd < 0)
		return errno;
	dapl_socket_tune_tcp(fd, &soft->device->settings);
	/* From the adapter's address, which also keeps a loopback adapter on this host. */
	setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof(on));
	if (bind(fd, &source->any, dapl_address_size(source)))
		return errno;
	if (connect(fd, &address->any, dapl_address_size(address)) == 0 || errno == EINPROGRESS)
		return 0;
	return errno == EINVAL ? ENETUNREACH : errno;
}

static void dial(struct dapl_timer *timer)
{
	struct soft_connection *const soft = container_of(timer, struct soft_connection, timer);
	const enum dapl_soft_link choice = soft->device->settings.soft_link;
	int error = choice == DAPL_LINK_TCP ? ECONNREFUSED : dial_locally(soft);

	if (error == EAGAIN) {
		pause_dialling(soft, FULL_BACKLOG_PAUSE_MS * DAPL_MILLISECOND);
		return;
	}
	if (error && choice != DAPL_LINK_SHM) {
		error = dial_over_tcp(soft);
		/* A listener on this host may have opened between the two. */
		if (!error && choice == DAPL_LINK_AUTO)
			dial_locally(soft);
	}
	error = error ?: soft_await(soft, EPOLLOUT, send_request);
	if (error)
		fail(soft, error);
}

DAT_RETURN dapl_cm_connect(struct dapl_ep *ep, const union dapl_address *peer,
			   DAT_CONN_QUAL qualifier, struct dapl_private_data data,
			   struct dapl_connection **connection)
{
	struct dapl_device *const device = dapl_device_of(&ep->object);
	struct soft_connection *const soft = soft_connection_create(device, -1);

	if (!soft)
		return DAPL_NO_MEMORY;
	soft->connection.peer = *peer;
	soft->connection.remote_qualifier = qualifier;
	soft->listener_address = dapl_address_with_port(peer, dapl_rdma_cm_port(qualifier));
	soft->size = mpa_request(&soft->message, data);
	/* On the reactor, because a refusal comes at once and must still be an event. */
	soft->timer.expired = dial;
	dapl_reactor_start_timer(&device->reactor, &soft->timer, 0);
	*connection = &soft->connection;
	return DAT_SUCCESS;
}
