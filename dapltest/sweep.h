/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The sweep: latency and bandwidth for each operation and size.
 *
 * It opens as a performance test, which is all that an old server sees. With an extended server,
 * that connection goes on to announce batches, and a second one carries them. A batch has a known
 * count, so both ends post just the receives that it needs, and its loops watch for no end.
 */
#ifndef DAPLTEST_SWEEP_H
#define DAPLTEST_SWEEP_H

#include "dapltest/options.h"
#include "dapltest/stats.h"
#include "dapltest/target.h"

/* What both ends have. */
struct sweep {
	struct session *session;
	const struct command *command;
	struct target target;
	struct link data;
	struct link *idle;
	uint32_t idle_count;

	/* Messages arrive in the buffer's first area and leave from its second. */
	struct buffer buffer;
	uint32_t area;
};

bool sweep_client(const struct destination *server, const struct command *command,
		  const struct sweep_plan *plan);
bool sweep_server(struct control *control, struct listener *listener,
		  const struct command *command);

/* sweep_batch.c: the links, and the loops that run on them */

bool sweep_open(struct sweep *sweep, struct session *session, const struct command *command);
/* Opens one more idle link, for the caller to connect. */
struct link *sweep_add_idle(struct sweep *sweep);
void sweep_close(struct sweep *sweep);

/* How many messages of @size are validated at a time, each in a place of its own. */
uint32_t sweep_slots(const struct sweep *sweep, uint32_t size);

/* One batch at the client. */
struct run {
	enum transfer_type type;
	uint32_t size;
	uint32_t count;
};

/*
 * A cycle is a round trip, or an RDMA operation up to its completion. Adds the mean time of each
 * @group of them to @times.
 */
bool sweep_time_cycles(struct sweep *sweep, struct run run, uint32_t group,
		       struct histogram *times);
/* Gives the time until the last message had arrived. */
bool sweep_time_stream(struct sweep *sweep, struct run run, uint64_t *elapsed_ns);
/* Moves fresh data there and back, and compares. The count is at most sweep_slots(). */
bool sweep_validate(struct sweep *sweep, struct run run);

/* The server's part in a batch. */
bool sweep_serve_batch(struct sweep *sweep, struct batch batch);

#endif
