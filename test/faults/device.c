/* SPDX-License-Identifier: BSD-2-Clause */
/* A device that is removed, or dies, under live connections and waiters. */
#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <unistd.h>

#include "faults.h"

static atomic_bool port_error_is_fatal;

/* Soft-RoCE never reports a fatal error, so the loss of its port stands for one. */
int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
	void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
	__typeof__(ibv_get_async_event) *real = dlsym(library, "ibv_get_async_event");
	const int result = real(context, event);

	if (!result && event->event_type == IBV_EVENT_PORT_ERR && port_error_is_fatal)
		event->event_type = IBV_EVENT_DEVICE_FATAL;
	return result;
}

/* Once the kernel has taken an adapter away, polling its event files gives POLLERR for ever. */
static void spoil_event_files(void)
{
	int ends[2], spoilt = 0;

	assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
	close(ends[0]);
	for (int fd = 0; fd < 1024; fd++) {
		char path[32], target[64] = "";

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		if (readlink(path, target, sizeof(target) - 1) > 0 &&
		    strstr(target, "[infinibandevent]"))
			spoilt += dup3(ends[1], fd, O_CLOEXEC) == fd;
	}
	close(ends[1]);
	assert_true(spoilt);
}

static void expect_flush_wakes(struct task *waiter)
{
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_data.dto_completion_event_data.status,
			 DAT_DTO_ERR_FLUSHED);
}

static struct task *connect_and_wait(void)
{
	connect_sides(&client, &server);
	exchange(&client, &server);
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	return start_waiter(server.recv_evd, 1);
}

static void expect_close_ends_wait(void)
{
	struct task *waiter = start_waiter(server.recv_evd, 1);

	expect_idle();
	close_sides();
	assert_error(finish_task(waiter), DAT_ABORT);
}

TEST(a_fatal_error_breaks_every_connection)
{
	struct task *waiter = connect_and_wait();

	port_error_is_fatal = true;
	run_command_in("TEST_CUT");
	expect_event(server.async_evd, DAT_ASYNC_ERROR_IA_CATASTROPHIC);
	port_error_is_fatal = false;
	expect_flush_wakes(waiter);
	expect_connection(&client, DAT_CONNECTION_EVENT_BROKEN);
	expect_connection(&server, DAT_CONNECTION_EVENT_BROKEN);
	spoil_event_files();
	expect_close_ends_wait();
}

TEST(removal_ends_connections_and_waits, .bare = true)
{
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	struct task *waiter;
	DAT_IA_HANDLE ia;

	use_setting("DAPL_PEER_TIMEOUT_S", "2");
	open_sides();
	waiter = connect_and_wait();
	run_command_in("TEST_REMOVE");
	expect_flush_wakes(waiter);
	expect_ended(&server);
	assert_ok(dat_lmr_free(server.memory.lmr));
	expect_close_ends_wait();
	assert_int_not_equal(dat_ia_open(ia_name, 8, &async_evd, &ia), DAT_SUCCESS);
}
