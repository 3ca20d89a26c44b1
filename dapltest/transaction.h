/* SPDX-License-Identifier: BSD-2-Clause */
/* The transaction test: a list of operations, repeated on each endpoint of each thread. */
#ifndef DAPLTEST_TRANSACTION_H
#define DAPLTEST_TRANSACTION_H

#include "dapltest/control.h"
#include "dapltest/stats.h"

/* An endpoint's buffer starts with these messages. The operations' bytes follow. */
enum {
	TABLE_SIZE = MAX_OPERATIONS * WIRE_DESCRIPTOR_SIZE,
	TABLE_OUT = 0,
	TABLE_IN = TABLE_OUT + TABLE_SIZE,
	SYNC_OUT = TABLE_IN + TABLE_SIZE,
	SYNC_IN = SYNC_OUT + WIRE_SYNC_SIZE,
	MESSAGES_END = SYNC_IN + WIRE_SYNC_SIZE,
};

/* This side's part in an operation. */
struct role {
	bool initiates;
	bool is_source;
	size_t offset; /* in each endpoint's buffer */
	size_t stride;
	char step[48];
};

struct endpoint {
	struct link link;
	struct buffer buffer;
	struct transfer *transfers; /* one for each operation */
};

struct transaction {
	struct session *session;
	const struct command *command;
	struct role roles[MAX_OPERATIONS];
	struct endpoint *endpoints;
	uint32_t endpoint_count;
	struct histogram *iteration_times; /* null, unless there is one endpoint */
	uint64_t elapsed_ns;
};

bool transaction_client(const struct destination *server, const struct command *command);
/* Prints no statistics, but adds each iteration's time, after a warm-up, to @times. */
bool transaction_time(const struct destination *server, const struct command *command,
		      struct histogram *times);
bool transaction_server(struct control *control, struct listener *listener,
			const struct command *command);

/* Runs the test on its connected endpoints, from the first sync to the last. */
bool transaction_run(struct transaction *test);
/* Whether only an old peer's layout of segments keeps @operation from being validated whole. */
bool operation_has_gaps(const struct transaction *test, const struct operation *operation);

#endif
