/* SPDX-License-Identifier: BSD-2-Clause */
/* Signals, cancellation and forks that strike a thread in the middle of its calls. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults.h"

/* A whole life of an IA, connected to itself, for a task to go through. */
struct life {
	DAT_RETURN (*await)(DAT_EVD_HANDLE evd, DAT_EVENT *event);
	struct side side;
	DAT_EP_HANDLE passive;
	DAT_CNO_HANDLE cno;
	uint8_t bytes[2][4 * KIB];
};

static DAT_RETURN await_polling(DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	const uint64_t give_up = now() + (uint64_t)DEADLINE;
	DAT_RETURN result;

	while (DAT_GET_TYPE(result = dat_evd_dequeue(evd, event)) == DAT_QUEUE_EMPTY &&
	       now() < give_up)
		sched_yield();
	return result;
}

static DAT_RETURN await_sleeping(DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	DAT_RETURN result;

	while ((result = try_wait(evd, DEADLINE, event)) == DAT_INTERRUPTED_CALL)
		;
	return result;
}

/* From both endpoints. */
static DAT_RETURN await_both(const struct life *life, DAT_EVD_HANDLE evd, DAT_EVENT_NUMBER number)
{
	for (int i = 0; i < 2; i++) {
		DAT_EVENT event;

		return_if_error(life->await(evd, &event));
		if (event.event_number != number)
			return DAT_INTERNAL_ERROR;
	}
	return DAT_SUCCESS;
}

static DAT_RETURN make_objects(struct life *life)
{
	struct side *side = &life->side;

	*side = (struct side){ .peer = side };
	return_if_error(dat_ia_open(ia_name, 8, &side->async_evd, &side->ia));
	return_if_error(dat_pz_create(side->ia, &side->pz));
	return_if_error(dat_cno_create(side->ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &life->cno));
	return_if_error(dat_evd_create(side->ia, 8, life->cno, DAT_EVD_CR_FLAG, &side->cr_evd));
	return_if_error(
		dat_evd_create(side->ia, 8, NULL, DAT_EVD_CONNECTION_FLAG, &side->connect_evd));
	return_if_error(dat_evd_create(side->ia, 64, NULL, DAT_EVD_DTO_FLAG, &side->recv_evd));
	side->request_evd = side->recv_evd;
	return_if_error(try_create_ep(side, NULL));
	life->passive = side->ep;
	return_if_error(try_create_ep(side, NULL));
	return try_register(side, life->bytes, sizeof(life->bytes), ALL_RIGHTS, &side->memory);
}

static DAT_RETURN connect_to_self(struct life *life)
{
	struct side *side = &life->side;
	DAT_IA_ATTR attr;
	DAT_EVENT event;

	return_if_error(dat_ia_query(side->ia, NULL, DAT_IA_FIELD_ALL, &attr, 0, NULL));
	return_if_error(dat_psp_create_any(side->ia, &side->qualifier, side->cr_evd,
					   DAT_PSP_CONSUMER_FLAG, &side->psp));
	return_if_error(dat_ep_connect(side->ep, attr.ia_address_ptr, side->qualifier, DEADLINE, 0,
				       NULL, DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG));
	return_if_error(life->await(side->cr_evd, &event));
	return_if_error(dat_cr_accept(event.event_data.cr_arrival_event_data.cr_handle,
				      life->passive, 0, NULL));
	return await_both(life, side->connect_evd, DAT_CONNECTION_EVENT_ESTABLISHED);
}

static DAT_RETURN send_message(struct life *life, size_t seed)
{
	DAT_LMR_TRIPLET sink = local_part(&life->side.memory, 4 * KIB, 4 * KIB);
	DAT_RETURN result;
	int state;

	fill_pattern(life->bytes[0], 4 * KIB, seed);
	return_if_error(dat_ep_post_recv(life->passive, 1, &sink, cookie(1), 0));
	/* The one call that a driver can make a cancellation point. It has its own test. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	result = try_post(&life->side, DAT_DTO_SEND, 0, 4 * KIB, 0);
	pthread_setcancelstate(state, NULL);
	return_if_error(result);
	return_if_error(await_both(life, life->side.recv_evd, DAT_DTO_COMPLETION_EVENT));
	return memcmp(life->bytes[0], life->bytes[1], 4 * KIB) ? DAT_INTERNAL_ERROR : DAT_SUCCESS;
}

static DAT_RETURN live(struct task *task)
{
	struct life *life = task->argument;
	const struct side *side = &life->side;

	dat_registry_list_providers(0, &(DAT_COUNT){ 0 }, NULL);
	return_if_error(make_objects(life));
	return_if_error(connect_to_self(life));
	for (size_t i = 0; i < 20; i++)
		return_if_error(send_message(life, i));
	return_if_error(dat_ep_disconnect(side->ep, DAT_CLOSE_GRACEFUL_FLAG));
	return_if_error(await_both(life, side->connect_evd, DAT_CONNECTION_EVENT_DISCONNECTED));
	return_if_error(dat_ep_reset(side->ep));
	return_if_error(dat_ep_free(side->ep));
	return_if_error(dat_lmr_free(side->memory.lmr));
	return_if_error(dat_psp_free(side->psp));
	return_if_error(dat_evd_free(side->cr_evd));
	return_if_error(dat_cno_free(life->cno));
	return dat_ia_close(side->ia, DAT_CLOSE_ABRUPT_FLAG);
}

static DAT_RETURN live_with_cancellation_pending(struct task *task)
{
	pthread_cancel(pthread_self());
	return live(task);
}

/* In a fresh process, so that this thread reads dat.conf and loads the provider. */
TEST(only_a_wait_is_a_cancellation_point, .bare = true, .settings = "")
{
	static struct life life = { .await = await_polling };

	assert_ok(finish_task(start_task(
		(struct task){ .body = live_with_cancellation_pending, .argument = &life })));
}

static DAT_RETURN post_with_cancellation_pending(struct task *task)
{
	(void)task;
	pthread_cancel(pthread_self());
	return try_post(&client, DAT_DTO_RDMA_WRITE, 1, 8, 0);
}

/* Soft-RoCE and siw ring their doorbell with write(). */
TEST(a_post_that_is_cancelled_breaks_its_connection_and_holds_no_lock)
{
	connect_sides(&client, &server);
	if (finish_task(start_task((struct task){ .body = post_with_cancellation_pending })) ==
	    DAT_SUCCESS) {
		assert_false(is_soft_roce());
		expect_done(&client, DAT_DTO_RDMA_WRITE, 1, 8);
		return;
	}
	assert_false(is_provider("SOFT"));
	expect_connection(&client, DAT_CONNECTION_EVENT_BROKEN);
	expect_ended(&server);
	assert_int_equal(next_completion(client.request_evd).user_cookie.as_64, 1);
	post(&client, DAT_DTO_SEND, 2, 8);
	expect_status(client.request_evd, 2, DAT_DTO_ERR_FLUSHED);
	expect_still_usable();
}

static void ignore(int number)
{
	(void)number;
}

static void pester(struct task *task)
{
	const uint64_t give_up = now() + 3 * (uint64_t)DEADLINE;

	/* Without SA_RESTART. */
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL);
	while (!task->done && now() < give_up) {
		pthread_kill(task->thread, SIGUSR1);
		sleep_for(200);
	}
}

TEST(a_hail_of_signals_fails_no_call, .bare = true)
{
	static struct life life = { .await = await_sleeping };

	for (int round = 0; round < 3; round++) {
		struct task *task = start_task((struct task){ .body = live, .argument = &life });

		pester(task);
		assert_ok(finish_task(task));
	}
}

TEST(signals_neither_shorten_nor_prolong_a_timeout)
{
	const uint64_t start = now();
	struct task *task = start_task((struct task){ .body = wait_on_evd,
						      .argument = client.connect_evd,
						      .timeout = 200 * MILLISECONDS,
						      .threshold = 1 });

	pester(task);
	assert_error(finish_task(task), DAT_TIMEOUT_EXPIRED);
	assert_in_range(now() - start, 200 * MILLISECONDS, DEADLINE);
}

TEST(forks_and_execs_beside_it_disturb_no_call, .bare = true)
{
	static struct life life = { .await = await_sleeping };

	for (int round = 0; round < 3; round++) {
		struct task *task = start_task((struct task){ .body = live, .argument = &life });

		do {
			if (!fork_child()) {
				execlp("true", "true", NULL);
				abort();
			}
			expect_child_success();
		} while (!task->done);
		assert_ok(finish_task(task));
	}
}

static DAT_RETURN wait_for_ever(struct task *task)
{
	for (;;)
		return_if_error(wait_on_evd(task));
}

/* MVAPICH2's way. It strikes while messages wake the waiter, so at any point of the call. */
static DAT_RETURN wait_asynchronously_cancellable(struct task *task)
{
	/* NOLINTNEXTLINE(cert-pos47-c,concurrency-thread-canceltype-asynchronous) */
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	return wait_for_ever(task);
}

TEST(a_busy_waiter_can_be_cancelled_at_any_moment)
{
	DAT_EVENT event;

	connect_sides(&client, &server);
	for (unsigned int round = 0; round < 24; round++) {
		struct task *task = start_task((struct task){
			.body = round % 2 ? wait_for_ever : wait_asynchronously_cancellable,
			.argument = server.recv_evd,
			.timeout = DAT_TIMEOUT_INFINITE,
			.threshold = 1 });

		for (unsigned int i = 0; i < 4; i++) {
			post(&server, DAT_DTO_RECEIVE, i, 8);
			post(&client, DAT_DTO_SEND, i, 8);
			if (i == round / 2 % 4)
				pthread_cancel(task->thread);
			expect_done(&client, DAT_DTO_SEND, i, 8);
		}
		assert_code(finish_task(task), DAT_INTERNAL_ERROR);
		while (dat_evd_dequeue(server.recv_evd, &event) == DAT_SUCCESS)
			;
		exchange(&client, &server);
	}
}
