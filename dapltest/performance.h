/* SPDX-License-Identifier: BSD-2-Clause */
/* The performance test: bandwidth, and then latency, of one RDMA operation. */
#ifndef DAPLTEST_PERFORMANCE_H
#define DAPLTEST_PERFORMANCE_H

#include "dapltest/control.h"

bool performance_client(const struct destination *server, const struct command *command);
bool performance_server(struct control *control, struct listener *listener,
			const struct command *command);

#endif
