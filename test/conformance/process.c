/* SPDX-License-Identifier: BSD-2-Clause */
/* The library as a guest in a process: descriptors, threads, signals, fork and sudden death. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fixture/fixture.h"

static int count_entries(const char *path, bool (*counts)(int number))
{
	DIR *directory = opendir(path);
	int count = 0;

	if (!directory)
		fail_at(HERE, "cannot list %s", path);
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_name[0] != '.')
			count += !counts || counts((int)strtol(entry->d_name, NULL, 10));
	closedir(directory);
	return count;
}

static bool survives_exec(int descriptor)
{
	return !(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
}

/* Leaves one of everything that may hold a descriptor, in every state. */
static void open_everything(void)
{
	struct side rejected, unanswered;
	DAT_CNO_HANDLE cno;

	open_sides();
	new_srq(&server, 4);
	connect_sides(&client, &server);
	exchange(&client, &server);
	expect_no_event(client.recv_evd);
	assert_ok(dat_cno_create(server.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &cno));
	assert_ok(dat_evd_modify_cno(server.recv_evd, cno));
	rejected = with_new_ep(&client);
	assert_ok(dat_cr_reject(request_connection(&rejected, &server), 0, NULL));
	expect_connection(&rejected, DAT_CONNECTION_EVENT_PEER_REJECTED);
	unanswered = with_new_ep(&client);
	request_connection(&unanswered, &server);
}

/* librdmacm keeps its devices open for the life of the process, hence the first cycle. */
TEST(a_close_returns_every_descriptor_and_thread, .bare = true)
{
	int descriptors, threads;

	open_everything();
	close_sides();
	descriptors = count_entries("/proc/self/fd", NULL);
	threads = count_entries("/proc/self/task", NULL);
	for (int round = 0; round < 2; round++) {
		open_everything();
		close_sides();
		assert_int_equal(count_entries("/proc/self/fd", NULL), descriptors);
		/* A joined thread stays listed for a moment. */
		eventually(count_entries("/proc/self/task", NULL) <= threads);
	}
}

static void connect_and_free(void)
{
	const struct side active = with_new_ep(&client), passive = with_new_ep(&server);

	establish(&active, &passive, request_connection(&active, &server));
	disconnect_sides(&active, &passive, DAT_CLOSE_GRACEFUL_FLAG);
	assert_ok(dat_ep_free(active.ep));
	assert_ok(dat_ep_free(passive.ep));
}

TEST(ended_connections_hold_no_descriptor)
{
	int descriptors;

	connect_and_free();
	/* The first wait that has to sleep opens a descriptor, which the device keeps. */
	expect_no_event(client.connect_evd);
	descriptors = count_entries("/proc/self/fd", NULL);
	for (int round = 0; round < 5; round++)
		connect_and_free();
	eventually(count_entries("/proc/self/fd", NULL) <= descriptors);
}

/* The empty settings make it run in a process that has not loaded the provider yet. */
TEST(it_leaves_stdout_signals_and_exec_alone, .bare = true, .settings = "")
{
	const int inherited = count_entries("/proc/self/fd", survives_exec);
	struct sigaction before[SIGSYS + 1], after;
	sigset_t user_signal;

	for (int number = 1; number <= SIGSYS; number++)
		sigaction(number, NULL, &before[number]);
	capture(STDOUT_FILENO);
	open_everything();
	assert_string_equal(captured(STDOUT_FILENO), "");
	assert_int_equal(count_entries("/proc/self/fd", survives_exec), inherited);
	for (int number = 1; number <= SIGSYS; number++) {
		sigaction(number, NULL, &after);
		assert_true(after.sa_handler == before[number].sa_handler);
	}

	/* This ends the process if a thread of the library takes the signal. */
	sigemptyset(&user_signal);
	sigaddset(&user_signal, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &user_signal, NULL);
	kill(getpid(), SIGUSR2);
	sleep_for(QUIET);
	assert_int_equal(sigtimedwait(&user_signal, NULL, &(struct timespec){ 0 }), SIGUSR2);
}

TEST(running_out_of_descriptors_is_an_error_that_passes)
{
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	DAT_RETURN listened, opened;
	struct rlimit limit;
	DAT_IA_HANDLE ia;

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }), 0);
	listened = dat_psp_create_any(server.ia, &server.qualifier, server.cr_evd,
				      DAT_PSP_CONSUMER_FLAG, &server.psp);
	opened = dat_ia_open(ia_name, 8, &async_evd, &ia);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);

	/* A provider need not take a descriptor for either. */
	if (opened == DAT_SUCCESS)
		assert_ok(dat_ia_close(ia, DAT_CLOSE_GRACEFUL_FLAG));
	if (listened != DAT_SUCCESS) {
		assert_error(listened, DAT_INSUFFICIENT_RESOURCES);
		server.psp = DAT_HANDLE_NULL;
	}
	connect_sides(&client, &server);
	exchange(&client, &server);
}

static void expect_parent_unharmed(void)
{
	const struct side active = with_new_ep(&client), passive = with_new_ep(&server);

	exchange(&client, &server);
	expect_no_event(client.connect_evd);
	establish(&active, &passive, request_connection(&active, &server));
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
}

TEST(a_forked_child_can_exit)
{
	connect_sides(&client, &server);
	exchange(&client, &server);
	if (!fork_child())
		exit(EXIT_SUCCESS);
	expect_child_success();
	/* NOLINTNEXTLINE(cert-env33-c): applications do it. */
	assert_int_equal(system("exit 0"), 0);
	expect_parent_unharmed();
}

TEST(a_forked_child_cannot_use_inherited_handles)
{
	DAT_EVENT event;

	connect_sides(&client, &server);
	if (!fork_child()) {
		assert_error(try_post(&client, DAT_DTO_SEND, 0, 8, 0), DAT_INVALID_HANDLE);
		assert_error(dat_evd_dequeue(client.recv_evd, &event), DAT_INVALID_HANDLE);
		assert_error(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG),
			     DAT_INVALID_HANDLE);
		assert_error(dat_psp_free(server.psp), DAT_INVALID_HANDLE);
		assert_error(dat_ia_close(server.ia, DAT_CLOSE_ABRUPT_FLAG), DAT_INVALID_HANDLE);
		exit(EXIT_SUCCESS);
	}
	expect_child_success();
	expect_parent_unharmed();
}

TEST(a_forked_child_can_open_its_own_ia)
{
	connect_sides(&client, &server);
	if (!fork_child()) {
		open_sides();
		connect_sides(&client, &server);
		exchange(&client, &server);
		close_sides();
		exit(EXIT_SUCCESS);
	}
	expect_child_success();
	expect_parent_unharmed();
}

/* The exchange writes to pages that the child shares, and must still find the adapter there. */
TEST(a_living_child_holds_no_memory_connection_or_qualifier)
{
	DAT_PSP_HANDLE psp;

	connect_sides(&client, &server);
	exchange(&client, &server);
	if (!fork_child())
		for (;;)
			pause();
	memset(server.memory.bytes, 0, server.memory.size);
	expect_parent_unharmed();
	assert_ok(dat_psp_free(server.psp));
	assert_ok(dat_psp_create(server.ia, server.qualifier, server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				 &psp));
}

/* Connects, sends its key, and exits with everything open when it receives a message. */
TEST(peer, .child_only = true)
{
	const char *qualifier = getenv("TEST_QUALIFIER");
	const char *parents_qp = getenv("TEST_MANAGER_QP");
	const DAT_RMR_TRIPLET memory = remote_part(&client.memory, 0, client.memory.size);
	static struct sockaddr_in6 parent;

	/* Each process has a UCM address of its own. */
	if (is_provider("UCM")) {
		memcpy(&parent, ia_attr.ia_address_ptr, sizeof(parent));
		parent.sin6_flowinfo = (uint32_t)strtoul(parents_qp ? parents_qp : "", NULL, 10);
		ia_attr.ia_address_ptr = (DAT_SOCK_ADDR *)&parent;
	}
	post(&client, DAT_DTO_RECEIVE, 0, 8);
	assert_ok(try_connect(&client, strtoull(qualifier ? qualifier : "", NULL, 10), DEADLINE,
			      sizeof(memory), &memory));
	expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_done(&client, DAT_DTO_RECEIVE, 0, 8);
	exit(EXIT_SUCCESS);
}

/* A request to a dead peer then fails in 2 s. Settings are read when the first IA opens. */
static void reopen_with_short_ack_timer(void)
{
	close_sides();
	setenv("DAPL_ACK_TIMER", "17", true);
	/* Soft-RoCE takes the default of 7 as no limit. */
	setenv("DAPL_ACK_RETRY", "3", true);
	open_sides();
	unsetenv("DAPL_ACK_TIMER");
	unsetenv("DAPL_ACK_RETRY");
}

static void connect_peer_process(void)
{
	if (is_provider("UCM"))
		reopen_with_short_ack_timer();

	const size_t size = server.memory.size;
	DAT_LMR_TRIPLET local = local_part(&server.memory, 0, size);
	DAT_RMR_TRIPLET remote;
	DAT_CR_HANDLE cr;
	char setting[96];

	snprintf(setting, sizeof(setting), "TEST_QUALIFIER=%ju TEST_MANAGER_QP=%u",
		 (uintmax_t)listen_on(&server),
		 ((const struct sockaddr_in6 *)ia_attr.ia_address_ptr)->sin6_flowinfo);
	start_child("process/peer", setting);
	cr = next_request(&server);
	memcpy(&remote, query_cr(cr).private_data, sizeof(remote));
	assert_ok(dat_cr_accept(cr, server.ep, 0, NULL));
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);

	fill_pattern(server.memory.bytes, size, 1);
	assert_ok(try_post_iov(&server, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
	expect_done(&server, DAT_DTO_RDMA_WRITE, 1, size);
	memset(server.memory.bytes, 0, size);
	assert_ok(try_post_iov(&server, DAT_DTO_RDMA_READ, 1, &local, &remote, 2, 0));
	expect_done(&server, DAT_DTO_RDMA_READ, 2, size);
	expect_pattern(server.memory.bytes, size, 1);
	post(&server, DAT_DTO_RECEIVE, 3, 8);
}

static void expect_peer_gone(void)
{
	/* Nothing of UCM's outlives a process, so only a request can show that it is dead. */
	if (is_provider("UCM")) {
		DAT_DTO_COMPLETION_EVENT_DATA request;

		post(&server, DAT_DTO_SEND, 5, 8);
		do
			request =
				next_event(server.request_evd).event_data.dto_completion_event_data;
		while (request.user_cookie.as_64 != 5);
		assert_int_not_equal(request.status, DAT_DTO_SUCCESS);
	}
	expect_ended(&server);
	expect_status(server.recv_evd, 3, DAT_DTO_ERR_FLUSHED);
	assert_ok(dat_ep_reset(server.ep));
	connect_sides(&client, &server);
}

TEST(a_killed_peer_ends_the_connection)
{
	connect_peer_process();
	kill_child();
	expect_peer_gone();
}

TEST(a_peer_may_exit_with_everything_open)
{
	connect_peer_process();
	post(&server, DAT_DTO_SEND, 4, 8);
	expect_child_success();
	expect_peer_gone();
}
