/* SPDX-License-Identifier: BSD-2-Clause */
/* Listening for requests, and answering them. */
#include <unistd.h>

#include "dapl/log.h"
#include "soft/cm/cm.h"
#include "soft/shm/shm.h"

/*
 * MPA has the responder wait for the initiator's first frame. An initiator without RFC 6581 may
 * itself be waiting for ours, so it is given only this long to get ready.
 */
enum {
	READY_GRACE_MS = 500
};

struct dapl_listener {
	struct dapl_acceptor local, tcp; /* one that is not open has no reactor */
	struct dapl_device *device;
	struct dapl_sp *sp;
	DAT_CONN_QUAL qualifier;
	struct dapl_callers callers;
};

/* Nothing may arrive before the answer, so anything does mean that the requester gave up. */
static void requester_left(struct dapl_watch *watch)
{
	soft_give_up(container_of(watch, struct soft_connection, watch),
		     DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
}

/* Null if the request can be put to the consumer. */
static const char *objection_to(struct soft_connection *soft)
{
	if (soft->request.flags & MPA_MARKERS)
		return "it needs MPA markers";
	if (soft->request.data.size > DAPL_MAX_PRIVATE_DATA)
		return "it has too much private data";
	if (!soft->is_local)
		return NULL;
	if (shm_link_join(soft->watch.fd, soft->memfd, &soft->link))
		return "its shared memory cannot be used";
	close(soft->memfd);
	soft->memfd = -1;
	return NULL;
}

static void read_request(struct dapl_watch *watch)
{
	struct soft_connection *const soft = container_of(watch, struct soft_connection, watch);
	const enum soft_input input = soft_read_message(soft, false, &soft->request);

	if (input == SOFT_INCOMPLETE)
		return;
	if (input != SOFT_COMPLETE) {
		dapl_caller_drop(&soft->caller,
				 input == SOFT_CLOSED ? "it hung up" : "it does not speak MPA");
		return;
	}
	soft->owes_answer = true;

	const char *const objection = objection_to(soft);

	if (objection) {
		dapl_caller_drop(&soft->caller, objection);
		return;
	}
	dapl_caller_remove(&soft->caller);
	soft->watch.ready = requester_left;
	dapl_connection_requested(&soft->connection, soft->listener->sp, soft->request.data);
}

static void greet(struct dapl_listener *listener, int fd, const union dapl_address *peer,
		  bool is_local)
{
	struct dapl_device *const device = listener->device;
	struct soft_connection *const soft = soft_connection_create(device, fd);

	if (!soft) {
		dapl_socket_close(fd);
		return;
	}
	soft->is_local = is_local;
	soft->connection.peer = *peer;
	soft->connection.local_qualifier = listener->qualifier;
	soft->listener = listener;
	dapl_caller_add(&listener->callers, &soft->caller, &soft->connection);
	if (is_local && shm_peer_process(fd) < 0)
		dapl_caller_drop(&soft->caller, "it is another user's");
	else if (soft_await(soft, EPOLLIN, read_request))
		dapl_caller_drop(&soft->caller, "its socket cannot be watched");
}

static void greet_neighbour(struct dapl_acceptor *acceptor, int fd,
			    DAPL_UNUSED const union dapl_address *peer)
{
	struct dapl_listener *const listener = container_of(acceptor, struct dapl_listener, local);

	greet(listener, fd, &listener->device->address, true);
}

static void greet_over_tcp(struct dapl_acceptor *acceptor, int fd, const union dapl_address *peer)
{
	greet(container_of(acceptor, struct dapl_listener, tcp), fd, peer, false);
}

static int open_acceptor(struct dapl_listener *listener, struct dapl_acceptor *acceptor,
			 const void *address, socklen_t size)
{
	acceptor->callers = &listener->callers;
	acceptor->reactor = &listener->device->reactor;

	const int error = dapl_acceptor_open(acceptor, address, size);

	if (error)
		acceptor->reactor = NULL;
	return error;
}

DAT_RETURN dapl_cm_listen(struct dapl_device *device, struct dapl_sp *sp, DAT_CONN_QUAL qualifier,
			  struct dapl_listener **opened)
{
	const union dapl_address address =
		dapl_address_with_port(&device->address, dapl_rdma_cm_port(qualifier));
	const enum dapl_soft_link choice = device->settings.soft_link;
	struct sockaddr_un name;
	int error = 0;

	if (!qualifier)
		return dapl_fail(DAPL_BAD_ARGUMENT(2), "qualifier 0 would mean any port");

	struct dapl_listener *const listener = malloc(sizeof(*listener));

	if (!listener)
		return DAPL_NO_MEMORY;
	*listener = (struct dapl_listener){ .local.accepted = greet_neighbour,
					    .tcp.accepted = greet_over_tcp,
					    .callers.device = device,
					    .device = device,
					    .sp = sp,
					    .qualifier = qualifier };
	if (choice != DAPL_LINK_TCP)
		error = open_acceptor(listener, &listener->local, &name,
				      soft_local_name(&address, &name));
	if (!error && choice != DAPL_LINK_SHM)
		error = open_acceptor(listener, &listener->tcp, &address,
				      dapl_address_size(&address));
	if (error) {
		dapl_cm_unlisten(listener);
		return dapl_listen_failed(error, &address);
	}
	*opened = listener;
	return DAT_SUCCESS;
}

void dapl_cm_unlisten(struct dapl_listener *listener)
{
	if (listener->local.reactor)
		dapl_acceptor_close(&listener->local);
	if (listener->tcp.reactor)
		dapl_acceptor_close(&listener->tcp);
	dapl_callers_drop_all(&listener->callers);
	free(listener);
}

static void stop_awaiting_ready(struct dapl_timer *timer)
{
	soft_establish(container_of(timer, struct soft_connection, timer), DAPL_NO_DATA);
}

/* Whatever comes first will do, and is left for the link to read. */
static void see_ready(struct dapl_watch *watch)
{
	struct soft_connection *const soft = container_of(watch, struct soft_connection, watch);
	char first;
	const ssize_t count = recv(watch->fd, &first, sizeof(first), MSG_PEEK);

	if (count > 0)
		soft_establish(soft, DAPL_NO_DATA);
	else if (!count || errno != EAGAIN)
		soft_give_up(soft, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
}

/*
 * Links are watched apart from handshakes, so a peer's disconnect could overtake its confirmation
 * of another connection. Consumers such as dtestcm count on the order in which it sent them.
 */
void soft_connection_ended(struct dapl_connection *connection, DAT_EVENT_NUMBER event)
{
	const struct dapl_nic *const nic = soft_connection_of(connection)->device->nic;

	for (struct soft_connection *soft = LIST_FIRST(&nic->unconfirmed), *next; soft;
	     soft = next) {
		next = LIST_NEXT(soft, link_in_unconfirmed);
		see_ready(&soft->watch);
	}
	dapl_connection_ended(connection, event);
}

bool dapl_cm_accept(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct soft_connection *const soft = soft_connection_of(connection);
	struct mpa_message reply;

	if (soft->is_local)
		shm_link_probe(soft->link);
	else if (iwarp_link_create(soft->watch.fd, &soft->request.terms, &soft->link))
		return false;
	soft->owes_answer = false;
	soft->awaits_ready = true;
	LIST_INSERT_HEAD(&soft->device->nic->unconfirmed, soft, link_in_unconfirmed);
	soft->watch.ready = see_ready;
	soft->timer.expired = stop_awaiting_ready;
	if (!soft->request.peer_to_peer)
		dapl_reactor_start_timer(&soft->device->reactor, &soft->timer,
					 dapl_now() + READY_GRACE_MS * DAPL_MILLISECOND);
	return soft_send_message(soft, &reply, mpa_reply(&reply, &soft->request, false, data), -1);
}

void soft_send_reject(struct soft_connection *soft, struct dapl_private_data data)
{
	struct mpa_message reply;

	soft_send_message(soft, &reply, mpa_reply(&reply, &soft->request, true, data), -1);
}

void dapl_cm_reject(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct soft_connection *const soft = soft_connection_of(connection);
	char marked[MPA_CONSUMER_DATA] = DAPL_REJECT_HEADER;

	if (data.size)
		memcpy(marked + DAPL_REJECT_HEADER_SIZE, data.bytes, data.size);
	soft_send_reject(soft,
			 (struct dapl_private_data){ marked, DAPL_REJECT_HEADER_SIZE + data.size });
	soft_connection_destroy(soft);
}
