/* SPDX-License-Identifier: BSD-2-Clause */
/* Catches the signals that stop a run, and pins threads. */
#include "process.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "command.h"

static atomic_int stop_signal;

static void note_signal(int number)
{
	atomic_store(&stop_signal, number);
}

void process_prepare(void)
{
	/* The same signal a second time ends the process at once. */
	const struct sigaction stop = { .sa_handler = note_signal,
					.sa_flags = (int)(SA_RESETHAND | SA_RESTART) };
	struct rlimit files;

	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
	signal(SIGPIPE, SIG_IGN);

	/* A connection may cost several descriptors. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

int process_stop_signal(void)
{
	return atomic_load_explicit(&stop_signal, memory_order_relaxed);
}

bool process_pin(uint32_t cpu)
{
	cpu_set_t set;

	if (cpu == ANY_CPU)
		return true;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(0, sizeof(set), &set);
}
