/* SPDX-License-Identifier: BSD-2-Clause */
/* Socket options, and the accept loop. */
#include "dapl/socket.h"

#include <netinet/tcp.h>
#include <unistd.h>

#include "dapl/device.h"
#include "dapl/log.h"

enum {
	KEEPALIVE_PROBES = 6,
	PAUSE_MS = 100
};

/*
 * A forked child closes our sockets. Otherwise it would keep a listener's name taken, and hide
 * its parent's death from the peers. The size is Linux's default limit on descriptors.
 */
enum {
	MAX_TRACKED = 1 << 20,
	WORD_BITS = 32
};
static _Atomic uint32_t open_sockets[MAX_TRACKED / WORD_BITS];
static atomic_uint words_in_use;

static void close_sockets_in_child(void)
{
	for (unsigned int word = 0; word < words_in_use; word++)
		for (uint32_t bits = atomic_exchange(&open_sockets[word], 0); bits;
		     bits &= bits - 1)
			close((int)word * WORD_BITS + __builtin_ctz(bits));
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
	pthread_atfork(NULL, NULL, close_sockets_in_child);
}

int dapl_close_after_fork(int fd)
{
	const unsigned int word = (unsigned int)fd / WORD_BITS;
	unsigned int words = words_in_use;

	if (word >= ARRAY_SIZE(open_sockets))
		return fd;
	while (words <= word && !atomic_compare_exchange_weak(&words_in_use, &words, word + 1))
		;
	open_sockets[word] |= UINT32_C(1) << fd % WORD_BITS;
	return fd;
}

void dapl_keep_after_fork(int fd)
{
	if (fd < MAX_TRACKED)
		open_sockets[fd / WORD_BITS] &= ~(UINT32_C(1) << fd % WORD_BITS);
}

static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

int dapl_socket_open(int family)
{
	return dapl_close_after_fork(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void dapl_socket_tune_tcp(int fd, const struct dapl_settings *settings)
{
	const int timeout = (int)settings->peer_timeout_s, idle = timeout / 2;
	const int interval = MAX(idle / KEEPALIVE_PROBES, 1);

	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, idle);
	set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, interval);
	set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, howmany(timeout - idle, interval));
	/* No keepalive is sent while data is unacknowledged. */
	set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, timeout * 1000);
	set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	/* Lets a listener take this port while the closed connection lingers in TIME_WAIT. */
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
}

void dapl_socket_defer_acks(int fd)
{
	set_option(fd, IPPROTO_TCP, TCP_QUICKACK, 0);
}

void dapl_socket_close(int fd)
{
	dapl_keep_after_fork(fd);
	shutdown(fd, SHUT_RDWR);
	close(fd);
}

static void pause_accepting(struct dapl_acceptor *acceptor)
{
	dapl_reactor_unwatch(acceptor->reactor, &acceptor->watch);
	dapl_reactor_start_timer(acceptor->reactor, &acceptor->pause,
				 dapl_now() + PAUSE_MS * DAPL_MILLISECOND);
}

static void resume_accepting(struct dapl_timer *timer)
{
	struct dapl_acceptor *const acceptor = container_of(timer, struct dapl_acceptor, pause);

	if (dapl_reactor_watch(acceptor->reactor, &acceptor->watch, EPOLLIN))
		pause_accepting(acceptor);
}

static void accept_some(struct dapl_watch *watch)
{
	struct dapl_acceptor *const acceptor = container_of(watch, struct dapl_acceptor, watch);

	for (int i = 0; i < DAPL_REACTOR_BATCH; i++) {
		union dapl_address peer = {};
		socklen_t size = sizeof(peer);
		const int fd = dapl_close_after_fork(
			accept4(watch->fd, &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));

		if (fd >= 0) {
			acceptor->starved = false;
			acceptor->accepted(acceptor, fd, &peer);
		} else if (errno == EAGAIN) {
			return;
		} else if (errno != ECONNABORTED) {
			if (!acceptor->starved)
				dapl_log(DAPL_LOG_WARNING, "connection requests must wait: %m");
			acceptor->starved = true;
			dapl_callers_drop_slow(acceptor->callers);
			pause_accepting(acceptor);
			return;
		}
	}
}

int dapl_acceptor_open(struct dapl_acceptor *acceptor, const struct sockaddr *address,
		       socklen_t size)
{
	const int fd = dapl_socket_open(address->sa_family);
	int error;

	if (fd < 0)
		return errno;
	/* Accepted sockets inherit the options. */
	if (address->sa_family != AF_UNIX)
		dapl_socket_tune_tcp(
			fd,
			&container_of(acceptor->reactor, struct dapl_device, reactor)->settings);
	acceptor->watch = (struct dapl_watch){ .fd = fd, .ready = accept_some };
	acceptor->pause = (struct dapl_timer){ .expired = resume_accepting };

	/* The kernel lowers the backlog to net.core.somaxconn. */
	if (bind(fd, address, size) || listen(fd, INT32_MAX))
		error = errno;
	else
		error = dapl_reactor_watch(acceptor->reactor, &acceptor->watch, EPOLLIN);
	if (error)
		dapl_socket_close(fd);
	return error;
}

void dapl_acceptor_close(struct dapl_acceptor *acceptor)
{
	dapl_reactor_stop_timer(acceptor->reactor, &acceptor->pause);
	dapl_reactor_unwatch(acceptor->reactor, &acceptor->watch);
	dapl_socket_close(acceptor->watch.fd);
}
