/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the conformance cases that the file TEST_CASES names, a line each, or else all of them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/conformance/fixture/runner.h"

static bool is_listed(const char *path, const struct test *test)
{
	const char *file = basename(test->file);
	char wanted[sizeof(test->name)], line[sizeof(test->name)];
	FILE *list = fopen(path, "re");
	bool found = false;

	if (!list)
		abort();
	snprintf(wanted, sizeof(wanted), "%.*s/%s\n", (int)strcspn(file, "."), file, test->title);
	while (!found && fgets(line, sizeof(line), list))
		found = strcmp(line, wanted) == 0;
	fclose(list);
	return found;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(register_test) __real_register_test;

void __wrap_register_test(struct test *test)
{
	const char *path = getenv("TEST_CASES");

	if (!path || test->child_only || is_listed(path, test))
		__real_register_test(test);
}
/* NOLINTEND(bugprone-reserved-identifier) */
