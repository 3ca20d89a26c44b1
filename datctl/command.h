/* SPDX-License-Identifier: BSD-2-Clause */
/* The commands. */
#ifndef DATCTL_COMMAND_H
#define DATCTL_COMMAND_H

#include "datctl/text.h"

enum {
	EXIT_USAGE = 2
};

struct options {
	const char *name;   /* of an adapter, or null */
	const char *output; /* a file, or null */
	bool json;
	bool verbose;
};

struct command {
	const char *name;
	const char *arguments;
	const char *summary;
	int least_names, most_names;
	/* Returns the document, in which "ok" decides the exit status. */
	json_t *(*run)(const struct options *options);
	/* May add to the document what only its text needs. */
	void (*print)(json_t *document);
};

extern const struct command list_command, info_command, env_command, check_command,
	generate_command;

#endif
