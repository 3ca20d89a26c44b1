/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints lines, collects the JSON document and draws the progress line. */
#include "dapltest/report.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/escape.h"

#define LINE_SIZE 2048
#define PROGRESS_PERIOD_S 1

/* Guards the streams, the document and all of the progress but its count. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *document_stream;
static json_t *document;
static bool debugging;
static bool quiet;

static struct {
	pthread_t thread;
	pthread_cond_t ended;
	const char *label;
	uint64_t total;
	_Atomic uint64_t done;
	bool running;
	bool drawn;
} progress = { .ended = PTHREAD_COND_INITIALIZER };

static bool is_utf8(const char *text)
{
	json_t *string = json_string(text);
	bool valid = string;

	json_decref(string);
	return valid;
}

json_t *json_text(const char *text)
{
	char line[LINE_SIZE], escaped[DAT_ESCAPED_SIZE(LINE_SIZE)];
	json_t *string = json_string(text);

	if (string)
		return string;
	snprintf(line, sizeof(line), "%s", text);
	dat_escape(escaped, line, false);
	return json_string(escaped);
}

static void erase_progress(void)
{
	if (progress.drawn)
		fputs("\r\033[K", stderr);
	progress.drawn = false;
}

static void print_line(FILE *stream, const char *prefix, const char *line)
{
	char escaped[DAT_ESCAPED_SIZE(LINE_SIZE)];

	dat_escape(escaped, line, is_utf8(line));
	pthread_mutex_lock(&lock);
	erase_progress();
	fprintf(stream, "%s%s\n", prefix, escaped);
	fflush(stream);
	pthread_mutex_unlock(&lock);
}

#define FORMAT_LINE(line, format) \
	do { \
		va_list arguments; \
		va_start(arguments, format); \
		vsnprintf(line, sizeof(line), format, arguments); \
		va_end(arguments); \
	} while (0)

void say(const char *format, ...)
{
	char line[LINE_SIZE];

	FORMAT_LINE(line, format);
	if (!quiet)
		print_line(stdout, "", line);
}

void complain(const char *format, ...)
{
	char line[LINE_SIZE];

	FORMAT_LINE(line, format);
	if (!quiet)
		print_line(stderr, "dapltest: ", line);
}

void debug(const char *format, ...)
{
	char line[LINE_SIZE];

	if (!debugging)
		return;
	FORMAT_LINE(line, format);
	print_line(stderr, "debug: ", line);
}

bool test_error(const char *format, ...)
{
	char line[LINE_SIZE];

	FORMAT_LINE(line, format);
	if (!quiet)
		print_line(stderr, "Test Error: ", line);

	pthread_mutex_lock(&lock);
	if (document && !json_object_get(document, "error"))
		json_object_set_new(document, "error", json_text(line));
	pthread_mutex_unlock(&lock);
	return false;
}

/* With no document, jansson refuses these calls and releases the value. */
void report_set(const char *key, json_t *value)
{
	pthread_mutex_lock(&lock);
	json_object_set_new(document, key, value);
	pthread_mutex_unlock(&lock);
}

void report_append(const char *key, json_t *value)
{
	pthread_mutex_lock(&lock);
	if (!json_object_get(document, key))
		json_object_set_new(document, key, json_array());
	json_array_append_new(json_object_get(document, key), value);
	pthread_mutex_unlock(&lock);
}

bool report_begin(bool json, bool debug)
{
	debugging = debug;
	if (!json)
		return true;

	/* Moving the descriptor also catches the providers that log to standard output. */
	document_stream = fdopen(dup(STDOUT_FILENO), "w");
	if (!document_stream || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return test_error("cannot write the output: %s", strerror(errno));
	document = json_object();
	return true;
}

void report_quiet(void)
{
	quiet = true;
}

bool report_output_lost(void)
{
	return ferror(stdout);
}

bool report_end(bool passed)
{
	bool lost = fflush(stdout) || report_output_lost();

	if (document) {
		report_set("passed", json_boolean(passed));
		json_dumpf(document, document_stream, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
		fputc('\n', document_stream);
		lost = ferror(document_stream);
		lost |= fclose(document_stream) != 0;
		json_decref(document);
		document = NULL;
	}
	return lost ? test_error("cannot write the output") : passed;
}

static void *draw_progress(void *unused)
{
	struct timespec next;

	clock_gettime(CLOCK_MONOTONIC, &next);
	next.tv_sec += PROGRESS_PERIOD_S;
	pthread_mutex_lock(&lock);
	while (progress.running) {
		uint64_t done;

		if (pthread_cond_clockwait(&progress.ended, &lock, CLOCK_MONOTONIC, &next) !=
		    ETIMEDOUT)
			continue;
		done = atomic_load_explicit(&progress.done, memory_order_relaxed);
		fprintf(stderr, "\r%s: %.0f%%\033[K", progress.label,
			100.0 * (double)MIN(done, progress.total) / (double)progress.total);
		progress.drawn = true;
		next.tv_sec += PROGRESS_PERIOD_S;
	}
	erase_progress();
	pthread_mutex_unlock(&lock);
	return unused;
}

void progress_begin(const char *label, uint64_t total)
{
	if (!isatty(STDERR_FILENO))
		return;

	progress_set(0);
	pthread_mutex_lock(&lock);
	progress.label = label;
	progress.total = total;
	progress.running = !pthread_create(&progress.thread, NULL, draw_progress, NULL);
	pthread_mutex_unlock(&lock);
}

void progress_set(uint64_t done)
{
	atomic_store_explicit(&progress.done, done, memory_order_relaxed);
}

void progress_end(void)
{
	if (!progress.running)
		return;

	pthread_mutex_lock(&lock);
	progress.running = false;
	pthread_cond_signal(&progress.ended);
	pthread_mutex_unlock(&lock);
	pthread_join(progress.thread, NULL);
}
