/* SPDX-License-Identifier: BSD-2-Clause */
/* Stream sockets on the reactor, for the managers that meet their peers on one. */
#ifndef DAPL_SOCKET_H
#define DAPL_SOCKET_H

#include "dapl/callers.h"

/* A listening socket that rides out a shortage of descriptors without spinning. */
struct dapl_acceptor {
	/* Takes over fd, which is non-blocking. Must not close the acceptor. */
	void (*accepted)(struct dapl_acceptor *acceptor, int fd, const union dapl_address *peer);
	struct dapl_callers *callers; /* the slow ones are dropped when descriptors are short */
	struct dapl_reactor *reactor; /* a device's */
	struct dapl_watch watch;
	struct dapl_timer pause;
	bool starved;
};

/* Programs hand out their address before they listen, so a refusal is retried for 0.6 s. */
enum {
	DAPL_CONNECT_TRIES = 7
};

static inline uint64_t dapl_connect_pause(uint32_t tries_made)
{
	return (5 * DAPL_MILLISECOND) << MIN(tries_made, (uint32_t)DAPL_CONNECT_TRIES);
}

/* A forked child closes the descriptor, until the second call. Sockets from here need neither. */
int dapl_close_after_fork(int fd);
void dapl_keep_after_fork(int fd);

/* Non-blocking and close-on-exec. Returns -1 and sets errno on failure. */
int dapl_socket_open(int family);

/* No Nagle delay, and keepalives so that a dead host is noticed. */
void dapl_socket_tune_tcp(int fd, const struct dapl_settings *settings);

/* Acknowledgements travel with the answers. A listener passes this on to what it accepts. */
void dapl_socket_defer_acks(int fd);

/* The only way to close a socket that came from here. */
void dapl_socket_close(int fd);

/* The caller has set accepted, callers and reactor. Returns 0 or an errno value. */
int dapl_acceptor_open(struct dapl_acceptor *acceptor, const struct sockaddr *address,
		       socklen_t size);
void dapl_acceptor_close(struct dapl_acceptor *acceptor);

#endif
