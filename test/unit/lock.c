/* SPDX-License-Identifier: BSD-2-Clause */
/* A biased lock excludes other threads while its bias is given, used and revoked. */
#include "dapl/lock.h"

#include <pthread.h>

#include "dapl/sleep.h"
#include "unit.h"

enum {
	INTRUSIONS = 200,
	THREADS = 2 * DAPL_LOCK_FAVOURITES,
	TURNS = 100000
};

const bool dapl_locks_are_biased = true;

static struct dapl_lock lock;
static volatile uint64_t guarded;
static atomic_bool stop;
static pthread_barrier_t all_done;

/* Slow enough that two threads inside at once lose a count. */
static void count_once(void)
{
	DAPL_GUARD(&lock);
	const uint64_t before = guarded;

	dapl_cpu_relax();
	guarded = before + 1;
}

static void *count_until_stopped(void *total)
{
	for (; !stop; ++*(uint64_t *)total)
		count_once();
	return NULL;
}

static void another_thread_gets_in_safely(DAPL_UNUSED void **state)
{
	const uint64_t deadline = dapl_now() + 120 * DAPL_SECOND;
	uint64_t total = 0;
	pthread_t favourite;
	int intrusions = 0;

	assert_int_equal(pthread_create(&favourite, NULL, count_until_stopped, &total), 0);
	while (intrusions < INTRUSIONS && dapl_now() < deadline) {
		dapl_nap(100 * DAPL_MICROSECOND);
		if (lock.bias) {
			count_once();
			intrusions++;
		}
	}
	stop = true;
	pthread_join(favourite, NULL);
	assert_int_equal(intrusions, INTRUSIONS);
	assert_int_equal(guarded, total + INTRUSIONS);
}

static void *count_a_while(DAPL_UNUSED void *argument)
{
	for (int i = 0; i < TURNS; i++)
		count_once();
	pthread_barrier_wait(&all_done);
	return NULL;
}

static void more_threads_than_favourites(DAPL_UNUSED void **state)
{
	pthread_t threads[THREADS];

	guarded = 0;
	pthread_barrier_init(&all_done, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, count_a_while, NULL), 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(guarded, (uint64_t)THREADS * TURNS);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(another_thread_gets_in_safely),
					    cmocka_unit_test(more_threads_than_favourites) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
