/* SPDX-License-Identifier: BSD-2-Clause */
/* A file that stands in for the command line. */
#ifndef DAPLTEST_SCRIPT_H
#define DAPLTEST_SCRIPT_H

#include "dapltest/command.h"

/* The words of a script file, after a dummy first one, as main() would get them. */
struct script {
	char *text;
	char **words;
	int count;
};

/* Returns false with a reason. script_free() follows even then. */
bool script_read(struct script *script, const char *path, char reason[REASON_SIZE]);
void script_free(struct script *script);

#endif
