/* SPDX-License-Identifier: BSD-2-Clause */
/* Running out of descriptors and of locked memory, and callers that crowd a listener. */
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "faults.h"
#include "test/soft/process.h"

#define CROWD 300

static int limited_resource;
static struct rlimit usual_limit;

static void lift_limit(void)
{
	setrlimit(limited_resource, &usual_limit);
}

static void impose_limit(int resource, rlim_t limit)
{
	limited_resource = resource;
	assert_int_equal(getrlimit(resource, &usual_limit), 0);
	on_test_end(lift_limit);
	assert_int_equal(setrlimit(resource, &(struct rlimit){ limit, usual_limit.rlim_max }), 0);
}

/* Not 0, at which poll() itself would be refused. The standard streams fill these. */
#define NO_DESCRIPTORS 3

TEST(a_listener_without_descriptors_is_calm_and_recovers, .bare = true)
{
	DAT_CONN_QUAL qualifier;

	fork_twins();
	qualifier = open_twins();
	if (is_parent)
		impose_limit(RLIMIT_NOFILE, NO_DESCRIPTORS);
	meet();
	if (is_parent) {
		sleep_for(100 * MILLISECONDS);
		expect_idle();
		lift_limit();
	}
	connect_twin_eps(own, qualifier);
	join_twins();
}

TEST(without_descriptors_connections_go_on_and_a_new_one_fails_cleanly)
{
	const struct side active = with_new_ep(&client);
	DAT_RETURN result;

	connect_sides(&client, &server);
	impose_limit(RLIMIT_NOFILE, NO_DESCRIPTORS);
	exchange(&client, &server);
	expect_no_event(client.recv_evd);
	result = try_connect(&active, server.qualifier + 1, SECONDS, 0, NULL);
	if (result == DAT_SUCCESS)
		expect_attempt_failed(&active);
	else
		assert_error(result, DAT_INSUFFICIENT_RESOURCES);
	lift_limit();
	expect_still_usable();
}

static bool waits_calmly(void)
{
	DAT_EVENT event;
	const clock_t before = clock();

	assert_error(try_wait(client.recv_evd, 500 * MILLISECONDS, &event), DAT_TIMEOUT_EXPIRED);
	return clock() - before < CLOCKS_PER_SEC / 10;
}

TEST(a_wait_sleeps_even_if_no_descriptor_is_allowed)
{
	impose_limit(RLIMIT_NOFILE, 0);
	eventually(waits_calmly());
}

static void drop_privilege_to_lock(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	assert_int_equal(syscall(SYS_capget, &header, sets), 0);
	sets[0].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
	assert_int_equal(syscall(SYS_capset, &header, sets), 0);
}

TEST(locked_memory_runs_out_and_comes_back, .bare = true, .settings = "")
{
	struct region first, second;

	/* First: the kernel takes no doorbell from a thread whose credentials have changed. */
	drop_privilege_to_lock();
	open_sides();
	connect_sides(&client, &server);
	impose_limit(RLIMIT_MEMLOCK, 4 * MIB);
	first = new_region(&server, 2 * MIB);
	/* The software provider locks none. */
	assert_code(try_register(&server, map_zeros(2 * MIB), 2 * MIB, ALL_RIGHTS, &second),
		    is_provider("SOFT") ? DAT_SUCCESS : DAT_INSUFFICIENT_RESOURCES);
	exchange(&client, &server);
	assert_ok(dat_lmr_free(first.lmr));
	register_memory(&server, second.bytes, second.size, ALL_RIGHTS);
}

/* The library's: an inherited one would not be close-on-exec. */
static socklen_t find_listener(struct sockaddr_storage *address)
{
	for (int fd = 0; fd < 1024; fd++) {
		int listens = 0;
		socklen_t size = sizeof(listens);

		getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size);
		size = sizeof(*address);
		if (listens && (fcntl(fd, F_GETFD) & FD_CLOEXEC) &&
		    !getsockname(fd, (struct sockaddr *)address, &size))
			return size;
	}
	return 0;
}

/* Half of them say nothing, and the others stop in the middle of a header. */
static void call_in_crowd(const struct sockaddr_storage *address, socklen_t size)
{
	for (int i = 0; i < CROWD; i++) {
		const int fd = socket(address->ss_family, SOCK_STREAM, 0);

		assert_int_equal(connect(fd, (const struct sockaddr *)address, size), 0);
		if (i % 2)
			assert_int_equal(write(fd, "MPA ID", 6), 6);
	}
}

/* The listener has that many descriptors to spare. */
static void connect_through_crowd(int spare)
{
	const DAT_CONN_QUAL qualifier = listen_on(&server);
	struct sockaddr_storage address = { 0 };
	socklen_t size;
	int descriptors;

	size = find_listener(&address);
	skip_unless(size, "its listener is not a socket");
	expect_still_usable();
	descriptors = count_descriptors();
	fork_twins();
	if (is_parent)
		impose_limit(RLIMIT_NOFILE, (rlim_t)descriptors + (rlim_t)spare);
	meet();
	if (!is_parent) {
		call_in_crowd(&address, size);
		open_sides();
	}
	meet();
	connect_twin_eps(own, qualifier);
	expect_no_event(server.cr_evd);
	expect_idle();
	join_twins();
	lift_limit();
	eventually(count_descriptors() <= descriptors);
}

TEST(hundreds_of_silent_callers_hold_up_no_other)
{
	connect_through_crowd(CROWD + 50);
}

TEST(silent_callers_that_use_up_the_descriptors_are_dropped)
{
	connect_through_crowd(CROWD * 2 / 3);
}

TEST(hundreds_of_unconfirmed_accepts_hold_up_no_other, .bare = true)
{
	DAT_CR_HANDLE requests[200];
	DAT_CONN_QUAL qualifier;
	struct side stalled;

	use_setting("DAPL_HANDSHAKE_TIMEOUT_MS", "3000");
	fork_twins();
	qualifier = open_twins();
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		if (is_parent) {
			requests[i] = next_request(own);
		} else {
			stalled = with_new_ep(own);
			start_connect(&stalled, qualifier);
		}
	}
	leave_child_idle();
	stop_child();
	stalled = server;
	stalled.connect_evd = new_evd(&server, EVD_LENGTH, DAT_EVD_CONNECTION_FLAG);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		assert_ok(dat_cr_accept(requests[i], with_new_ep(&stalled).ep, 0, NULL));
	expect_still_usable();
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		expect_event(stalled.connect_evd, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
	expect_no_event(stalled.connect_evd);
}
