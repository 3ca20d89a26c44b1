/* SPDX-License-Identifier: BSD-2-Clause */
/* The results of a sweep, as a table and as JSON. */
#ifndef DAPLTEST_SWEEP_TABLE_H
#define DAPLTEST_SWEEP_TABLE_H

#include "dapltest/command.h"
#include "dapltest/stats.h"

struct row {
	enum transfer_type type;
	uint32_t size;
	struct histogram cycles;
	uint64_t streamed;
	uint64_t stream_ns;
	uint64_t validated;
};

/* "send", "write" or "read" */
const char *transfer_word(enum transfer_type type);

void table_begin(const struct command *command);
void table_add(const struct row *row, bool validating);
void table_leave_out(const char *what);

#endif
