/* SPDX-License-Identifier: BSD-2-Clause */
/* Aligned tables, in colour on a terminal. */
#ifndef DATCTL_TABLE_H
#define DATCTL_TABLE_H

#include "datctl/text.h"

struct column {
	const char *title; /* null after the last column */
	const char *key;
	bool is_verdict; /* coloured by its first word */
};

/* rows is an array of objects. A member that is missing or null is shown as a dash. */
void print_table(const json_t *rows, const struct column *columns);

/* Prints a word such as "ok" or "error" in its colour. */
void print_verdict(const char *word);

#endif
