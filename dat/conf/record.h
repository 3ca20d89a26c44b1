/* SPDX-License-Identifier: BSD-2-Clause */
/* Inside the dat.conf parser: text is split into records, and a record becomes an entry. */
#ifndef DAT_CONF_RECORD_H
#define DAT_CONF_RECORD_H

#include "common/macros.h"
#include "dat/conf/conf.h"

/* With its terminating zero. Room for any path. */
#define DAT_CONF_MAX_FIELD 4096

enum dat_conf_field_index {
	FIELD_NAME,
	FIELD_API,
	FIELD_THREAD_SAFETY,
	FIELD_DEFAULT,
	FIELD_LIBRARY,
	FIELD_PROVIDER_VERSION,
	FIELD_IA_PARAMS,
	FIELD_PLATFORM_PARAMS,
	FIELD_COUNT,
};

struct dat_conf_field {
	char text[DAT_CONF_MAX_FIELD];
	bool quoted;
};

struct dat_conf_parser {
	const char *path;
	dat_conf_report_fn *report;
	void *context;

	/* The unread text, followed by a zero. */
	const char *next;
	const char *end;
	unsigned int next_line;
	bool seen_cr;

	/* The current record: one line, or several joined by backslashes. */
	unsigned int line;
	unsigned int field_count; /* those past FIELD_COUNT all go to the spare */
	struct dat_conf_field fields[FIELD_COUNT + 1];
	bool continued;
	bool failed;
};

/* Reports on the current record. An error fails it, and nothing more is said about it. */
PRINTF_LIKE(3)
void dat_conf_say(struct dat_conf_parser *parser, enum dat_conf_severity severity,
		  const char *format, ...);

/* Reads the next record, which may have no fields. Returns false at the end of the text. */
bool dat_conf_next_record(struct dat_conf_parser *parser);

/* Interprets the current record, or returns false. The entry points into the parser. */
bool dat_conf_interpret(struct dat_conf_parser *parser, struct dat_conf_entry *entry);

#endif
