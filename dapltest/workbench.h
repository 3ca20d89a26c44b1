/* SPDX-License-Identifier: BSD-2-Clause */
/* One object of each kind, for the tests that need no peer. */
#ifndef DAPLTEST_WORKBENCH_H
#define DAPLTEST_WORKBENCH_H

#include "dapltest/link.h"

#define WORKBENCH_BYTES 4096
#define WORKBENCH_EVENTS 16
/* Far above 65535, as qualifiers may be. */
#define FIRST_LOCAL_PORT 0xAFFAB1E

struct workbench {
	struct adapter adapter;
	struct session session;
	struct link link;
	struct buffer buffer;
	DAT_CNO_HANDLE cno;
	DAT_EVD_HANDLE cr_evd;
	DAT_CONN_QUAL next_port;
};

/* On failure the session has the reason. Closing frees all else that the adapter owns. */
bool workbench_open(struct workbench *bench, const char *adapter_name, uint64_t timeout_ns);
void workbench_close(struct workbench *bench);

/* An endpoint with the provider's default attributes, on the link's dispatchers. */
DAT_RETURN workbench_create_ep(const struct workbench *bench, DAT_PZ_HANDLE pz, DAT_EP_HANDLE *ep);
/* A PSP, or with @reserved an RSP, on the next free port. That is then one below next_port. */
DAT_RETURN workbench_listen(struct workbench *bench, DAT_EP_HANDLE reserved, DAT_HANDLE *point);

#endif
