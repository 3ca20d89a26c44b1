/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes the registry's messages to stderr or syslog. */
#include "dat/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

#include "common/escape.h"
#include "dat/conf/settings.h"

#define MAX_MESSAGE 1536

/* The bits of DAT_DBG_DEST. */
enum {
	TO_STDERR = 0x1,
	TO_SYSLOG = 0x2,
};

struct past_error {
	struct past_error *next;
	char text[];
};

static pthread_once_t settings_once = PTHREAD_ONCE_INIT;
static unsigned long types;
static unsigned long destinations;

/* Only ever grows. A release store of the head publishes a node to the acquire load. */
static struct past_error *_Atomic past_errors;

static unsigned long read_mask(enum dat_setting_id id)
{
	const struct dat_setting *setting = &dat_settings[id];
	char *end;
	unsigned long mask = strtoul(dat_setting_value(id), &end, 0);

	/* A job script saved with CRLF leaves a carriage return in every value. */
	if (!end[strspn(end, " \t\r")])
		return mask;
	fprintf(stderr, "libdat2: %s is not a number, so %s is used\n", setting->name,
		setting->initial);
	return strtoul(setting->initial, NULL, 0);
}

static void read_settings(void)
{
	types = read_mask(DAT_SETTING_LOG_TYPES);
	destinations = read_mask(DAT_SETTING_LOG_DESTINATIONS);
}

static bool wanted(enum dat_log_type type)
{
	pthread_once(&settings_once, read_settings);
	return types & type;
}

static void emit(enum dat_log_type type, const char *message)
{
	char line[DAT_ESCAPED_SIZE(MAX_MESSAGE)];

	dat_escape(line, message, true);
	if (destinations & TO_STDERR)
		fprintf(stderr, "libdat2: %s\n", line);
	if (destinations & TO_SYSLOG)
		syslog(type == DAT_LOG_ERROR ? LOG_ERR : LOG_DEBUG, "libdat2: %s", line);
}

void dat_log(enum dat_log_type type, const char *format, ...)
{
	char message[MAX_MESSAGE];
	va_list args;

	if (!wanted(type))
		return;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	emit(type, message);
}

/* Remembers the message, and returns whether it is new. */
static bool remember(const char *message)
{
	struct past_error *head = atomic_load_explicit(&past_errors, memory_order_acquire);
	size_t size = strlen(message) + 1;
	struct past_error *error;

	for (error = head; error; error = error->next) {
		if (strcmp(error->text, message) == 0)
			return false;
	}
	error = malloc(sizeof(*error) + size);
	if (!error)
		return true;
	memcpy(error->text, message, size);
	do
		error->next = head;
	while (!atomic_compare_exchange_weak(&past_errors, &head, error));
	return true;
}

void dat_log_once(const char *format, ...)
{
	char message[MAX_MESSAGE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	if (wanted(DAT_LOG_ERROR) && remember(message))
		emit(DAT_LOG_ERROR, message);
}
