/* SPDX-License-Identifier: BSD-2-Clause */
/* Splits dat.conf's text into records and fields: blanks, quotes, comments and line ends. */
#include "dat/conf/record.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/macros.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Characters that come from pasting, and look like plain ones or like nothing. */
static const struct {
	unsigned int first, last;
	const char *what;
} impostors[] = {
	{ 0x0000, 0x0008, "control character" }, { 0x000a, 0x001f, "control character" },
	{ 0x0091, 0x0094, "typographic quote" }, /* in Windows-1252 */
	{ 0x007f, 0x009f, "control character" }, { 0x00a0, 0x00a0, "special space" },
	{ 0x00ad, 0x00ad, "typographic dash" },	 { 0x2000, 0x200f, "special space" },
	{ 0x2010, 0x2015, "typographic dash" },	 { 0x2018, 0x201f, "typographic quote" },
	{ 0x2028, 0x202f, "special space" },	 { 0x205f, 0x2060, "special space" },
	{ 0x2212, 0x2212, "typographic dash" },	 { 0x3000, 0x3000, "special space" },
	{ 0xfeff, 0xfeff, "special space" },
};

void dat_conf_say(struct dat_conf_parser *parser, enum dat_conf_severity severity,
		  const char *format, ...)
{
	char cause[256];
	struct dat_conf_diagnostic diagnostic = { severity, parser->path, parser->line, cause };
	va_list args;

	if (parser->failed)
		return;
	parser->failed = severity == DAT_CONF_ERROR;
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	parser->report(&diagnostic, parser->context);
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static bool at_line_end(const struct dat_conf_parser *parser, const char *position)
{
	return position == parser->end || *position == '\n' || *position == '\r';
}

/* Moves past the rest of the line and its LF, CRLF or CR. */
static void finish_line(struct dat_conf_parser *parser)
{
	while (!at_line_end(parser, parser->next))
		parser->next++;
	if (*parser->next == '\r') {
		if (!parser->seen_cr)
			dat_conf_say(parser, DAT_CONF_NOTE,
				     "other readers want LF line ends, not CRLF");
		parser->seen_cr = true;
		parser->next++;
	}
	parser->next += *parser->next == '\n';
	parser->next_line++;
}

/* If a backslash ends the line here, moves to the next line. */
static bool take_continuation(struct dat_conf_parser *parser)
{
	const char *after = parser->next + 1;

	if (*parser->next != '\\' || !at_line_end(parser, after + strspn(after, " \t")))
		return false;
	finish_line(parser);
	parser->continued = true;
	return true;
}

/*
 * Decodes UTF-8, without regard to the process's locale. A byte that starts no valid sequence
 * stands for itself, as in Latin-1.
 */
static unsigned int decode(const char *text, size_t *size)
{
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : bytes[0] >= 0xc2 ? 2 : 1;
	unsigned int code = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);

	*size = 1;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return bytes[0];
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	*size = length;
	return code;
}

static void refuse_impostor(struct dat_conf_parser *parser, unsigned int code)
{
	for (size_t i = 0; i < ARRAY_SIZE(impostors); i++) {
		if (code >= impostors[i].first && code <= impostors[i].last)
			dat_conf_say(parser, DAT_CONF_ERROR,
				     "%s U+%04X in field %u; retype the line in plain characters",
				     impostors[i].what, code, parser->field_count);
	}
}

/* Appends the next character to the field, and returns the field's new length. */
static size_t take_character(struct dat_conf_parser *parser, struct dat_conf_field *field,
			     size_t length)
{
	bool free_text = field->quoted && field == &parser->fields[FIELD_PLATFORM_PARAMS];
	const char *character = parser->next;
	size_t size;
	unsigned int code = decode(character, &size);

	parser->next += size;
	if (!free_text)
		refuse_impostor(parser, code);
	if (length + size >= sizeof(field->text)) {
		dat_conf_say(parser, DAT_CONF_ERROR, "field %u is longer than %d bytes",
			     parser->field_count, DAT_CONF_MAX_FIELD - 1);
		return length;
	}
	memcpy(field->text + length, character, size);
	field->text[length + size] = '\0';
	return length + size;
}

static void take_quoted(struct dat_conf_parser *parser, struct dat_conf_field *field)
{
	size_t length = 0;

	parser->next++;
	while (*parser->next != '"') {
		if (at_line_end(parser, parser->next)) {
			dat_conf_say(parser, DAT_CONF_ERROR, "the quote in field %u is not closed",
				     parser->field_count);
			return;
		}
		if (take_continuation(parser))
			continue;
		parser->next += *parser->next == '\\';
		length = take_character(parser, field, length);
	}
	parser->next++;
}

static void take_word(struct dat_conf_parser *parser, struct dat_conf_field *field)
{
	size_t length = 0;

	if (*parser->next == '\'')
		dat_conf_say(parser, DAT_CONF_ERROR, "single quotes in field %u; use double quotes",
			     parser->field_count);
	while (!at_line_end(parser, parser->next) && !is_blank(*parser->next) &&
	       !take_continuation(parser)) {
		if (*parser->next == '"')
			dat_conf_say(parser, DAT_CONF_ERROR,
				     "a quote inside field %u; is a space or a quote missing?",
				     parser->field_count);
		length = take_character(parser, field, length);
	}
}

static void take_field(struct dat_conf_parser *parser)
{
	unsigned int index = parser->field_count++;
	struct dat_conf_field *field = &parser->fields[index < FIELD_COUNT ? index : FIELD_COUNT];

	field->text[0] = '\0';
	field->quoted = *parser->next == '"';
	if (field->quoted)
		take_quoted(parser, field);
	else
		take_word(parser, field);
}

/* After a continuation. Field 8 may be left out, so a word in its place starts the next entry. */
static bool is_complete(const struct dat_conf_parser *parser)
{
	if (parser->field_count == FIELD_COUNT - 1 && parser->fields[FIELD_IA_PARAMS].quoted)
		return parser->next[strspn(parser->next, " \t")] != '"';
	return parser->field_count >= FIELD_COUNT;
}

bool dat_conf_next_record(struct dat_conf_parser *parser)
{
	if (parser->next == parser->end)
		return false;
	parser->line = parser->next_line;
	parser->field_count = 0;
	parser->continued = false;
	parser->failed = false;

	/* On any line, because files get concatenated. */
	if (strncmp(parser->next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		parser->next += strlen(BYTE_ORDER_MARK);

	while (!at_line_end(parser, parser->next) && *parser->next != '#') {
		if (is_blank(*parser->next))
			parser->next++;
		else if (!take_continuation(parser))
			take_field(parser);
		else if (is_complete(parser))
			return true; /* a stray backslash must not swallow the next entry */
	}
	finish_line(parser);
	return true;
}
