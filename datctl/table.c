/* SPDX-License-Identifier: BSD-2-Clause */
/* Measures and prints tables. */
#include "datctl/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

enum {
	GAP = 2
};

static const char *colour_of(const char *verdict)
{
	static const struct {
		const char *word, *colour;
	} colours[] = {
		{ "ok", GREEN },       { "yes", GREEN },      { "ACTIVE", GREEN },
		{ "failed", RED },     { "no", RED },	      { "error", RED },
		{ "DOWN", RED },       { "INIT", YELLOW },    { "ARMED", YELLOW },
		{ "warning", YELLOW }, { "skipped", YELLOW },
	};
	size_t length = strcspn(verdict, ": ");

	for (size_t i = 0; i < ARRAY_SIZE(colours); i++) {
		if (strlen(colours[i].word) == length &&
		    strncmp(verdict, colours[i].word, length) == 0)
			return colours[i].colour;
	}
	return NULL;
}

static void print_in(const char *colour, const char *words)
{
	if (colour && isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
	    strcmp(getenv("TERM") ?: "", "dumb") != 0)
		printf("%s%s" PLAIN, colour, words);
	else
		fputs(words, stdout);
}

void print_verdict(const char *word)
{
	print_in(colour_of(word), word);
}

/* A null row is the heading. The caller frees the result. */
static char *cell(const json_t *row, const struct column *column, size_t *width)
{
	const json_t *value = json_object_get(row, column->key);
	char number[32];

	if (!row)
		return escaped(column->title, width);
	if (json_is_integer(value)) {
		snprintf(number, sizeof(number), "%" JSON_INTEGER_FORMAT,
			 json_integer_value(value));
		return escaped(number, width);
	}
	if (json_is_boolean(value))
		return escaped(json_is_true(value) ? "yes" : "no", width);
	return escaped(json_string_length(value) ? json_string_value(value) : "-", width);
}

static void print_row(const json_t *row, const struct column *columns, const size_t *widths)
{
	for (size_t i = 0; columns[i].title; i++) {
		size_t width;
		char *words = cell(row, &columns[i], &width);

		print_in(!row ? BOLD : columns[i].is_verdict ? colour_of(words) : NULL, words);
		if (columns[i + 1].title)
			printf("%*s", (int)(widths[i] - width + GAP), "");
		free(words);
	}
	putchar('\n');
}

void print_table(const json_t *rows, const struct column *columns)
{
	size_t count = 0, *widths;

	while (columns[count].title)
		count++;
	widths = must(calloc(count + 1, sizeof(*widths)));
	/* One past the last row is null, and so measures the heading. */
	for (size_t row = 0; row <= json_array_size(rows); row++) {
		for (size_t i = 0; i < count; i++) {
			size_t width;

			free(cell(json_array_get(rows, row), &columns[i], &width));
			widths[i] = MAX(widths[i], width);
		}
	}
	print_row(NULL, columns, widths);
	for (size_t row = 0; row < json_array_size(rows); row++)
		print_row(json_array_get(rows, row), columns, widths);
	free(widths);
}
