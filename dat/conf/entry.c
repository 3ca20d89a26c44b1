/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives the fields of a dat.conf record their meaning. */
#include "dat/conf/record.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dat/conf/v1.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

/* Returns what follows the number, or NULL. */
static const char *parse_number(const char *text, DAT_UINT32 *number)
{
	size_t length = strspn(text, DIGITS);
	unsigned long long value = strtoull(text, NULL, 10);

	if (length == 0 || value > UINT32_MAX)
		return NULL;
	*number = (DAT_UINT32)value;
	return text + length;
}

static bool parse_version(const char *text, DAT_UINT32 *major, DAT_UINT32 *minor)
{
	text = parse_number(text, major);
	if (!text || *text != '.')
		return false;
	text = parse_number(text + 1, minor);
	return text && !*text;
}

static bool has_right_field_count(const struct dat_conf_parser *parser)
{
	return parser->field_count == FIELD_COUNT - 1 || parser->field_count == FIELD_COUNT;
}

/* An entry behind such a mark is kept, under a name that starts with it, as in OFED DAPL. */
static void check_comment_mark(struct dat_conf_parser *parser)
{
	const char *name = parser->fields[FIELD_NAME].text;

	if (*name == ';' || strncmp(name, "//", 2) == 0)
		dat_conf_say(parser,
			     has_right_field_count(parser) ? DAT_CONF_WARNING : DAT_CONF_ERROR,
			     "this is not a comment: only # starts one");
}

static void check_field_count(struct dat_conf_parser *parser)
{
	bool quotes_lost =
		parser->field_count > FIELD_COUNT && !parser->fields[FIELD_IA_PARAMS].quoted;

	if (!has_right_field_count(parser))
		dat_conf_say(parser, DAT_CONF_ERROR, "expected %d fields, found %u%s", FIELD_COUNT,
			     parser->field_count,
			     quotes_lost ? "; field 7 needs quotes, as in \"ib0 0\"" : "");
}

static void parse_name(struct dat_conf_parser *parser, DAT_PROVIDER_INFO *key)
{
	const char *name = parser->fields[FIELD_NAME].text;
	size_t length = strlen(name);

	if (length == 0 || length >= sizeof(key->ia_name))
		dat_conf_say(parser, DAT_CONF_ERROR,
			     "the name has %zu bytes, and must have 1 to %zu", length,
			     sizeof(key->ia_name) - 1);
	else
		memcpy(key->ia_name, name, length + 1);
}

/* Returns whether the entry is for the kernel. */
static bool parse_api(struct dat_conf_parser *parser, DAT_PROVIDER_INFO *key)
{
	const char *api = parser->fields[FIELD_API].text;

	if (!*api || !strchr("ukUK", *api) ||
	    !parse_version(api + 1, &key->dapl_version_major, &key->dapl_version_minor))
		dat_conf_say(parser, DAT_CONF_ERROR,
			     "field 2 must be an API version such as u2.0, not '%s'", api);
	else if (strchr("UK", *api))
		dat_conf_say(parser, DAT_CONF_NOTE, "other readers want field 2 in lower case");
	return *api == 'k' || *api == 'K';
}

/* Tells a keyword from its negation by "non". OFED DAPL ignores what follows either. */
static bool parse_keyword(struct dat_conf_parser *parser, enum dat_conf_field_index index,
			  const char *negation)
{
	const char *word = parser->fields[index].text;
	const char *keyword = negation + strlen("non");
	bool affirmed = strncasecmp(word, keyword, strlen(keyword)) == 0;
	const char *meant = affirmed ? keyword : negation;

	if (strncasecmp(word, meant, strlen(meant)) != 0)
		dat_conf_say(parser, DAT_CONF_ERROR, "field %u must be %s or %s, not '%s'",
			     index + 1, keyword, negation, word);
	else if (strcasecmp(word, meant) != 0)
		dat_conf_say(parser, DAT_CONF_WARNING, "'%s' is taken as %s", word, meant);
	else if (strcmp(word, meant) != 0)
		dat_conf_say(parser, DAT_CONF_NOTE, "other readers want field %u in lower case",
			     index + 1);
	return affirmed;
}

/* Nothing uses the field, but a fault in it shows that the fields have shifted. */
static void check_provider_version(struct dat_conf_parser *parser)
{
	const char *text = parser->fields[FIELD_PROVIDER_VERSION].text;
	const char *dot = strchr(text, '.');
	DAT_UINT32 major, minor;

	if (!dot || dot == text || !parse_version(dot + 1, &major, &minor))
		dat_conf_say(parser, DAT_CONF_ERROR,
			     "field 6 must be a provider version such as dapl.2.0, not '%s'", text);
}

/* Leaves single spaces between the words and none around them. Returns the new length. */
static size_t squeeze_blanks(char *text)
{
	char *out = text;

	for (const char *in = text + strspn(text, BLANKS); *in; in += strspn(in, BLANKS)) {
		size_t length = strcspn(in, BLANKS);

		if (out != text)
			*out++ = ' ';
		memmove(out, in, length);
		out += length;
		in += length;
	}
	*out = '\0';
	return (size_t)(out - text);
}

/* Providers split the field at its first space, into a device and a port. */
static void normalise_ia_params(struct dat_conf_parser *parser)
{
	static const char default_port[] = " 0";
	char *params = parser->fields[FIELD_IA_PARAMS].text;
	const char *last = parser->fields[FIELD_PLATFORM_PARAMS].text;
	bool had_tab = strchr(params, '\t');
	size_t length = squeeze_blanks(params);

	if (had_tab)
		dat_conf_say(parser, DAT_CONF_NOTE, "a tab in field 7 is taken as a space");
	if (length == 0 || strchr(params, ' '))
		return;

	if (parser->field_count == FIELD_COUNT && *last && !last[strspn(last, DIGITS)]) {
		dat_conf_say(parser, DAT_CONF_ERROR,
			     "the port is in field 8; were quotes lost? Write \"%s %s\" \"\"",
			     params, last);
	} else if (length + sizeof(default_port) > DAT_CONF_MAX_FIELD) {
		dat_conf_say(parser, DAT_CONF_ERROR, "field 7 is too long to take a port");
	} else {
		memcpy(params + length, default_port, sizeof(default_port));
		dat_conf_say(parser, DAT_CONF_NOTE, "field 7 has no port, so 0 is taken");
	}
}

bool dat_conf_interpret(struct dat_conf_parser *parser, struct dat_conf_entry *entry)
{
	bool for_kernel, is_default;

	check_comment_mark(parser);
	check_field_count(parser);
	if (parser->failed)
		return false;

	*entry = (struct dat_conf_entry){
		.library = parser->fields[FIELD_LIBRARY].text,
		.ia_params = parser->fields[FIELD_IA_PARAMS].text,
		.path = parser->path,
		.line = parser->line,
	};
	parse_name(parser, &entry->key);
	for_kernel = parse_api(parser, &entry->key);
	entry->key.is_thread_safe = parse_keyword(parser, FIELD_THREAD_SAFETY, "nonthreadsafe");
	is_default = parse_keyword(parser, FIELD_DEFAULT, "nondefault");
	if (!*entry->library)
		dat_conf_say(parser, DAT_CONF_ERROR, "field 5 must name a library");
	check_provider_version(parser);
	normalise_ia_params(parser);

	if (parser->field_count < FIELD_COUNT)
		dat_conf_say(parser, DAT_CONF_WARNING, "field 8 is missing, and taken as empty");
	if (parser->continued)
		dat_conf_say(parser, DAT_CONF_WARNING, "other readers drop a continued line");

	if (for_kernel) {
		entry->role = DAT_CONF_KERNEL;
		dat_conf_say(parser, DAT_CONF_NOTE, "an entry for the kernel is skipped");
	} else if (!is_default) {
		entry->role = DAT_CONF_NONDEFAULT;
		dat_conf_say(parser, DAT_CONF_NOTE,
			     "a nondefault entry is neither listed nor opened");
	} else if (dat_conf_is_v1(entry) && dat_conf_v1_library(entry)) {
		dat_conf_say(parser, DAT_CONF_NOTE, "only libdat.so.1 opens this entry, with %s",
			     dat_conf_v1_library(entry));
	} else if (entry->key.dapl_version_major != DAT_VERSION_MAJOR) {
		dat_conf_say(parser, DAT_CONF_NOTE, "a DAT %d consumer cannot open this entry",
			     DAT_VERSION_MAJOR);
	}
	return !parser->failed;
}
