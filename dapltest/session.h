/* SPDX-License-Identifier: BSD-2-Clause */
/* One test between a client and a server, as either end sees it: its peer, zone and outcome. */
#ifndef DAPLTEST_SESSION_H
#define DAPLTEST_SESSION_H

#include <stdatomic.h>

#include "common/macros.h"
#include "dapltest/adapter.h"
#include "dapltest/wire.h"

struct session {
	const struct adapter *adapter;
	DAT_PZ_HANDLE pz;
	uint64_t timeout_ns;
	bool is_server;

	char peer_name[MAX_NAME + 1];
	struct dialect peer;
	struct sockaddr_storage server_address; /* known to the client only */
	uint32_t first_port;

	/*
	 * The first thread to fail sets the flag, which stops the others, and writes the rest.
	 * That is read once all have been joined.
	 */
	atomic_bool failed;
	atomic_bool peer_lost; /* so the cause may lie at the other end */
	char failure[REASON_SIZE];
};

/*
 * In dapltest, a function that takes a session or a link returns false after recording why. An
 * object starts zeroed, and may be closed however far its opening came.
 */
bool session_open(struct session *session, const struct adapter *adapter, uint64_t timeout_ns);
void session_close(struct session *session);

PRINTF_LIKE(2) bool session_fail(struct session *session, const char *format, ...);
bool session_check(struct session *session, const char *call, DAT_RETURN status);
/* False once a thread has failed or the user has interrupted. */
bool session_running(struct session *session);
bool session_pin(struct session *session, uint32_t cpu);
/* Zeroed, for free(). */
void *session_allocate(struct session *session, size_t count, size_t size);
bool session_create_evd(struct session *session, uint32_t length, DAT_EVD_FLAGS flags,
			DAT_EVD_HANDLE *evd);

#endif
