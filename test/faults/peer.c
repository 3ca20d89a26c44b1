/* SPDX-License-Identifier: BSD-2-Clause */
/* A peer process that is killed, or stopped, in each state of a connection. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "faults.h"

#define KILLED_AND_STOPPED(name) \
	static void name(void (*strike)(void)); \
	TEST(killed_##name, .bare = true) \
	{ \
		name(kill_child); \
		expect_still_usable(); \
	} \
	TEST(stopped_##name, .bare = true) \
	{ \
		name(stop_child); \
		expect_still_usable(); \
	} \
	static void name(void (*strike)(void))

KILLED_AND_STOPPED(before_our_accept)
{
	DAT_CONN_QUAL qualifier;
	DAT_CR_HANDLE cr;

	use_setting("DAPL_HANDSHAKE_TIMEOUT_MS", "1500");
	fork_twins();
	qualifier = open_twins();
	if (!is_parent)
		start_connect(own, qualifier);
	leave_child_idle();
	cr = next_request(own);
	post(own, DAT_DTO_RECEIVE, 1, 8);
	strike();
	assert_ok(dat_cr_accept(cr, own->ep, 0, NULL));

	/* As with OFED DAPL, a socket that closes in place of the confirmation is a rejection. */
	const DAT_EVENT_NUMBER ending = next_event(own->connect_evd).event_number;

	if (ending != DAT_CONNECTION_EVENT_NON_PEER_REJECTED)
		assert_int_equal(ending, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
	expect_status(own->recv_evd, 1, DAT_DTO_ERR_FLUSHED);
}

static DAT_CONN_QUAL let_child_listen(void)
{
	DAT_CONN_QUAL qualifier;

	fork_twins();
	open_sides();
	learn_address(is_parent);
	qualifier = is_parent ? 0 : listen_on(own);
	swap_with_twin(&qualifier, sizeof(qualifier));
	return qualifier;
}

KILLED_AND_STOPPED(while_it_listens)
{
	const DAT_CONN_QUAL qualifier = let_child_listen();

	leave_child_idle();
	strike();
	assert_ok(try_connect(own, qualifier, 300 * MILLISECONDS, 0, NULL));
	expect_attempt_failed(own);
}

KILLED_AND_STOPPED(while_it_holds_our_request)
{
	const DAT_CONN_QUAL qualifier = let_child_listen();

	if (is_parent)
		assert_ok(try_connect(own, qualifier, 2 * SECONDS, 0, NULL));
	else
		next_request(own);
	leave_child_idle();
	strike();
	expect_attempt_failed(own);
}

KILLED_AND_STOPPED(during_our_graceful_disconnect)
{
	use_setting("DAPL_DISCONNECT_TIMEOUT_MS", "500");
	fork_twins();
	connect_twins();
	leave_child_idle();
	/* It has no receive, so it holds the disconnect up. */
	post(own, DAT_DTO_SEND, 1, 8);
	assert_ok(dat_ep_disconnect(own->ep, DAT_CLOSE_GRACEFUL_FLAG));
	strike();
	expect_connection(own, DAT_CONNECTION_EVENT_DISCONNECTED);
	assert_int_not_equal(next_completion(own->request_evd).status, DAT_DTO_SUCCESS);
}

KILLED_AND_STOPPED(during_its_graceful_disconnect)
{
	fork_twins();
	connect_twins();
	if (!is_parent) {
		post(own, DAT_DTO_SEND, 1, 8);
		assert_ok(dat_ep_disconnect(own->ep, DAT_CLOSE_GRACEFUL_FLAG));
	}
	leave_child_idle();
	strike();
	assert_ok(dat_ep_disconnect(own->ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_connection(own, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_no_event(own->connect_evd);
}

/* The child's end is memory that outlives it, so the parent can see what really arrived. */
static struct stream start_stream(int operation, size_t block)
{
	const size_t size = 32 * block;
	struct stream stream = { .operation = operation, .block = block };

	fork_twins();

	const DAT_CONN_QUAL qualifier = open_twins();

	set_depths(own, 32, DEFAULT_DEPTH);
	connect_twin_eps(own, qualifier);
	stream.near = is_parent ? new_region(own, size)
				: register_memory(own, common_memory, size, ALL_RIGHTS);
	if (is_parent != (operation == DAT_DTO_RDMA_READ))
		fill_pattern(stream.near.bytes, size, 1);
	for (size_t at = 0; at < size && !is_parent && operation == DAT_DTO_SEND; at += block)
		post_range(own, DAT_DTO_RECEIVE, &stream.near, NULL, at, block);
	stream.far = swap_regions(&stream.near);
	leave_child_idle();
	run_stream(&stream, 2);
	return stream;
}

static void expect_successes_arrived(const struct stream *stream)
{
	expect_pattern(stream->operation == DAT_DTO_RDMA_READ ? stream->near.bytes : common_memory,
		       stream->succeeded * stream->block, 1);
}

static void kill_in_stream(int operation, size_t block)
{
	struct stream stream = start_stream(operation, block);

	kill_child();
	run_stream(&stream, 32);
	drain_stream(&stream);
	assert_in_range(stream.succeeded, 2, 31);
	expect_successes_arrived(&stream);
	expect_ended(own);
	expect_still_usable();
}

static void *continue_child_later(void *unused)
{
	sleep_for(300 * MILLISECONDS);
	kill(twin, SIGCONT);
	return unused;
}

/* The stream goes on meanwhile, as far as it can without the child. */
static void stop_in_stream(int operation, size_t block)
{
	struct stream stream = start_stream(operation, block);
	pthread_t waker;

	stop_child();
	assert_int_equal(pthread_create(&waker, NULL, continue_child_later, NULL), 0);
	run_stream(&stream, 32);
	assert_int_equal(pthread_join(waker, NULL), 0);
	drain_stream(&stream);
	assert_int_equal(stream.succeeded, 32);
	expect_successes_arrived(&stream);
	expect_no_event(own->connect_evd);
	expect_state(own, DAT_EP_STATE_CONNECTED);
}

#define STRUCK_IN_STREAM(name, operation, block) \
	TEST(killed_amid_##name, .bare = true) \
	{ \
		kill_in_stream(operation, block); \
	} \
	TEST(stopped_amid_##name, .bare = true) \
	{ \
		stop_in_stream(operation, block); \
	}

STRUCK_IN_STREAM(small_sends, DAT_DTO_SEND, 24)
STRUCK_IN_STREAM(large_sends, DAT_DTO_SEND, 160 * KIB)
STRUCK_IN_STREAM(writes, DAT_DTO_RDMA_WRITE, 40 * KIB)
STRUCK_IN_STREAM(reads, DAT_DTO_RDMA_READ, 160 * KIB)

/* On TCP its window shuts, which must not pass for a dead host. */
TEST(stopped_for_longer_than_the_peer_timeout_loses_nothing, .bare = true)
{
	struct region near, far;
	size_t size;

	use_setting("DAPL_PEER_TIMEOUT_S", "2");
	fork_twins();
	connect_twins();
	size = is_provider("SOFT") ? 32 * MIB : 64 * KIB;
	near = new_region(own, size);
	far = swap_regions(&near);
	if (is_parent) {
		fill_pattern(near.bytes, size, 2);
		stop_child();
		post_range(own, DAT_DTO_RDMA_WRITE, &near, &far, 0, size);
		sleep_for(3500 * MILLISECONDS);
		expect_no_event(own->connect_evd);
		assert_int_equal(kill(twin, SIGCONT), 0);
		expect_range(own, DAT_DTO_RDMA_WRITE, size);
	}
	meet();
	expect_pattern(near.bytes, size, 2);
	join_twins();
}

TEST(replaced_by_exec, .bare = true)
{
	/* UCM has only its probes to notice it by. */
	open_sides();
	if (is_provider("UCM"))
		use_setting("DAPL_PEER_TIMEOUT_S", "2");
	close_sides();
	fork_twins();
	connect_twins();
	if (!is_parent) {
		execlp("sleep", "sleep", "60", NULL);
		abort();
	}
	expect_ended(own);
}

static void release_orphan(void)
{
	*(atomic_bool *)common_memory = true;
}

TEST(killed_while_a_fork_of_it_lives, .bare = true)
{
	fork_twins();
	connect_twins();
	skip_unless(!is_parent || !is_provider("UCM"), "the fork keeps the queue pair alive");
	on_test_end(release_orphan);
	if (!is_parent && !fork()) {
		for (int i = 0; i < 300 && !*(atomic_bool *)common_memory; i++)
			sleep_for(100 * MILLISECONDS);
		_exit(EXIT_SUCCESS);
	}
	leave_child_idle();
	kill_child();
	expect_ended(own);
}
