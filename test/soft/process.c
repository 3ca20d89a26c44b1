/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads /proc/self. */
#include "process.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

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
