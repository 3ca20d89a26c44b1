/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads /proc/self, and finds unused addresses. */
#include "process.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "test/conformance/fixture/fixture.h"

/* Counts the lines that have the text, and gives the number that follows it in the last. */
static int search(const char *path, const char *text, size_t *number)
{
	FILE *file = fopen(path, "re");
	char line[512];
	int count = 0;

	if (!file)
		fail_at(HERE, "cannot read %s", path);
	while (fgets(line, sizeof(line), file)) {
		const char *found = strstr(line, text);

		if (found) {
			*number = strtoul(found + strlen(text), NULL, 10);
			count++;
		}
	}
	fclose(file);
	return count;
}

int count_mappings(const char *text)
{
	size_t unused;

	return search("/proc/self/maps", text, &unused);
}

int count_descriptors(void)
{
	glob_t found;
	int count;

	assert_int_equal(glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found), 0);
	count = (int)found.gl_pathc;
	globfree(&found);
	return count;
}

size_t resident_bytes(void)
{
	size_t kibibytes = 0;

	assert_int_equal(search("/proc/self/smaps_rollup", "Rss:", &kibibytes), 1);
	return kibibytes * KIB;
}

/* The middle of a wide gap, which fills from one end. No fixed address suits every sanitizer. */
static uint8_t *find_free_addresses(void)
{
	const size_t width = 16 * KIB * MIB;
	uint8_t *const gap = mmap(NULL, width, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(gap, MAP_FAILED);
	assert_int_equal(munmap(gap, width), 0);
	return gap + width / 2;
}

uint8_t *map_apart(size_t size)
{
	static uint8_t *next;
	uint8_t *const bytes = next ?: find_free_addresses();

	assert_ptr_equal(
		mmap(bytes, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		bytes);
	next = bytes + 4 * (size / MIB + 1) * MIB;
	return bytes;
}
