/* SPDX-License-Identifier: BSD-2-Clause */
/* The dat.conf parser reads files as people write them, or names the line and the cause. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "dat/conf/conf.h"

#define MIDDLE " u2.0 nonthreadsafe default libp.so.2 dapl.2.0 "
#define LINE(name) name MIDDLE "\"ib0 0\" \"\""
#define AMID(line) LINE("a") "\n" line "\n" LINE("z") "\n"
#define TEXT(literal) literal, sizeof(literal) - 1

/* A line that is dropped with one error, at no cost to its neighbours. */
#define BAD(title, line, cause) \
	{ \
		title, TEXT(AMID(line)), "a z", "error 2", cause \
	}

struct sample {
	const char *title;
	const char *text;
	size_t size;
	const char *entries; /* each with whatever sets it apart from LINE() */
	const char *diagnostics;
	const char *cause; /* part of some diagnostic */
};

static struct sample samples[] = {
	{ "empty", TEXT(""), "", "warning 0", "no entries" },
	{ "comments only", TEXT("# a \"quote, \xe2\x80\x9c and \\\n\n \t\n"), "", "warning 0",
	  "no entries" },
	{ "no final newline", TEXT(LINE("a")), "a", "", "" },
	{ "comment after an entry", TEXT(LINE("a#1") " # b\\\n" LINE("c") "#d"), "a#1 c", "", "" },
	{ "entry behind another format's comment mark", TEXT(AMID(LINE("//b"))), "a //b z",
	  "warning 2", "only # starts one" },
	{ "mixed line ends", TEXT(LINE("a") "\n" LINE("b") "\r\n" LINE("c") "\n\n\n"), "a b c",
	  "note 2", "CRLF" },
	{ "CRLF", TEXT("#\r\n\r\n" LINE("a") "\r\nbad\r\n"), "a", "note 1 error 4", "CRLF" },
	{ "CR", TEXT(LINE("a") "\r" LINE("b") "\r"), "a b", "note 1", "" },
	{ "byte-order marks", TEXT("\xef\xbb\xbf" LINE("a") "\n\xef\xbb\xbf#\n"), "a", "", "" },
	{ "tabs and padding",
	  TEXT("  a\tu2.0 \t nonthreadsafe\tdefault libp.so.2  dapl.2.0\t\" ib0  0 \"\t\"\"\t"),
	  "a", "", "" },
	{ "tab in field 7", TEXT("a" MIDDLE "\"mlx5_0\t2\" \"\""), "a(mlx5_0 2)", "note 1", "tab" },
	{ "no port", TEXT("a" MIDDLE "\"192.0.2.1\" \"\"\nb" MIDDLE "ib0 \"\""), "a(192.0.2.1 0) b",
	  "note 1 note 2", "no port" },
	{ "another vendor's entry",
	  TEXT("a u2.0 nonthreadsafe default /l/p.a(p.o) V.1.1 \"/dev/r 1 x\" \" \""),
	  "a</l/p.a(p.o)>(/dev/r 1 x)", "", "" },
	{ "blank field 7", TEXT("a" MIDDLE "\" \" \"it\xe2\x80\x99s\""), "a()", "", "" },
	{ "quoted path",
	  TEXT("a u2.0 nonthreadsafe default \"/my \\\"l\\\\b\" dapl.2.0 \"ib0 0\" \"\""),
	  "a</my \"l\\b>", "", "" },
	{ "name in UTF-8", TEXT(LINE("r\xc3\xa9seau-\xc3\xa0")), "r\xc3\xa9seau-\xc3\xa0", "", "" },
	{ "letter case",
	  TEXT(LINE("a") "\nA U2.0 NonThreadSafe DEFAULT libp.so.2 dapl.2.0 \"ib0 0\" \"\""), "a A",
	  "note 2 note 2 note 2", "lower case" },
	{ "keyword with a tail",
	  TEXT("a u2.0 threadsafe1 default libp.so.2 dapl.2.0 \"ib0 0\" \"\""), "a[ts]",
	  "warning 1", "taken as threadsafe" },
	{ "seven fields", TEXT(AMID("b" MIDDLE "\"ib0 0\"")), "a b z", "warning 2", "field 8" },
	{ "continued line",
	  TEXT(AMID("b u2.0 nonthreadsafe \\ \n\tdefault libp.so.2\\\ndapl.2.0 \"ib0 \\\n0\" "
		    "\"\"") "bad"),
	  "a b z", "warning 2 error 7", "continued" },
	{ "stray backslash", TEXT(AMID(LINE("b") " \\")), "a b z", "warning 2", "continued" },
	{ "stray backslash after seven fields", TEXT(AMID("b" MIDDLE "\"ib0 0\" \\")), "a b z",
	  "warning 2 warning 2", "continued" },
	{ "field 8 on a continued line", TEXT(AMID("b" MIDDLE "\"ib0 0\" \\\n \"\"")), "a b z",
	  "warning 2", "continued" },
	{ "other APIs",
	  TEXT("a u1.2 nonthreadsafe default libp.so.2 dapl.1.2 \"ib0 0\" \"\"\n"
	       "b k2.0 nonthreadsafe default libp.so.2 dapl.2.0 \"ib0 0\" \"\""),
	  "a[u1.2] b[kernel]", "note 1 note 2", "cannot open" },
	{ "repeated keys",
	  TEXT("a u2.0 nonthreadsafe nondefault libp.so.2 dapl.2.0 \"ib0 0\" \"\"\n" AMID(
		  LINE("a")) "a u2.0 threadsafe default libp.so.2 dapl.2.0 \"ib0 0\" \"\""),
	  "a[nondefault] a a[fallback] z a[ts]", "note 1 note 3", "tried only if" },
	{ "UTF-16", TEXT("\xff\xfe#\0\n\0"), "", "error 1", "UTF-16" },
	{ "UTF-16 without a mark", TEXT("\0#\0\n"), "", "error 1", "UTF-16" },
	{ "backslash at the very end", TEXT("a \"\\"), "", "error 1 warning 0", "not closed" },
	BAD("comment of another format", "; old fabric", "only # starts one"),
	BAD("open quote", "b" MIDDLE "\"ib0 0\" \"", "quote in field 8 is not closed"),
	BAD("missing quote", "b" MIDDLE "ib0 0\" \"\"", "quote inside field 8"),
	BAD("single quotes", "b" MIDDLE "'ib0' ''", "single quotes in field 7"),
	BAD("curly quotes", "b" MIDDLE "\xe2\x80\x9cib0\xe2\x80\x9d \"\"",
	    "quote U+201C in field 7"),
	BAD("Windows-1252 quotes", "b" MIDDLE "\x93ib0 0\x94 \"\"", "typographic quote"),
	BAD("no-break space",
	    "b" MIDDLE "\"ib0\xc2\xa0"
	    "0\" \"\"",
	    "space U+00A0 in field 7"),
	BAD("en dash", LINE("ofa\xe2\x80\x93v2"), "dash U+2013 in field 1"),
	BAD("zero byte", LINE("b\0c"), "U+0000"),
	BAD("terminal escape", LINE("\033[2J"), "control character U+001B"),
	BAD("both quotes lost", "b" MIDDLE "ib1 0 ", "Write \"ib1 0\" \"\""),
	BAD("field 7's quotes lost", "b" MIDDLE "ib1 0 \"\"", "field 7 needs quotes"),
	BAD("too few fields", "b" MIDDLE, "expected 8 fields, found 6"),
	BAD("two entries on a line", LINE("b") " " LINE("c"), "found 16"),
	BAD("empty name", LINE("\"\""), "name has 0 bytes"),
	BAD("API without a dot", "b u2 nonthreadsafe default l dapl.2.0 \"ib0 0\" \"\"", "field 2"),
	BAD("API past 32 bits", "b u4294967298.0 threadsafe default l d.2.0 \"ib0 0\" \"\"",
	    "field 2"),
	BAD("bad thread safety", "b u2.0 safe default l dapl.2.0 \"ib0 0\" \"\"", "not 'safe'"),
	BAD("bad default", "b u2.0 threadsafe non l dapl.2.0 \"ib0 0\" \"\"", "field 4"),
	BAD("empty library", "b u2.0 threadsafe default \"\" dapl.2.0 \"ib0 0\" \"\"", "field 5"),
	BAD("version without a dot", "b u2.0 threadsafe default l dapl \"ib0 0\" \"\"", "field 6"),
};

struct result {
	struct dat_conf conf;
	int error;
	char diagnostics[256];
	char causes[1024];
};

#define APPEND(buffer, ...) \
	snprintf((buffer) + strlen(buffer), sizeof(buffer) - strlen(buffer), __VA_ARGS__)

static void collect(const struct dat_conf_diagnostic *diagnostic, void *context)
{
	static const char *const severities[] = { "error", "warning", "note" };
	struct result *result = context;

	APPEND(result->diagnostics, "%s%s %u", *result->diagnostics ? " " : "",
	       severities[diagnostic->severity], diagnostic->line);
	APPEND(result->causes, "%s\n", diagnostic->cause);
}

static struct result read_path(const char *path)
{
	struct result result = { 0 };

	result.error = dat_conf_read(&result.conf, path, collect, &result);
	return result;
}

static struct result read_text(const char *text, size_t size)
{
	int fd = memfd_create("dat.conf", 0);
	struct result result;
	char path[32];

	assert_int_equal(write(fd, text, size), size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	result = read_path(path);
	close(fd);
	return result;
}

static void assert_cause(const struct result *result, const char *cause)
{
	if (!strstr(result->causes, cause))
		fail_msg("'%s' is not in: %s", cause, result->causes);
}

static void check_sample(void **state)
{
	static const char *const roles[] = { "", "[fallback]", "[nondefault]", "[kernel]" };
	const struct sample *sample = *state;
	struct result result = read_text(sample->text, sample->size);
	char entries[1024] = "";

	for (size_t i = 0; i < result.conf.count; i++) {
		const struct dat_conf_entry *entry = result.conf.entries[i];
		const DAT_PROVIDER_INFO *key = &entry->key;

		APPEND(entries, "%s%s%s%s", i ? " " : "", key->ia_name, roles[entry->role],
		       key->is_thread_safe ? "[ts]" : "");
		if (key->dapl_version_major != 2 || key->dapl_version_minor != 0)
			APPEND(entries, "[u%u.%u]", key->dapl_version_major,
			       key->dapl_version_minor);
		if (strcmp(entry->library, "libp.so.2") != 0)
			APPEND(entries, "<%s>", entry->library);
		if (strcmp(entry->ia_params, "ib0 0") != 0)
			APPEND(entries, "(%s)", entry->ia_params);
	}
	dat_conf_free(&result.conf);
	assert_string_equal(entries, sample->entries);
	assert_string_equal(result.diagnostics, sample->diagnostics);
	assert_cause(&result, sample->cause);
}

static char big[DAT_CONF_MAX_BYTES + 2];

static void expect(struct result result, int error, size_t count, const char *cause)
{
	assert_int_equal(result.error, error);
	assert_int_equal(result.conf.count, count);
	assert_cause(&result, cause);
	dat_conf_free(&result.conf);
}

static void fields_have_a_limit(void **state)
{
	static const char library[] = "a u2.0 threadsafe default %0*d d.2.0 \"ib0 0\" \"\"";

	(void)state;
	expect(read_text(big, sprintf(big, LINE("%0*d"), 255, 0)), 0, 1, "");
	expect(read_text(big, sprintf(big, LINE("%0*d"), 256, 0)), 0, 0, "1 to 255");
	expect(read_text(big, sprintf(big, library, 4095, 0)), 0, 1, "");
	expect(read_text(big, sprintf(big, library, 4096, 0)), 0, 0, "longer than 4095");
	expect(read_text(big, sprintf(big, "a" MIDDLE "%0*d", 4093, 0)), 0, 1, "");
	expect(read_text(big, sprintf(big, "a" MIDDLE "%0*d", 4094, 0)), 0, 0, "too long");
}

static void files_have_a_limit(void **state)
{
	size_t size = 0;

	(void)state;
	for (int i = 0; i < DAT_CONF_MAX_ENTRIES; i++)
		size += sprintf(big + size, LINE("n%d") "\n", i);
	memset(big + size, '#', sizeof(big) - size);
	expect(read_text(big, DAT_CONF_MAX_BYTES), 0, DAT_CONF_MAX_ENTRIES, "");
	expect(read_text(big, DAT_CONF_MAX_BYTES + 1), EFBIG, 0, "larger than 1048576 bytes");
	size += sprintf(big + size, LINE("last"));
	expect(read_text(big, size), E2BIG, 0, "more than 4096 entries");
}

static void unreadable_files_say_why(void **state)
{
	(void)state;
	expect(read_path("/dev/zero"), EFBIG, 0, "larger than");
	expect(read_path("/"), EISDIR, 0, strerror(EISDIR));
	expect(read_path("/nonexistent/dat.conf"), ENOENT, 0, strerror(ENOENT));
}

#define SAMPLE_COUNT (sizeof(samples) / sizeof(samples[0]))

int main(void)
{
	struct CMUnitTest tests[SAMPLE_COUNT + 3] = {
		[SAMPLE_COUNT] = cmocka_unit_test(fields_have_a_limit),
		cmocka_unit_test(files_have_a_limit),
		cmocka_unit_test(unreadable_files_say_why),
	};

	for (size_t i = 0; i < SAMPLE_COUNT; i++)
		tests[i] = (struct CMUnitTest){ samples[i].title, check_sample, NULL, NULL,
						&samples[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
