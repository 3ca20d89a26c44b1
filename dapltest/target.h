/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The connection of the performance test, which the sweep builds on. The server offers a buffer
 * for RDMA and then only listens; the client ends with an empty batch.
 */
#ifndef DAPLTEST_TARGET_H
#define DAPLTEST_TARGET_H

#include "dapltest/control.h"

struct target {
	struct link link;
	struct buffer messages;
	struct transfer outgoing;
	struct transfer incoming;
	struct descriptor descriptor; /* of the server's buffer, at the client */
};

bool target_open(struct target *target, struct session *session, uint32_t requests);
void target_close(struct target *target);

/* The client's side */
bool target_connect(struct target *target, uint32_t qos);
/* Returns when the server is ready for the batch. Only an extended server takes this. */
bool target_announce(struct target *target, struct batch batch);
bool target_finish(struct target *target);

/* The server's side */
bool target_accept(struct target *target, struct listener *listener, const struct buffer *buffer);
/* After BATCH_END the client is gone. Any other batch wants target_acknowledge(). */
bool target_await(struct target *target, struct batch *batch);
bool target_acknowledge(struct target *target);

#endif
