/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Every command builds a JSON document, and prints it either as it is or as text. Names and paths
 * are anyone's bytes, so they enter a document and reach a terminal only through here.
 */
#ifndef DATCTL_TEXT_H
#define DATCTL_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "common/macros.h"

/* Ends the program if an allocation has failed. Jansson's go through it too. */
void *must(void *allocation);

/* A string, with \xNN for each byte that is not UTF-8. NULL gives null. */
json_t *text(const char *bytes);

void set_text(json_t *object, const char *key, const char *bytes);
PRINTF_LIKE(3) void set_textf(json_t *object, const char *key, const char *format, ...);

/* NULL unless the member is a string. */
const char *get_text(const json_t *object, const char *key);
bool has_text(const json_t *object, const char *key, const char *value);

/* These print with control characters escaped. escaped()'s result is the caller's to free. */
char *escaped(const char *bytes, size_t *columns);
PRINTF_LIKE(1) void say(const char *format, ...);
PRINTF_LIKE(1) void complain(const char *format, ...);

/* As one word of a shell command. The caller frees it. */
char *shell_word(const char *bytes);

/* All that is left in the file, with a zero after it. The caller frees it. */
char *read_all(FILE *file, size_t *size);

#endif
