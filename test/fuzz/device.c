/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns the real reactor from the fuzzer's thread, and stands in for dapl/socket.c. */
#include "device.h"

#include <unistd.h>

#include "dapl/log.h"

enum {
	MAX_TURNS = 16
};

struct dapl_device device;
int peer_fd = -1;
struct dapl_acceptor *open_acceptor;

static unsigned int open_sockets;

void device_start(void)
{
	CHECK(!dapl_settings_read(&device.settings) && !dapl_reactor_start(&device.reactor));
	device.address.in = (struct sockaddr_in){ .sin_family = AF_INET,
						  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	/* Every message is formatted, and none is shown. */
	dapl_log_configure(UINT32_MAX, 0);
	/* Never released, which keeps the reactor's own thread out. */
	dapl_reactor_lock(&device.reactor);
}

void device_turn(void)
{
	struct epoll_event event;

	for (int i = 0; i < MAX_TURNS && epoll_wait(device.reactor.epoll, &event, 1, 0) == 1; i++) {
		struct dapl_watch *const watch = event.data.ptr;

		watch->ready(watch);
	}
}

bool device_expire_timer(void)
{
	struct dapl_timer *const timer = device.reactor.timers.earliest;

	if (!timer)
		return false;
	dapl_reactor_stop_timer(&device.reactor, timer);
	timer->expired(timer);
	return true;
}

static void close_peer(void)
{
	if (peer_fd >= 0)
		close(peer_fd);
	peer_fd = -1;
}

void device_check_idle(void)
{
	close_peer();
	CHECK(!open_sockets && !open_acceptor);
	CHECK(!device.reactor.timers.earliest && TAILQ_EMPTY(&device.reactor.tasks));
}

void peer_send(struct input bytes)
{
	send(peer_fd, bytes.bytes, bytes.size, MSG_NOSIGNAL);
}

int dapl_socket_open(DAPL_UNUSED int family)
{
	int ends[2];

	CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
	close_peer();
	peer_fd = ends[1];
	open_sockets++;
	return ends[0];
}

void dapl_socket_tune_tcp(DAPL_UNUSED int fd, DAPL_UNUSED const struct dapl_settings *settings)
{
}

void dapl_socket_defer_acks(DAPL_UNUSED int fd)
{
}

void dapl_socket_close(int fd)
{
	CHECK(open_sockets-- && close(fd) == 0);
}

int dapl_close_after_fork(int fd)
{
	return fd;
}

void dapl_keep_after_fork(DAPL_UNUSED int fd)
{
}

int dapl_acceptor_open(struct dapl_acceptor *acceptor, DAPL_UNUSED const struct sockaddr *address,
		       DAPL_UNUSED socklen_t size)
{
	open_acceptor = acceptor;
	return 0;
}

void dapl_acceptor_close(DAPL_UNUSED struct dapl_acceptor *acceptor)
{
	open_acceptor = NULL;
}

int __wrap_bind(DAPL_UNUSED int fd, DAPL_UNUSED const void *address, DAPL_UNUSED socklen_t size)
{
	return 0;
}

int __wrap_connect(DAPL_UNUSED int fd, DAPL_UNUSED const void *address, DAPL_UNUSED socklen_t size)
{
	return 0;
}
