/* SPDX-License-Identifier: BSD-2-Clause */
/* Commits the fault that its argument names. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static volatile int number = INT_MAX;
static char *volatile block;

static void *store(void *unused)
{
	number = 0;
	return unused;
}

int main(int argc, char **argv)
{
	const char *const fault = argv[argc - 1];
	pthread_t thread;

	if (!strcmp(fault, "overrun")) {
		block = malloc(1);
		block[1] = 0;
	} else if (!strcmp(fault, "leak")) {
		for (int i = 0; i < 100; i++)
			block = malloc(1);
	} else if (!strcmp(fault, "overflow")) {
		number = number + 1;
	} else if (!strcmp(fault, "race") && !pthread_create(&thread, NULL, store, NULL)) {
		/* TSan can miss two accesses that truly coincide. */
		while (number)
			continue;
		pthread_join(thread, NULL);
	}
	return 0;
}
