/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes arbitrary bytes safe for JSON, terminals and shells. main() has selected UTF-8. */
#include "datctl/text.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define LAST_CHARACTER 0x10ffff

void *must(void *allocation)
{
	if (!allocation)
		errx(EXIT_FAILURE, "out of memory");
	return allocation;
}

static char *escape(const char *bytes, bool for_terminal, size_t *columns)
{
	size_t left = strlen(bytes);
	char *result = must(malloc(left * strlen("\\xff") + 1)), *out = result;

	*columns = 0;
	while (left > 0) {
		wchar_t character = 0;
		size_t size = mbrtowc(&character, bytes, left, &(mbstate_t){ 0 });

		if (size > left || character > LAST_CHARACTER ||
		    (for_terminal && !iswprint((wint_t)character))) {
			size = 1;
			out += sprintf(out, "\\x%02x", (unsigned char)*bytes);
			*columns += strlen("\\xff");
		} else {
			out = mempcpy(out, bytes, size);
			*columns += (size_t)wcwidth(character);
		}
		bytes += size;
		left -= size;
	}
	*out = '\0';
	return result;
}

char *escaped(const char *bytes, size_t *columns)
{
	return escape(bytes, true, columns);
}

json_t *text(const char *bytes)
{
	json_t *string;
	size_t columns;
	char *valid;

	if (!bytes)
		return json_null();
	valid = escape(bytes, false, &columns);
	string = json_string(valid);
	free(valid);
	return string;
}

__attribute__((format(printf, 1, 0))) static char *formatted(const char *format, va_list args)
{
	char *result;

	return must(vasprintf(&result, format, args) < 0 ? NULL : result);
}

void set_text(json_t *object, const char *key, const char *bytes)
{
	json_object_set_new(object, key, text(bytes));
}

void set_textf(json_t *object, const char *key, const char *format, ...)
{
	va_list args;
	char *value;

	va_start(args, format);
	value = formatted(format, args);
	va_end(args);
	set_text(object, key, value);
	free(value);
}

const char *get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool has_text(const json_t *object, const char *key, const char *value)
{
	const char *found = get_text(object, key);

	return found && value && strcmp(found, value) == 0;
}

__attribute__((format(printf, 3, 0))) static void print_line(FILE *stream, const char *prefix,
							     const char *format, va_list args)
{
	char *raw = formatted(format, args);
	size_t columns;
	char *line = escaped(raw, &columns);

	fprintf(stream, "%s%s\n", prefix, line);
	free(line);
	free(raw);
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(stdout, "", format, args);
	va_end(args);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(stderr, "datctl: ", format, args);
	va_end(args);
}

char *shell_word(const char *bytes)
{
	static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
				    "0123456789+,-./:@_";
	static const char quote[] = "'\\''";
	char *word, *out;

	if (*bytes && !bytes[strspn(bytes, plain)])
		return must(strdup(bytes));
	out = word = must(malloc(strlen(bytes) * strlen(quote) + sizeof("''")));
	*out++ = '\'';
	for (; *bytes; bytes++)
		out = *bytes == '\'' ? stpcpy(out, quote) : mempcpy(out, bytes, 1);
	stpcpy(out, "'");
	return word;
}

char *read_all(FILE *file, size_t *size)
{
	char *all = NULL, block[BUFSIZ];
	FILE *copy = must(open_memstream(&all, size));
	size_t length;

	while ((length = fread(block, 1, sizeof(block), file)) > 0)
		fwrite(block, 1, length, copy);
	return must(fclose(copy) == 0 ? all : NULL);
}
