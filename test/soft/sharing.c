/* SPDX-License-Identifier: BSD-2-Clause */
/* How soon a polling consumer gives up its CPU, which depends on who else wants it. */
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "twins.h"

/* On a thread that pretends, a yield takes as long as the test says. */
static __thread struct {
	bool pretends, yielded;
	unsigned int microseconds;
} scheduler;

int sched_yield(void)
{
	if (!scheduler.pretends)
		return (int)syscall(SYS_sched_yield);
	for (const uint64_t end = now() + scheduler.microseconds; now() < end;)
		;
	scheduler.yielded = true;
	return 0;
}

/* The polls of an empty EVD from one yield to the next, once the provider has had time to adapt. */
static unsigned int spin_when_a_yield_takes(unsigned int microseconds)
{
	unsigned int polls = 0;
	DAT_EVENT event;

	/* The connection must count as busy. */
	exchange(&client, &server);
	scheduler.microseconds = microseconds;
	scheduler.pretends = true;
	for (int yields = 0; yields < 10; yields++)
		for (polls = 0, scheduler.yielded = false; !scheduler.yielded; polls++)
			assert_error(dat_evd_dequeue(client.recv_evd, &event), DAT_QUEUE_EMPTY);
	scheduler.pretends = false;
	return polls;
}

static void expect_adaptation(void)
{
	const unsigned int nobody = 0, another_rank = 20, a_busy_thread = 2 * MILLISECONDS;

	connect_sides(&client, &server);
	eventually(spin_when_a_yield_takes(another_rank) < 32);
	eventually(spin_when_a_yield_takes(nobody) > 100);
	eventually(spin_when_a_yield_takes(another_rank) < 32);
	eventually(spin_when_a_yield_takes(a_busy_thread) > 100);
}

TEST(only_ranks_that_take_turns_get_the_cpu_at_once_over_shm, OVER_SHM)
{
	expect_adaptation();
}

TEST(only_ranks_that_take_turns_get_the_cpu_at_once_over_tcp, OVER_TCP)
{
	expect_adaptation();
}
