/* SPDX-License-Identifier: BSD-2-Clause */
/* The command line, or a script file in its place. */
#ifndef DAPLTEST_OPTIONS_H
#define DAPLTEST_OPTIONS_H

#include "command.h"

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

/* The words of a script file, after a dummy first one, as main() would get them. */
struct script {
	char *text;
	char **words;
	int count;
};

/* Each returns false with a reason. @script must be freed, after the last use of @options. */
bool options_parse(struct options *options, struct script *script, int argc, char **argv,
		   char reason[REASON_SIZE]);
bool script_read(struct script *script, const char *path, char reason[REASON_SIZE]);
void script_free(struct script *script);

bool parse_number(const char *what, const char *text, uint32_t least, uint32_t most,
		  uint32_t *value, char reason[REASON_SIZE]);
bool parse_seconds(const char *what, const char *text, uint64_t *ns, char reason[REASON_SIZE]);
/* @words has '|' between its words. Gives the index of @text, in any letter case. */
bool parse_word(const char *what, const char *text, const char *words, uint32_t *index,
		char reason[REASON_SIZE]);
/* The same for a list with commas. Gives a bit for each index. */
bool parse_word_list(const char *what, const char *text, const char *words, unsigned int *bits,
		     char reason[REASON_SIZE]);
bool parse_sizes(const char *text, struct sweep_plan *plan, char reason[REASON_SIZE]);
/* The operands of the transaction and performance tests. */
bool parse_operations(char *const *list, int count, struct command *command,
		      char reason[REASON_SIZE]);

void print_help(void);

#endif
