/* SPDX-License-Identifier: BSD-2-Clause */
/* Starts the processes of a measurement, and reads what one has used. */
#include <err.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/scale/scale.h"

static pthread_barrier_t *barrier;

static double read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static long count_files(const char *pattern)
{
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		errx(1, "cannot list %s", pattern);

	const long count = (long)found.gl_pathc;

	globfree(&found);
	return count;
}

static long proportional_kilobytes(void)
{
	FILE *const file = fopen("/proc/self/smaps_rollup", "re");
	long kilobytes = 0;
	char line[128];

	if (!file)
		err(1, "cannot read the memory in use");
	/* Not the libraries' pages, whose share depends on what else runs. */
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, "Pss_Anon:", 9) || !strncmp(line, "Pss_Shmem:", 10))
			kilobytes += strtol(strchr(line, ':') + 1, NULL, 10);
	fclose(file);
	return kilobytes;
}

struct times times_now(void)
{
	return (struct times){ read_clock(CLOCK_MONOTONIC), read_clock(CLOCK_PROCESS_CPUTIME_ID) };
}

struct usage usage_now(void)
{
	return (struct usage){ .kilobytes = proportional_kilobytes(),
			       .descriptors = count_files("/proc/self/fd/*"),
			       .threads = count_files("/proc/self/task/*") };
}

void *map_shared(size_t size)
{
	void *const memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot map %zu bytes", size);
	return memory;
}

void run_ranks(uint32_t count, void (*body)(uint32_t rank, void *context), void *context)
{
	pthread_barrierattr_t shared;
	int status;

	barrier = map_shared(sizeof(*barrier));
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(barrier, &shared, count);
	for (uint32_t rank = 0; rank < count; rank++) {
		const pid_t child = fork();

		if (child < 0)
			err(1, "cannot start process %u", rank);
		if (child)
			continue;
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		body(rank, context);
		exit(0);
	}
	while (wait(&status) > 0)
		if (status)
			errx(1, "a process failed");
}

void meet(void)
{
	if (barrier)
		pthread_barrier_wait(barrier);
}
