/* SPDX-License-Identifier: BSD-2-Clause */
/* The server, which gives each client a thread of its own. */
#ifndef DAPLTEST_SERVER_H
#define DAPLTEST_SERVER_H

#include "dapltest/listener.h"
#include "dapltest/options.h"

#define ANY_PORT 0
#define MAX_CLIENTS 64

struct server {
	struct adapter adapter;
	DAT_EVD_HANDLE evd;
	DAT_PSP_HANDLE psp;
	struct port_range ports;
	uint64_t timeout_ns;

	struct client *clients[MAX_CLIENTS];
	atomic_bool quitting;
	unsigned int served;
	unsigned int failed;
};

/* @server starts zeroed, but for its timeout. */
bool server_open(struct server *server, const char *adapter_name, uint32_t port,
		 char reason[REASON_SIZE]);
/* Serves until a client or a signal says to stop, and closes. False if any client's test failed. */
bool server_run(struct server *server);

bool server_main(const struct options *options);

#endif
