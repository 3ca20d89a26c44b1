/* SPDX-License-Identifier: BSD-2-Clause */
/* Catches the signals that stop a run, and pins threads. */
#include "dapltest/process.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "dapltest/clock.h"
#include "dapltest/command.h"

/* timeout, sudo and job launchers can deliver one request to stop several times in a row. */
#define REPEAT_NS NS_PER_S

static atomic_int stop_signal;
static _Atomic uint64_t first_signal_ns;

void process_end_by(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

static void note_signal(int number)
{
	uint64_t now = now_ns(), first = 0;

	if (atomic_compare_exchange_strong(&first_signal_ns, &first, now))
		atomic_store(&stop_signal, number);
	else if (now > first + REPEAT_NS)
		process_end_by(number);
}

void process_prepare(void)
{
	const struct sigaction stop = { .sa_handler = note_signal, .sa_flags = SA_RESTART };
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
