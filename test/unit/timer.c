/* SPDX-License-Identifier: BSD-2-Clause */
/* The timer heap gives the earliest of whatever mix of starts, moves and stops it has seen. */
#include "dapl/timer.h"

#include "unit.h"

enum {
	TIMERS = 200,
	STEPS = 50000
};

static struct dapl_timer timers[TIMERS];
static struct dapl_timer_heap heap;

static uint64_t earliest_by_search(void)
{
	uint64_t earliest = DAPL_NEVER;

	for (size_t i = 0; i < TIMERS; i++)
		if (timers[i].running)
			earliest = MIN(earliest, timers[i].deadline);
	return earliest;
}

static void agrees_with_a_search(DAPL_UNUSED void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (int step = 0; step < STEPS; step++) {
		struct dapl_timer *const timer = &timers[nrand48(seed) % TIMERS];
		const long action = nrand48(seed) % 4;

		if (action < 2)
			dapl_timer_heap_add(&heap, timer, nrand48(seed) % 1000);
		else if (action == 2 || !heap.earliest)
			dapl_timer_heap_remove(&heap, timer);
		else
			dapl_timer_heap_remove(&heap, heap.earliest);
		assert_int_equal(heap.earliest ? heap.earliest->deadline : DAPL_NEVER,
				 earliest_by_search());
	}
	while (heap.earliest)
		dapl_timer_heap_remove(&heap, heap.earliest);
	assert_int_equal(earliest_by_search(), DAPL_NEVER);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(agrees_with_a_search) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
