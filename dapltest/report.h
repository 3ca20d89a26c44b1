/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Everything that dapltest prints: lines of text, the JSON document and the progress line.
 *
 * Names come from users and reasons from peers, so control characters in a line are escaped.
 */
#ifndef DAPLTEST_REPORT_H
#define DAPLTEST_REPORT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/macros.h"

/* With @json, standard output is kept for the document, and text goes to standard error. */
bool report_begin(bool json, bool debug);
/* Writes the document. Returns @passed, or false if output was lost. */
bool report_end(bool passed);
/* From now on this process prints only its debugging trace. */
void report_quiet(void);
bool report_output_lost(void);

/* Each prints one line, from any thread. */
PRINTF_LIKE(1) void say(const char *format, ...);
PRINTF_LIKE(1) void complain(const char *format, ...);
PRINTF_LIKE(1) void debug(const char *format, ...);
/* Prints a "Test Error:" line and returns false. The first is also the document's "error". */
PRINTF_LIKE(1) bool test_error(const char *format, ...);

/* These take over @value. */
void report_set(const char *key, json_t *value);
void report_append(const char *key, json_t *value);
json_t *json_text(const char *text);

/* On a terminal, shows how much of @total is done once the work has taken a second. */
void progress_begin(const char *label, uint64_t total);
void progress_set(uint64_t done);
void progress_end(void);

#endif
