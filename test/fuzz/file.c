/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives a parser the input as a file, so that no path that the fuzzer invents is ever opened. */
#include <sanitizer/asan_interface.h>
#include <stdio.h>

#include "fuzz.h"

FILE *__real_fopen(const char *path, const char *mode);
size_t __real_fread(void *buffer, size_t size, size_t count, FILE *file);

static const struct input *file_contents;

void fuzz_set_file(const struct input *contents)
{
	file_contents = contents;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	if (!file_contents)
		return __real_fopen(path, mode);
	return fmemopen((void *)file_contents->bytes, file_contents->size, "r");
}

/* The parsers read into a large buffer. Whatever lies past the text and its zero is off limits. */
size_t __wrap_fread(void *buffer, size_t size, size_t count, FILE *file)
{
	const size_t taken = __real_fread(buffer, size, count, file);

	if (file_contents && taken < count)
		__asan_poison_memory_region((char *)buffer + taken + 1, count - taken - 1);
	return taken;
}
