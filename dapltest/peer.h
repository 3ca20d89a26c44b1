/* SPDX-License-Identifier: BSD-2-Clause */
/* A server in a child process, for a sweep that needs no second terminal. */
#ifndef DAPLTEST_PEER_H
#define DAPLTEST_PEER_H

#include <sys/socket.h>
#include <sys/types.h>

#include "dapltest/options.h"

struct peer {
	pid_t pid;
	struct peer_location {
		char adapter[MAX_NAME + 1];
		struct sockaddr_storage address;
		uint32_t port;
	} where;
};

/* Must come before this process opens an adapter. peer_stop() follows even a failure. */
bool peer_start(struct peer *peer, const struct options *options);
void peer_stop(const struct peer *peer);

#endif
