/* SPDX-License-Identifier: BSD-2-Clause */
/* Any dat.conf gives sound entries, which survive being written out and a change of line ends. */
#include "dat/conf/conf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

struct reading {
	struct dat_conf conf;
	unsigned int errors, diagnostics;
};

static void take_diagnostic(const struct dat_conf_diagnostic *diagnostic, void *context)
{
	struct reading *const reading = context;

	CHECK(*diagnostic->cause && !strpbrk(diagnostic->cause, "\r\n\033"));
	reading->errors += diagnostic->severity == DAT_CONF_ERROR;
	reading->diagnostics++;
}

static void check_entries(const struct dat_conf *conf)
{
	for (size_t i = 0; i < conf->count; i++) {
		const struct dat_conf_entry *const entry = conf->entries[i];

		CHECK(*entry->key.ia_name && *entry->library);
		CHECK(!*entry->ia_params || strchr(entry->ia_params + 1, ' '));
		CHECK(!strstr(entry->ia_params, "  ") && !strchr(entry->ia_params, '\t'));
		CHECK(entry->line > (i ? conf->entries[i - 1]->line : 0));
		CHECK(dat_conf_find(conf, entry->key.ia_name)->line <= entry->line);
	}
}

static struct reading read_text(struct input text)
{
	struct reading reading = {};

	fuzz_set_file(&text);

	const int error = dat_conf_read(&reading.conf, "dat.conf", take_diagnostic, &reading);

	fuzz_set_file(NULL);
	CHECK(!error || (reading.errors && !reading.conf.count));
	CHECK(reading.conf.count || reading.diagnostics);
	check_entries(&reading.conf);
	return reading;
}

static void write_quoted(FILE *file, const char *text)
{
	for (fputc('"', file); *text; text++)
		fprintf(file, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
	fputs("\" ", file);
}

static void write_entries(FILE *file, const struct dat_conf *conf)
{
	for (size_t i = 0; i < conf->count; i++) {
		const struct dat_conf_entry *const entry = conf->entries[i];

		write_quoted(file, entry->key.ia_name);
		fprintf(file, "%c%u.%u %sthreadsafe %sdefault ",
			entry->role == DAT_CONF_KERNEL ? 'k' : 'u', entry->key.dapl_version_major,
			entry->key.dapl_version_minor, entry->key.is_thread_safe ? "" : "non",
			entry->role == DAT_CONF_NONDEFAULT ? "non" : "");
		write_quoted(file, entry->library);
		fputs("dapl.2.0 ", file);
		write_quoted(file, entry->ia_params);
		fputs("\"\"\n", file);
	}
}

/* The entries as text. The caller frees it. */
static char *text_of(const struct dat_conf *conf)
{
	char *text;
	size_t size;
	FILE *const file = open_memstream(&text, &size);

	write_entries(file, conf);
	fclose(file);
	return text;
}

static void check_reads_as(struct input text, const char *expected, unsigned int errors)
{
	struct reading reading = read_text(text);
	char *const actual = text_of(&reading.conf);

	CHECK(reading.errors == errors && strcmp(actual, expected) == 0);
	free(actual);
	dat_conf_free(&reading.conf);
}

static void check_with_crlf(struct input text, const char *expected, unsigned int errors)
{
	uint8_t *const copy = malloc(2 * text.size + 1);
	size_t size = 0;

	for (size_t i = 0; i < text.size; i++) {
		if (text.bytes[i] == '\n')
			copy[size++] = '\r';
		copy[size++] = text.bytes[i];
	}
	check_reads_as((struct input){ copy, size }, expected, errors);
	free(copy);
}

void fuzz_run(struct input input)
{
	struct reading reading = read_text(input);
	char *const text = text_of(&reading.conf);

	/* A backslash can keep apart stray bytes that would be a refused character if joined. */
	if (*text && !(memchr(input.bytes, '\\', input.size) && strpbrk(text, "\xe0\xef\xf0\xf8")))
		check_reads_as((struct input){ (const uint8_t *)text, strlen(text) }, text, 0);
	/* Zeros at the start are a sign of UTF-16. */
	if (!memchr(input.bytes, '\r', input.size) && !memchr(input.bytes, 0, input.size))
		check_with_crlf(input, text, reading.errors);
	free(text);
	dat_conf_free(&reading.conf);
}

void fuzz_prepare(void)
{
	static const char *const files[] = {
		"ofa-v2-ib0 u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"ib0 0\" \"\"\n",
		"a u2.0 threadsafe default x d.2.0 \"m 1\" \"\"\na u2.0 threadsafe default y d.2.0 "
		"m\n",
		"\xef\xbb\xbf# note\r\nb K1.2 ThreadSafe nondefault \\\r\n \"l\\\"\" d.1.1 "
		"\"a\t1\" \"\xc3\xa9\"",
		"c u2.0 nonthreadsafe default l d.2.0 \xe2\x80\x9cib0 0\xe2\x80\x9d ''\n",
	};

	for (size_t i = 0; i < sizeof(files) / sizeof(files[0]); i++) {
		struct seed seed = {};

		seed_add(&seed, files[i], strlen(files[i]));
		seed_save(&seed);
	}
}
