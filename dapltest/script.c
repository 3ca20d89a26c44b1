/* SPDX-License-Identifier: BSD-2-Clause */
/* Splits a script file into arguments. */
#include "dapltest/script.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SCRIPT_SIZE 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LINE_ENDS "\r\n"
#define BLANKS " \t\f\v"

static bool read_text(const char *path, char *text, char *reason)
{
	FILE *file = fopen(path, "re");
	size_t size;
	int error;

	if (!file)
		return refuse(reason, "cannot open %s: %s", path, strerror(errno));
	size = fread(text, 1, MAX_SCRIPT_SIZE + 1, file);
	error = ferror(file) ? errno : 0;
	fclose(file);

	if (error)
		return refuse(reason, "cannot read %s: %s", path, strerror(error));
	if (size > MAX_SCRIPT_SIZE)
		return refuse(reason, "%s is longer than %d bytes", path, MAX_SCRIPT_SIZE);
	if (memchr(text, '\0', size))
		return refuse(reason, "%s has null bytes: save it as plain text, not UTF-16", path);
	return true;
}

bool script_read(struct script *script, const char *path, char reason[REASON_SIZE])
{
	static char program[] = "dapltest";
	char *text;
	char *line;

	script->text = text = calloc(MAX_SCRIPT_SIZE + 1, 1);
	script->words = calloc(MAX_SCRIPT_SIZE / 2 + 2, sizeof(char *));
	if (!script->text || !script->words)
		return refuse(reason, "out of memory");
	if (!read_text(path, text, reason))
		return false;
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);

	script->words[script->count++] = program;
	while ((line = strsep(&text, LINE_ENDS))) {
		char *word;

		while ((word = strsep(&line, BLANKS)) && *word != '#')
			if (*word)
				script->words[script->count++] = word;
	}
	return script->count > 1 || refuse(reason, "%s holds no arguments", path);
}

void script_free(struct script *script)
{
	free(script->words);
	free(script->text);
}
