/* SPDX-License-Identifier: BSD-2-Clause */
/* The command line, or a script file in its place. */
#ifndef DAPLTEST_OPTIONS_H
#define DAPLTEST_OPTIONS_H

#include "dapltest/command.h"
#include "dapltest/script.h"

#define MAX_SIZES 64

enum measure {
	MEASURE_LATENCY = 1,
	MEASURE_BANDWIDTH = 2
};

struct sweep_plan {
	uint32_t group;		/* cycles in a latency sample; 0 means 1 */
	unsigned int transfers; /* a bit for each enum transfer_type */
	unsigned int measures;
	uint32_t sizes[MAX_SIZES];
	uint32_t size_count;
	uint32_t iterations; /* 0 to go by time */
	uint64_t row_ns;
};

struct options {
	struct command command;
	struct sweep_plan sweep;
	uint64_t timeout_ns;
	uint32_t cpu;
	bool port_given;
	bool json;
	bool help;
	bool version;

	/* The local tests. The words point into the arguments. */
	uint32_t ceiling;
	const char *feature;
	char *const *operands;
	int operand_count;
};

/* Returns false with a reason. @script must be freed, after the last use of @options. */
bool options_parse(struct options *options, struct script *script, int argc, char **argv,
		   char reason[REASON_SIZE]);

#endif
