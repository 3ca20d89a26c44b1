/* SPDX-License-Identifier: BSD-2-Clause */
/* What every fuzz target uses: checks, reading its input, and making its seeds. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CHECK(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

struct input {
	const uint8_t *bytes;
	size_t size;
};

/* Each target defines these. The first runs once, and saves the seeds. */
void fuzz_prepare(void);
void fuzz_run(struct input input);

/* Past the end, the first gives fewer bytes and the others give zeros. */
struct input input_take(struct input *input, size_t size);
void input_copy(struct input *input, void *to, size_t size);
uint32_t input_number(struct input *input, size_t width);

struct seed {
	uint8_t bytes[4096];
	size_t size;
};

void seed_add(struct seed *seed, const void *bytes, size_t size);
void seed_add_number(struct seed *seed, uint32_t number, size_t width);
/* Runs it, and writes it to the directory that FUZZ_SEEDS names, if any. */
void seed_save(const struct seed *seed);

#define SEED_ADD(seed, ...) \
	seed_add(seed, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* file.c. Until it is called with null, every file that is opened has these contents. */
void fuzz_set_file(const struct input *contents);

#endif
