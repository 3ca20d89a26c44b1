/* SPDX-License-Identifier: BSD-2-Clause */
/* What both sides of a handshake do. */
#include <stdio.h>
#include <unistd.h>

#include "soft/cm/cm.h"
#include "soft/shm/shm.h"

union descriptor_message {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

socklen_t soft_local_name(const union dapl_address *address, struct sockaddr_un *name)
{
	*name = (struct sockaddr_un){ .sun_family = AF_UNIX };

	const int length =
		snprintf(name->sun_path + 1, sizeof(name->sun_path) - 1, "dapl-soft-%d/%u/%s",
			 SHM_FORMAT, geteuid(), dapl_address_text(address).text);

	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

struct soft_connection *soft_connection_create(struct dapl_device *device, int fd)
{
	struct soft_connection *const soft = calloc(1, sizeof(*soft));

	if (soft) {
		soft->device = device;
		soft->watch.fd = fd;
		soft->memfd = -1;
	}
	return soft;
}

static void leave_reactor(struct soft_connection *soft)
{
	dapl_reactor_stop_timer(&soft->device->reactor, &soft->timer);
	dapl_reactor_unwatch(&soft->device->reactor, &soft->watch);
	if (soft->awaits_ready)
		LIST_REMOVE(soft, link_in_unconfirmed);
	soft->awaits_ready = false;
	if (soft->memfd >= 0)
		close(soft->memfd);
	soft->memfd = -1;
}

void soft_connection_destroy(struct soft_connection *soft)
{
	leave_reactor(soft);
	if (soft->link)
		soft->link->ops->destroy(soft->link);
	else if (soft->watch.fd >= 0)
		dapl_socket_close(soft->watch.fd);
	free(soft);
}

int soft_await(struct soft_connection *soft, uint32_t events,
	       void (*ready)(struct dapl_watch *watch))
{
	soft->watch.ready = ready;
	return dapl_reactor_watch(&soft->device->reactor, &soft->watch, events);
}

static void keep_descriptor(struct soft_connection *soft, const struct msghdr *received)
{
	const struct cmsghdr *const header = CMSG_FIRSTHDR(received);

	if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
		return;
	for (size_t at = CMSG_LEN(0); at + sizeof(int) <= header->cmsg_len; at += sizeof(int)) {
		if (soft->memfd >= 0)
			close(soft->memfd);
		memcpy(&soft->memfd, (const char *)header + at, sizeof(int));
	}
}

static enum soft_input read_until(struct soft_connection *soft, size_t size)
{
	union descriptor_message control;
	struct iovec vector = { (char *)&soft->message + soft->size, size - soft->size };
	struct msghdr received = { .msg_iov = &vector,
				   .msg_iovlen = 1,
				   .msg_control = &control,
				   .msg_controllen = sizeof(control) };

	if (soft->size >= size)
		return SOFT_COMPLETE;

	const ssize_t count = recvmsg(soft->watch.fd, &received, MSG_CMSG_CLOEXEC);

	if (count <= 0)
		return count < 0 && errno == EAGAIN ? SOFT_INCOMPLETE : SOFT_CLOSED;
	keep_descriptor(soft, &received);
	soft->size += (size_t)count;
	return soft->size == size ? SOFT_COMPLETE : SOFT_INCOMPLETE;
}

enum soft_input soft_read_message(struct soft_connection *soft, bool is_reply,
				  struct mpa_offer *offer)
{
	enum soft_input input = read_until(soft, sizeof(soft->message.header));

	if (input != SOFT_COMPLETE)
		return input;

	const size_t size = mpa_size(&soft->message.header, is_reply);

	input = size ? read_until(soft, size) : SOFT_NOT_MPA;
	return input != SOFT_COMPLETE || mpa_parse(&soft->message, offer) ? input : SOFT_NOT_MPA;
}

/* A handshake is far smaller than any socket buffer, so a short write is a failure. */
bool soft_send_message(const struct soft_connection *soft, struct mpa_message *message, size_t size,
		       int memfd)
{
	union descriptor_message control = { .space = {} };
	struct iovec vector = { message, size };
	const struct msghdr sent = { .msg_iov = &vector,
				     .msg_iovlen = 1,
				     .msg_control = memfd >= 0 ? &control : NULL,
				     .msg_controllen = memfd >= 0 ? sizeof(control) : 0 };

	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	control.header.cmsg_len = CMSG_LEN(sizeof(memfd));
	memcpy(CMSG_DATA(&control.header), &memfd, sizeof(memfd));
	return sendmsg(soft->watch.fd, &sent, MSG_NOSIGNAL) == (ssize_t)size;
}

void soft_establish(struct soft_connection *soft, struct dapl_private_data data)
{
	struct dapl_qp *const qp = soft->connection.ep->qp;

	leave_reactor(soft);
	soft->connection.link_name = soft->link->name;
	soft_qp_attach(qp, soft->link, &soft->connection);
	/* First, so that a consumer that is handed a message may answer it. */
	dapl_connection_established(&soft->connection, data);
	soft_qp_start(qp);
}

void soft_give_up(struct soft_connection *soft, DAT_EVENT_NUMBER event)
{
	soft->owes_answer = false;
	dapl_connection_ended(&soft->connection, event);
}

void dapl_cm_release(struct dapl_connection *connection)
{
	struct soft_connection *const soft = soft_connection_of(connection);

	/* Without the header, so that the requester knows that no consumer refused it. */
	if (soft->owes_answer)
		soft_send_reject(soft, DAPL_NO_DATA);
	soft_connection_destroy(soft);
}
