/* SPDX-License-Identifier: BSD-2-Clause */
/* The memory and CPU that a connection costs, when idle and when flooded. */
#include <sys/resource.h>

#include "process.h"
#include "twins.h"

#define FLOOD_DEPTH 32768
#define FLOOD_MEMORY (4 * MIB)

/* Message i is the pattern from offset i on. All are posted before the first receive. */
static void flood(size_t count, size_t length)
{
	const DAT_CONN_QUAL qualifier = open_twins();
	const struct region pattern = new_region(own, length + count);
	const struct region landing = new_region(own, length);
	size_t before;

	fill_pattern(pattern.bytes, pattern.size, 1);
	own->request_evd = new_evd(own, FLOOD_DEPTH, DAT_EVD_DTO_FLAG);
	set_depths(own, DEFAULT_DEPTH, FLOOD_DEPTH);
	connect_twin_eps(own, qualifier);
	before = resident_bytes();
	meet();
	for (size_t i = 0; !is_parent && i < count; i++)
		post_range(own, DAT_DTO_SEND, &pattern, NULL, i, length);
	meet();
	sleep_for(10 * QUIET);
	expect_no_event(own->request_evd);
	if (is_parent)
		assert_in_range(resident_bytes(), 0, before + FLOOD_MEMORY);
	/* Nor does either end spin while it waits. */
	expect_idle();
	meet();

	for (size_t i = 0; i < count; i++) {
		if (!is_parent) {
			expect_range(own, DAT_DTO_SEND, length);
			continue;
		}
		post_range(own, DAT_DTO_RECEIVE, &landing, NULL, 0, length);
		expect_range(own, DAT_DTO_RECEIVE, length);
		assert_int_equal(memcmp(landing.bytes, pattern.bytes + i, length), 0);
	}
}

TWIN_TEST_ON_BOTH_LINKS(a_flood_of_small_sends_is_held_back_and_arrives_later)
{
	flood(FLOOD_DEPTH, KIB);
}

TWIN_TEST_ON_EVERY_PATH(a_flood_of_bulk_sends_is_held_back_and_arrives_later)
{
	flood(256, 256 * KIB);
}

#define MANY 1000
#define BULK (256 * KIB)

static struct side connections[MANY];
static struct region near, far;

static DAT_CONN_QUAL open_for_many(void)
{
	const DAT_CONN_QUAL qualifier = open_twins();
	struct rlimit limit;

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
	limit.rlim_cur = limit.rlim_max;
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	near = new_region(own, BULK);
	memset(near.bytes, 1, BULK);
	far = swap_regions(&near);
	return qualifier;
}

static void connect_many(DAT_CONN_QUAL qualifier, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		connections[i] = with_new_ep(own);
		connect_twin_eps(&connections[i], qualifier);
	}
}

static void write_repeatedly(const struct side *side, int count, size_t length)
{
	for (int i = 0; i < count + DEFAULT_DEPTH; i++) {
		if (i >= DEFAULT_DEPTH)
			expect_range(side, DAT_DTO_RDMA_WRITE, length);
		if (i < count)
			post_range(side, DAT_DTO_RDMA_WRITE, &near, &far, 0, length);
	}
}

/* Goes through every buffer that a link has, both ways. The send comes before its receive. */
static void exercise(const struct side *side)
{
	write_repeatedly(side, 256, 8);
	write_repeatedly(side, 3, 100 * KIB);
	post_range(side, DAT_DTO_SEND, &near, NULL, 0, BULK);
	meet();
	post_range(side, DAT_DTO_RECEIVE, &near, NULL, 0, BULK);
	expect_range(side, DAT_DTO_RECEIVE, BULK);
	expect_range(side, DAT_DTO_SEND, BULK);
}

static size_t each_holds(size_t before)
{
	return (resident_bytes() - before) / MANY;
}

static void expect_to_shrink(size_t before)
{
	const uint64_t give_up = now() + 5 * (uint64_t)SECONDS;

	while (each_holds(before) > 64 * KIB && now() < give_up)
		sleep_for(200 * MILLISECONDS);
	assert_in_range(each_holds(before), 0, 64 * KIB);
}

TWIN_TEST_ON_BOTH_LINKS(an_idle_connection_keeps_at_most_64_kib)
{
	const DAT_CONN_QUAL qualifier = open_for_many();
	const size_t before = resident_bytes();

	connect_many(qualifier, MANY);
	assert_in_range(each_holds(before), 0, 64 * KIB);
	meet();
	for (size_t i = 0; i < MANY; i++)
		exercise(&connections[i]);
	meet();
	expect_to_shrink(before);
	meet();
	/* What was given back was not in use. */
	exercise(&connections[0]);
	for (size_t i = 0; i < BULK; i++)
		assert_int_equal(near.bytes[i], 1);
}

/* By every thread but the caller. */
static long count_switches(void)
{
	struct rusage process, thread;

	getrusage(RUSAGE_THREAD, &thread);
	getrusage(RUSAGE_SELF, &process);
	return process.ru_nvcsw + process.ru_nivcsw - thread.ru_nvcsw - thread.ru_nivcsw;
}

/* For longer than any of the provider's timers. A thread that never sleeps may never switch. */
static bool nothing_runs(void)
{
	const long switches = count_switches();
	const clock_t before = clock();

	for (int i = 0; i < 12 && count_switches() == switches; i++)
		sleep_for(100 * MILLISECONDS);
	return count_switches() == switches && clock() - before < 20 * (clock_t)MILLISECONDS;
}

/* The parent has a thread in dat_evd_wait, and the child has none. */
TWIN_TEST_ON_BOTH_LINKS(a_blocked_waiter_and_idle_connections_use_no_cpu)
{
	const size_t count = 50;
	struct task *waiter = NULL;

	connect_many(open_for_many(), count);
	for (size_t i = 0; i < count; i++)
		exercise(&connections[i]);
	if (is_parent) {
		post_range(&connections[1], DAT_DTO_RECEIVE, &near, NULL, 0, 8);
		waiter = start_waiter(own->recv_evd, 1);
	}
	eventually(nothing_runs());
	meet();
	if (is_parent) {
		assert_ok(finish_task(waiter));
	} else {
		post_range(&connections[1], DAT_DTO_SEND, &near, NULL, 0, 8);
		expect_range(&connections[1], DAT_DTO_SEND, 8);
	}
}
