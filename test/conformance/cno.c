/* SPDX-License-Identifier: BSD-2-Clause */
/* Notification objects: one wait, or one upcall, for many EVDs. */
#include "fixture/fixture.h"

static DAT_CNO_HANDLE new_cno(void)
{
	DAT_CNO_HANDLE cno;

	assert_ok(dat_cno_create(server.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &cno));
	return cno;
}

static DAT_EVD_HANDLE new_feeder(DAT_CNO_HANDLE cno, DAT_EVD_FLAGS flags)
{
	DAT_EVD_HANDLE evd;

	assert_ok(dat_evd_create(server.ia, 32, cno, flags, &evd));
	return evd;
}

static DAT_EVD_HANDLE next_trigger(DAT_CNO_HANDLE cno)
{
	DAT_EVD_HANDLE evd;

	assert_ok(dat_cno_wait(cno, DEADLINE, &evd));
	return evd;
}

/* The code is bare, and consumers compare with ==. */
static void expect_no_trigger(DAT_CNO_HANDLE cno)
{
	DAT_EVD_HANDLE evd = cno;

	assert_code(dat_cno_wait(cno, QUIET, &evd), DAT_QUEUE_EMPTY);
	assert_null(evd);
}

static DAT_RETURN wait_on_cno(struct task *task)
{
	task->event.evd_handle = task;
	return dat_cno_wait(task->argument, DAT_TIMEOUT_INFINITE, &task->event.evd_handle);
}

static struct task *start_cno_waiter(DAT_CNO_HANDLE cno)
{
	struct task *waiter = start_task((struct task){ .body = wait_on_cno, .argument = cno });

	await_sleep(waiter);
	return waiter;
}

TEST(one_in_use_is_not_freed)
{
	DAT_CNO_HANDLE cno = new_cno();
	DAT_EVD_HANDLE evd = new_feeder(cno, DAT_EVD_DTO_FLAG);
	DAT_CNO_PARAM param;
	DAT_EVENT event;

	assert_ok(dat_cno_query(cno, DAT_CNO_FIELD_ALL, &param));
	assert_ptr_equal(param.ia_handle, server.ia);
	assert_ptr_equal(query_evd(evd).cno_handle, cno);
	assert_code(try_wait(evd, MILLISECONDS, &event), ERROR_CODE(DAT_TIMEOUT_EXPIRED, 0));
	expect_no_trigger(cno);
	assert_error(dat_cno_free(cno), DAT_INVALID_STATE);
	assert_ok(dat_evd_modify_cno(evd, DAT_HANDLE_NULL));
	assert_ok(dat_cno_free(cno));
}

static void expect_each_message_to_trigger(DAT_CNO_HANDLE cno)
{
	DAT_EVENT event;

	for (uint64_t id = 0; id < 3; id++) {
		struct task *waiter = start_cno_waiter(cno);

		post(&server, DAT_DTO_RECEIVE, id, 8);
		post(&client, DAT_DTO_SEND, id, 8);
		assert_ok(finish_task(waiter));
		assert_ptr_equal(waiter->event.evd_handle, server.recv_evd);
		assert_ok(dat_evd_dequeue(server.recv_evd, &event));
		assert_int_equal(event.event_data.dto_completion_event_data.user_cookie.as_64, id);
		expect_done(&client, DAT_DTO_SEND, id, 8);
	}
}

TEST(completions_trigger_it)
{
	DAT_CNO_HANDLE cno = new_cno();

	server.recv_evd = new_feeder(cno, DAT_EVD_DTO_FLAG);
	replace_ep(&server, NULL);
	connect_sides(&client, &server);
	expect_each_message_to_trigger(cno);
}

TEST(it_can_be_attached_replaced_and_removed_later)
{
	DAT_CNO_HANDLE first = new_cno(), second = new_cno();

	connect_sides(&client, &server);
	exchange(&client, &server);
	assert_ok(dat_evd_modify_cno(server.recv_evd, first));
	expect_each_message_to_trigger(first);
	assert_ok(dat_evd_modify_cno(server.recv_evd, second));
	expect_each_message_to_trigger(second);
	expect_no_trigger(first);
	assert_ok(dat_evd_modify_cno(server.recv_evd, DAT_HANDLE_NULL));
	exchange(&client, &server);
	expect_no_trigger(second);
}

TEST(connection_events_trigger_it)
{
	DAT_CNO_HANDLE cno = new_cno();

	assert_ok(dat_evd_modify_cno(server.cr_evd, cno));
	assert_ok(dat_evd_modify_cno(server.connect_evd, cno));
	start_connect(&client, listen_on(&server));
	assert_ptr_equal(next_trigger(cno), server.cr_evd);
	assert_ok(dat_cr_accept(next_request(&server), server.ep, 0, NULL));
	assert_ptr_equal(next_trigger(cno), server.connect_evd);
}

TEST(no_trigger_is_lost_to_another)
{
	DAT_CNO_HANDLE cno = new_cno();
	DAT_EVD_HANDLE evds[5];

	for (size_t i = 0; i < ARRAY_SIZE(evds); i++) {
		evds[i] = new_feeder(cno, DAT_EVD_SOFTWARE_FLAG);
		assert_ok(try_signal(evds[i], i));
	}
	for (size_t i = 0; i < ARRAY_SIZE(evds); i++) {
		assert_ptr_equal(next_trigger(cno), evds[i]);
		expect_signal(evds[i], i);
	}
	expect_no_trigger(cno);
}

TEST(a_freed_evd_is_not_named)
{
	DAT_CNO_HANDLE cno = new_cno();
	DAT_EVD_HANDLE freed = new_feeder(cno, DAT_EVD_SOFTWARE_FLAG);
	DAT_EVD_HANDLE kept = new_feeder(cno, DAT_EVD_SOFTWARE_FLAG);

	assert_ok(try_signal(freed, 1));
	assert_ok(try_signal(kept, 2));
	assert_ok(dat_evd_free(freed));
	assert_ptr_equal(next_trigger(cno), kept);
}

TEST(a_disabled_evd_is_silent)
{
	DAT_CNO_HANDLE cno = new_cno();
	DAT_EVD_HANDLE evd = new_feeder(cno, DAT_EVD_SOFTWARE_FLAG);

	assert_ok(dat_evd_disable(evd));
	assert_ok(try_signal(evd, 1));
	expect_no_trigger(cno);
	expect_signal(evd, 1);
	assert_ok(dat_evd_enable(evd));
	assert_ok(try_signal(evd, 2));
	assert_ptr_equal(next_trigger(cno), evd);
}

TEST(a_waiter_on_the_evd_comes_first)
{
	DAT_CNO_HANDLE cno = new_cno();
	struct task *waiter;

	assert_ok(dat_evd_modify_cno(server.recv_evd, cno));
	connect_sides(&client, &server);
	waiter = start_waiter(server.recv_evd, 1);
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	post(&client, DAT_DTO_SEND, 1, 8);
	assert_ok(finish_task(waiter));
	expect_done(&client, DAT_DTO_SEND, 1, 8);
	expect_no_trigger(cno);
	expect_each_message_to_trigger(cno);
}

struct upcalls {
	atomic_int count;
	_Atomic DAT_RETURN dequeued;
};

/* An agent may call back into the library. */
static void dequeue_and_count(void *instance, DAT_EVD_HANDLE evd)
{
	struct upcalls *upcalls = instance;
	DAT_EVENT event;

	upcalls->dequeued = dat_evd_dequeue(evd, &event);
	upcalls->count++;
}

TEST(an_agent_runs_once_for_each_time_it_is_set)
{
	static struct upcalls upcalls;
	const DAT_OS_WAIT_PROXY_AGENT agent = { &upcalls, dequeue_and_count };
	DAT_CNO_HANDLE cno;
	DAT_EVD_HANDLE evd;

	assert_ok(dat_cno_create(server.ia, agent, &cno));
	evd = new_feeder(cno, DAT_EVD_SOFTWARE_FLAG);
	assert_ok(try_signal(evd, 1));
	eventually(upcalls.count == 1);
	assert_ok(upcalls.dequeued);
	assert_ok(try_signal(evd, 2));
	sleep_for(QUIET);
	assert_int_equal(upcalls.count, 1);
	expect_signal(evd, 2);
	assert_ok(dat_evd_free(evd));

	connect_sides(&client, &server);
	assert_ok(dat_evd_modify_cno(server.recv_evd, cno));
	assert_ok(dat_cno_modify_agent(cno, agent));
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	post(&client, DAT_DTO_SEND, 1, 8);
	eventually(upcalls.count == 2);
	assert_ok(upcalls.dequeued);
}

TEST(closing_the_ia_wakes_every_waiter)
{
	DAT_CNO_HANDLE cno = new_cno();
	struct task *waiters[2];

	assert_ok(dat_evd_modify_cno(server.recv_evd, cno));
	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++)
		waiters[i] = start_cno_waiter(cno);
	close_ia(&server, DAT_CLOSE_ABRUPT_FLAG);
	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++) {
		finish_task(waiters[i]);
		assert_null(waiters[i]->event.evd_handle);
	}
}
