/* SPDX-License-Identifier: BSD-2-Clause */
/* libFuzzer's entry points, and the helpers for inputs and seeds. */
#include "fuzz.h"

#include <endian.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
	abort();
}

struct input input_take(struct input *input, size_t size)
{
	const struct input part = { input->bytes, MIN(size, input->size) };

	input->bytes += part.size;
	input->size -= part.size;
	return part;
}

void input_copy(struct input *input, void *to, size_t size)
{
	const struct input part = input_take(input, size);

	memset(mempcpy(to, part.bytes, part.size), 0, size - part.size);
}

uint32_t input_number(struct input *input, size_t width)
{
	uint32_t number = 0;

	input_copy(input, &number, width);
	return le32toh(number);
}

void seed_add(struct seed *seed, const void *bytes, size_t size)
{
	CHECK(size <= sizeof(seed->bytes) - seed->size);
	memcpy(seed->bytes + seed->size, bytes, size);
	seed->size += size;
}

void seed_add_number(struct seed *seed, uint32_t number, size_t width)
{
	seed_add(seed, &(uint32_t){ htole32(number) }, width);
}

void seed_save(const struct seed *seed)
{
	static unsigned int count;
	const char *const directory = getenv("FUZZ_SEEDS");
	char path[PATH_MAX];

	fuzz_run((struct input){ seed->bytes, seed->size });
	if (!directory)
		return;
	snprintf(path, sizeof(path), "%s/seed-%u", directory, ++count);

	FILE *const file = fopen(path, "we");

	CHECK(file && fwrite(seed->bytes, 1, seed->size, file) == seed->size && !fclose(file));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	fuzz_prepare();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_run((struct input){ bytes, size });
	return 0;
}
