/* SPDX-License-Identifier: BSD-2-Clause */
/* Blocking on an EVD: thresholds, deadlines, and everything that ends a wait. */
#include <signal.h>

#include "fixture/iwarp.h"

/* A provider may sleep in another way on an EVD that takes completions. */
static void on_both_kinds(void (*check)(DAT_EVD_HANDLE evd))
{
	check(new_evd(&client, 64, DAT_EVD_SOFTWARE_FLAG));
	check(new_evd(&client, 64, DAT_EVD_SOFTWARE_FLAG | DAT_EVD_DTO_FLAG));
}

#define TEST_ON_BOTH_KINDS(name) \
	static void check_##name(DAT_EVD_HANDLE evd); \
	TEST(name) \
	{ \
		on_both_kinds(check_##name); \
	} \
	static void check_##name(DAT_EVD_HANDLE evd)

static void expect_usable(DAT_EVD_HANDLE evd)
{
	struct task *waiter = start_waiter(evd, 1);

	assert_ok(try_signal(evd, 42));
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_number, DAT_SOFTWARE_EVENT);
	assert_ptr_equal(waiter->event.event_data.software_event_data.pointer, (void *)42);
}

TEST_ON_BOTH_KINDS(bad_arguments_leave_the_evd_usable)
{
	const DAT_COUNT length = query_evd(evd).evd_qlen;
	DAT_EVENT event;
	DAT_COUNT more;

	assert_error(dat_evd_wait(evd, 0, 0, &event, &more), DAT_INVALID_PARAMETER);
	assert_error(dat_evd_wait(evd, 0, length + 1, &event, &more), DAT_INVALID_PARAMETER);
	assert_error(dat_evd_wait(evd, 0, 1, NULL, &more), DAT_INVALID_PARAMETER);
	assert_error(dat_evd_dequeue(evd, NULL), DAT_INVALID_PARAMETER);
	assert_error(dat_evd_wait(evd, 0, length, &event, &more), DAT_TIMEOUT_EXPIRED);
	expect_usable(evd);
}

TEST_ON_BOTH_KINDS(a_timeout_below_the_threshold_takes_nothing)
{
	DAT_COUNT more = -1;
	DAT_EVENT event;

	assert_ok(try_signal(evd, 1));
	assert_ok(try_signal(evd, 2));
	assert_error(dat_evd_wait(evd, MILLISECONDS, 3, &event, &more), DAT_TIMEOUT_EXPIRED);
	assert_int_equal(more, 2);
	assert_ok(dat_evd_wait(evd, 0, 2, &event, &more));
	assert_int_equal(more, 1);
	expect_signal(evd, 2);
}

TEST(the_threshold_counts_completions)
{
	struct task *waiter;

	connect_sides(&client, &server);
	waiter = start_waiter(server.recv_evd, 3);
	for (uint64_t id = 0; id < 3; id++) {
		expect_still_waiting(waiter);
		post(&server, DAT_DTO_RECEIVE, id, 8);
		post(&client, DAT_DTO_SEND, id, 8);
		expect_done(&client, DAT_DTO_SEND, id, 8);
	}
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_data.dto_completion_event_data.user_cookie.as_64, 0);
	assert_int_equal(waiter->more, 2);
	expect_done(&server, DAT_DTO_RECEIVE, 1, 8);
	expect_done(&server, DAT_DTO_RECEIVE, 2, 8);
}

TEST_ON_BOTH_KINDS(a_timeout_is_never_early)
{
	static const DAT_TIMEOUT timeouts[] = { 900, 900, 900, 1900, 20 * MILLISECONDS };
	DAT_EVENT event;

	for (size_t i = 0; i < ARRAY_SIZE(timeouts); i++) {
		const uint64_t began = now();

		assert_error(try_wait(evd, timeouts[i], &event), DAT_TIMEOUT_EXPIRED);
		assert_true(now() - began >= timeouts[i]);
	}
}

/* If each arrival restarted the timeout, the threshold would be reached first. */
TEST(arrivals_do_not_extend_the_deadline)
{
	struct task *waiter;

	set_depths(&server, 128, 1);
	connect_sides(&client, &server);
	waiter = start_task((struct task){ .body = wait_on_evd,
					   .argument = server.recv_evd,
					   .timeout = 200 * MILLISECONDS,
					   .threshold = 128 });
	for (uint64_t id = 0; id < 128 && !waiter->done; id++) {
		post(&server, DAT_DTO_RECEIVE, id, 8);
		post(&client, DAT_DTO_SEND, id, 8);
		expect_done(&client, DAT_DTO_SEND, id, 8);
		sleep_for(QUIET);
	}
	assert_error(finish_task(waiter), DAT_TIMEOUT_EXPIRED);
}

TEST_ON_BOTH_KINDS(a_waiter_owns_the_evd)
{
	struct task *waiter = start_waiter(evd, 1);
	DAT_EVENT event;

	assert_error(try_wait(evd, 0, &event), DAT_INVALID_STATE);
	assert_error(dat_evd_dequeue(evd, &event), DAT_INVALID_STATE);
	assert_ok(try_signal(evd, 1));
	assert_ok(finish_task(waiter));
	assert_error(dat_evd_dequeue(evd, &event), DAT_QUEUE_EMPTY);
}

TEST_ON_BOTH_KINDS(unwaitable_ends_a_wait_and_still_allows_polling)
{
	struct task *waiter = start_waiter(evd, 1);
	DAT_EVENT event;

	assert_ok(dat_evd_set_unwaitable(evd));
	assert_error(finish_task(waiter), DAT_INVALID_STATE);
	assert_ok(try_signal(evd, 1));
	assert_error(try_wait(evd, DEADLINE, &event), DAT_INVALID_STATE);
	assert_ok(dat_evd_dequeue(evd, &event));
	assert_ok(dat_evd_clear_unwaitable(evd));
	expect_usable(evd);
}

TEST_ON_BOTH_KINDS(freeing_the_evd_aborts_the_wait)
{
	struct task *waiter = start_waiter(evd, 1);

	assert_ok(dat_evd_free(evd));
	assert_error(finish_task(waiter), DAT_ABORT);
}

/* MVAPICH2 ends its connection thread in this way. */
static DAT_RETURN wait_asynchronously_cancellable(struct task *task)
{
	/* NOLINTNEXTLINE(cert-pos47-c): that is what is tested. */
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	return wait_on_evd(task);
}

TEST_ON_BOTH_KINDS(a_waiter_can_be_cancelled)
{
	for (int asynchronous = 0; asynchronous < 2; asynchronous++) {
		struct task *waiter = start_task((struct task){
			.body = asynchronous ? wait_asynchronously_cancellable : wait_on_evd,
			.argument = evd,
			.timeout = DAT_TIMEOUT_INFINITE,
			.threshold = 1 });

		await_sleep(waiter);
		assert_int_equal(pthread_cancel(waiter->thread), 0);
		finish_task(waiter);
		assert_false(waiter->done);
		expect_usable(evd);
	}
	assert_ok(dat_evd_free(evd));
}

TEST(a_request_wakes_a_dto_waiter)
{
	struct task *waiter;

	server.cr_evd = new_evd(&server, 8, DAT_EVD_CR_FLAG | DAT_EVD_DTO_FLAG);
	waiter = start_waiter(server.cr_evd, 1);
	start_connect(&client, listen_on(&server));
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_number, DAT_CONNECTION_REQUEST_EVENT);
}

static void ignore(int signal_number)
{
	(void)signal_number;
}

/* A signal that comes between two sleeps interrupts neither, so it may have to be repeated. */
static bool interrupt(const struct task *waiter)
{
	pthread_kill(waiter->thread, SIGUSR1);
	return waiter->done;
}

TEST(a_signal_interrupts_only_a_dto_wait)
{
	const struct sigaction action = { .sa_handler = ignore };
	DAT_EVD_HANDLE evd = new_evd(&client, 4, DAT_EVD_SOFTWARE_FLAG);
	struct task *dto = start_waiter(client.recv_evd, 1), *other = start_waiter(evd, 1);

	assert_int_equal(sigaction(SIGUSR1, &action, NULL), 0);
	eventually(interrupt(dto));
	assert_error(finish_task(dto), DAT_INTERRUPTED_CALL);
	interrupt(other);
	expect_still_waiting(other);
	assert_ok(try_signal(evd, 1));
	assert_ok(finish_task(other));
}

TEST(waiters_and_idle_connections_use_no_cpu)
{
	struct task *waiter;

	connect_sides(&client, &server);
	exchange(&client, &server);
	post(&server, DAT_DTO_RECEIVE, 0, 8);
	waiter = start_waiter(server.recv_evd, 1);
	expect_idle();
	post(&client, DAT_DTO_SEND, 0, 8);
	assert_ok(finish_task(waiter));
}

static struct task *start_solicited_waiter(void)
{
	DAT_EP_ATTR attr = query_ep(server.ep).ep_attr;

	attr.recv_completion_flags = DAT_COMPLETION_SOLICITED_WAIT_FLAG;
	replace_ep(&server, &attr);
	connect_sides(&client, &server);
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	post(&server, DAT_DTO_RECEIVE, 2, 8);
	return start_waiter(server.recv_evd, 1);
}

TEST(a_solicited_wait_sleeps_through_other_messages)
{
	struct task *waiter = start_solicited_waiter();

	post(&client, DAT_DTO_SEND, 1, 8);
	expect_done(&client, DAT_DTO_SEND, 1, 8);
	/* siw never notifies of a solicited message alone, so there every message wakes. */
	if (!is_siw())
		expect_still_waiting(waiter);
	assert_ok(try_post(&client, DAT_DTO_SEND, 2, 8, DAT_COMPLETION_SOLICITED_WAIT_FLAG));
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_data.dto_completion_event_data.user_cookie.as_64, 1);
	expect_done(&server, DAT_DTO_RECEIVE, 2, 8);
}

TEST(a_solicited_wait_wakes_for_an_error)
{
	struct task *waiter = start_solicited_waiter();

	disconnect_sides(&client, &server, DAT_CLOSE_ABRUPT_FLAG);
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_data.dto_completion_event_data.status,
			 DAT_DTO_ERR_FLUSHED);
}
