/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a dat.conf file into a list of entries. */
#include "dat/conf/conf.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/fault.h"
#include "dat/conf/record.h"

bool dat_conf_same_key(const DAT_PROVIDER_INFO *a, const DAT_PROVIDER_INFO *b)
{
	return strcmp(a->ia_name, b->ia_name) == 0 &&
	       a->dapl_version_major == b->dapl_version_major &&
	       a->dapl_version_minor == b->dapl_version_minor &&
	       !a->is_thread_safe == !b->is_thread_safe;
}

const struct dat_conf_entry *dat_conf_find(const struct dat_conf *conf, const char *name)
{
	for (size_t i = 0; i < conf->count; i++) {
		if (strcmp(conf->entries[i]->key.ia_name, name) == 0)
			return conf->entries[i];
	}
	return NULL;
}

static void truncate_entries(struct dat_conf *conf, size_t count)
{
	while (conf->count > count)
		free(conf->entries[--conf->count]);
}

void dat_conf_free(struct dat_conf *conf)
{
	truncate_entries(conf, 0);
	free(conf->entries);
	conf->entries = NULL;
}

/* Copies the entry and its strings into one allocation. */
static struct dat_conf_entry *copy_entry(const struct dat_conf_entry *entry)
{
	const char *path = entry->path ?: "";
	size_t strings_size =
		strlen(entry->library) + 1 + strlen(entry->ia_params) + 1 + strlen(path) + 1;
	struct dat_conf_entry *copy = malloc(sizeof(*copy) + strings_size);
	char *strings;

	if (!copy)
		return NULL;
	*copy = *entry;
	strings = (char *)(copy + 1);
	copy->library = strings;
	strings = stpcpy(strings, entry->library) + 1;
	copy->ia_params = strings;
	strings = stpcpy(strings, entry->ia_params) + 1;
	copy->path = entry->path ? strings : NULL;
	stpcpy(strings, path);
	return copy;
}

static void mark_repeat(struct dat_conf_parser *parser, const struct dat_conf *conf,
			struct dat_conf_entry *entry)
{
	for (size_t i = 0; i < conf->count && entry->role == DAT_CONF_LISTED; i++) {
		const struct dat_conf_entry *earlier = conf->entries[i];

		if (earlier->role != DAT_CONF_LISTED ||
		    !dat_conf_same_key(&earlier->key, &entry->key))
			continue;
		entry->role = DAT_CONF_FALLBACK;
		dat_conf_say(parser, DAT_CONF_NOTE,
			     "tried only if no earlier library of this name loads, first at %s:%u",
			     earlier->path, earlier->line);
	}
}

int dat_conf_append(struct dat_conf *conf, const struct dat_conf_entry *entry)
{
	struct dat_conf_entry **entries;

	if (conf->count == DAT_CONF_MAX_ENTRIES)
		return E2BIG;
	entries = reallocarray(conf->entries, conf->count + 1, sizeof(struct dat_conf_entry *));
	if (entries) {
		conf->entries = entries;
		entries[conf->count] = copy_entry(entry);
	}
	if (!entries || !entries[conf->count]) {
		dat_note_error(ENOMEM);
		return ENOMEM;
	}
	conf->count++;
	return 0;
}

/* By its byte-order mark, or by the zero in each of its first two characters. */
static bool is_utf16(const char *text, size_t size)
{
	if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
		return true;
	return size >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3];
}

/* The buffer has room for one byte past the limit, and a zero. */
static int load_text(struct dat_conf_parser *parser, char *buffer)
{
	FILE *file = fopen(parser->path, "re");
	size_t size;
	int error;

	if (!file)
		return errno;
	size = fread(buffer, 1, DAT_CONF_MAX_BYTES + 1, file);
	error = ferror(file) ? errno : 0;
	fclose(file);
	if (error)
		return error;
	if (size > DAT_CONF_MAX_BYTES)
		return EFBIG;
	if (is_utf16(buffer, size))
		return EILSEQ;

	buffer[size] = '\0';
	parser->next = buffer;
	parser->end = buffer + size;
	parser->next_line = 1;
	return 0;
}

static int parse_text(struct dat_conf_parser *parser, struct dat_conf *conf)
{
	struct dat_conf_entry entry;
	int error = 0;

	while (!error && dat_conf_next_record(parser)) {
		if (parser->field_count == 0 || !dat_conf_interpret(parser, &entry))
			continue;
		mark_repeat(parser, conf, &entry);
		error = dat_conf_append(conf, &entry);
	}
	return error;
}

static void refuse_file(struct dat_conf_parser *parser, int error)
{
	if (error == EFBIG)
		dat_conf_say(parser, DAT_CONF_ERROR, "refused: larger than %d bytes",
			     DAT_CONF_MAX_BYTES);
	else if (error == E2BIG)
		dat_conf_say(parser, DAT_CONF_ERROR, "refused: more than %d entries",
			     DAT_CONF_MAX_ENTRIES);
	else if (error == EILSEQ)
		dat_conf_say(parser, DAT_CONF_ERROR, "the file is UTF-16; save it as UTF-8");
	else
		dat_conf_say(parser, DAT_CONF_ERROR, "cannot be read: %s", strerror(error));
}

int dat_conf_read(struct dat_conf *conf, const char *path, dat_conf_report_fn *report,
		  void *context)
{
	struct dat_conf_parser parser = { .path = path, .report = report, .context = context };
	char *buffer = malloc(DAT_CONF_MAX_BYTES + 2);
	size_t count_before = conf->count;
	int error = buffer ? load_text(&parser, buffer) : ENOMEM;

	if (!error)
		error = parse_text(&parser, conf);
	free(buffer);

	parser.line = error == EILSEQ ? 1 : 0;
	parser.failed = false;
	if (error) {
		dat_note_error(error);
		truncate_entries(conf, count_before);
		refuse_file(&parser, error);
	} else if (conf->count == count_before) {
		dat_conf_say(&parser, DAT_CONF_WARNING, "no entries in this file");
	}
	return error;
}
