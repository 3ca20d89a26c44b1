/* SPDX-License-Identifier: BSD-2-Clause */
/* The control connection, on which a client asks for a test and learns where it runs. */
#ifndef DAPLTEST_CONTROL_H
#define DAPLTEST_CONTROL_H

#include "dapltest/listener.h"

struct control {
	struct session session;
	struct link link;
	struct buffer messages;
	bool answered; /* at the client: the server has accepted the command */
};

/* Where a client finds its server. */
struct destination {
	const struct adapter *adapter;
	const char *name;
	struct sockaddr_storage address;
	uint64_t timeout_ns;
};

/*
 * The client's side. A test gets its resources before its request, because an old server waits for
 * ever for a client that gives up after that. control_end() prints any failure.
 */
bool control_begin(struct control *control, const struct destination *server);
bool control_request(struct control *control, const struct command *command);
bool control_end(struct control *control);

/* The server's side. control_answer() starts the test; control_close() gives the verdict. */
bool control_accept(struct control *control, DAT_CR_HANDLE request, struct command *command);
bool control_answer(struct control *control);
void control_close(struct control *control);

#endif
