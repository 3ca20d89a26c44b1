/* SPDX-License-Identifier: BSD-2-Clause */
/* Threads share an IA, an EP or an EVD, although the registry entry says "nonthreadsafe". */
#include <sched.h>

#include "fixture/fixture.h"

#define THREADS 3
#define POSTS_EACH 200

static void run_together(DAT_RETURN (*body)(struct task *task))
{
	struct task *tasks[THREADS];

	for (uintptr_t i = 0; i < THREADS; i++)
		tasks[i] = start_task((struct task){ .body = body, .argument = (void *)i });
	for (size_t i = 0; i < THREADS; i++)
		assert_ok(finish_task(tasks[i]));
}

static DAT_RETURN await_event(DAT_EVD_HANDLE evd, DAT_EVENT_NUMBER number, DAT_EVENT *event)
{
	return_if_error(try_wait(evd, DEADLINE, event));
	if (event->event_number != number || (number == DAT_DTO_COMPLETION_EVENT &&
					      event->event_data.dto_completion_event_data.status))
		return DAT_INTERNAL_ERROR;
	return DAT_SUCCESS;
}

/* How often each cookie came back, for sends and for receives. */
static atomic_int returned[2][THREADS * POSTS_EACH];
static atomic_int returned_total;

static DAT_RETURN take_completion(DAT_EVD_HANDLE evd)
{
	DAT_EVENT event;
	const DAT_DTO_COMPLETION_EVENT_DATA *dto = &event.event_data.dto_completion_event_data;
	const DAT_RETURN result = dat_evd_dequeue(evd, &event);

	if (DAT_GET_TYPE(result) == DAT_QUEUE_EMPTY) {
		sched_yield();
		return DAT_SUCCESS;
	}
	return_if_error(result);
	if (dto->status || dto->user_cookie.as_64 >= ARRAY_SIZE(returned[0]))
		return DAT_INTERNAL_ERROR;
	returned[evd == server.recv_evd][dto->user_cookie.as_64]++;
	returned_total++;
	return DAT_SUCCESS;
}

static DAT_RETURN post_if_room(const struct side *side, int operation, uint64_t *next, uint64_t end)
{
	DAT_RETURN result;

	if (*next == end)
		return DAT_SUCCESS;
	result = try_post(side, operation, *next, 8, DAT_COMPLETION_DEFAULT_FLAG);
	*next += result == DAT_SUCCESS;
	return result == POST_QUEUE_FULL ? DAT_SUCCESS : result;
}

static DAT_RETURN post_and_dequeue(struct task *task)
{
	const uint64_t first = (uintptr_t)task->argument * POSTS_EACH, end = first + POSTS_EACH;
	const uint64_t give_up = now() + (uint64_t)DEADLINE;
	uint64_t send = first, receive = first;

	while (returned_total < 2 * THREADS * POSTS_EACH) {
		return_if_error(post_if_room(&server, DAT_DTO_RECEIVE, &receive, end));
		return_if_error(post_if_room(&client, DAT_DTO_SEND, &send, receive));
		return_if_error(take_completion(server.recv_evd));
		return_if_error(take_completion(client.request_evd));
		if (now() > give_up)
			return DAT_TIMEOUT_EXPIRED;
	}
	return DAT_SUCCESS;
}

TEST(several_post_and_dequeue_on_one_ep)
{
	connect_sides(&client, &server);
	run_together(post_and_dequeue);
	for (size_t id = 0; id < ARRAY_SIZE(returned[0]); id++) {
		assert_int_equal(returned[0][id], 1);
		assert_int_equal(returned[1][id], 1);
	}
}

/* Every message finds its receiver asleep or about to be, so one lost wake-up stops the game. */
static DAT_RETURN play_ping_pong(struct task *task)
{
	const struct side *side = task->argument;

	for (int round = 0; round < 300; round++) {
		return_if_error(try_post(side, DAT_DTO_RECEIVE, 0, 8, 0));
		if (side == &server)
			return_if_error(await_event(side->recv_evd, DAT_DTO_COMPLETION_EVENT,
						    &task->event));
		return_if_error(try_post(side, DAT_DTO_SEND, 1, 8, 0));
		return_if_error(
			await_event(side->request_evd, DAT_DTO_COMPLETION_EVENT, &task->event));
		if (side == &client)
			return_if_error(await_event(side->recv_evd, DAT_DTO_COMPLETION_EVENT,
						    &task->event));
	}
	return DAT_SUCCESS;
}

static void play_beside(DAT_RETURN (*other_work)(struct task *task))
{
	struct task *ping, *pong;

	connect_sides(&client, &server);
	/* The server stays one receive ahead, so no send comes before its receive. */
	post(&server, DAT_DTO_RECEIVE, 0, 8);
	pong = start_task((struct task){ .body = play_ping_pong, .argument = &server });
	ping = start_task((struct task){ .body = play_ping_pong, .argument = &client });
	if (other_work)
		run_together(other_work);
	assert_ok(finish_task(ping));
	assert_ok(finish_task(pong));
}

TEST(no_wake_up_is_lost)
{
	play_beside(NULL);
}

static DAT_RETURN create_and_free(struct task *task)
{
	(void)task;
	for (int round = 0; round < 15; round++) {
		struct side side = client;

		return_if_error(dat_pz_create(side.ia, &side.pz));
		return_if_error(dat_evd_create(side.ia, 8, NULL, DAT_EVD_DTO_FLAG, &side.recv_evd));
		return_if_error(
			try_register(&side, client.memory.bytes, KIB, ALL_RIGHTS, &side.memory));
		return_if_error(try_create_ep(&side, NULL));
		return_if_error(try_post(&side, DAT_DTO_RECEIVE, 0, 8, 0));
		return_if_error(dat_ep_free(side.ep));
		return_if_error(dat_lmr_free(side.memory.lmr));
		return_if_error(dat_evd_free(side.recv_evd));
		return_if_error(dat_pz_free(side.pz));
	}
	return DAT_SUCCESS;
}

TEST(objects_come_and_go_beside_a_transfer)
{
	play_beside(create_and_free);
}

static DAT_RETURN open_and_close(struct task *task)
{
	(void)task;
	for (int round = 0; round < 4; round++) {
		struct side side = { 0 };

		return_if_error(dat_ia_open(ia_name, 8, &side.async_evd, &side.ia));
		return_if_error(dat_pz_create(side.ia, &side.pz));
		return_if_error(dat_ia_close(side.ia, DAT_CLOSE_ABRUPT_FLAG));
	}
	return DAT_SUCCESS;
}

TEST(several_open_and_close_at_once, .bare = true)
{
	run_together(open_and_close);
}

static DAT_EP_HANDLE accepted[6];

static DAT_RETURN accept_on_demand(struct task *task)
{
	for (size_t i = 0; i < ARRAY_SIZE(accepted); i++) {
		struct side side = server;

		return_if_error(
			await_event(side.cr_evd, DAT_CONNECTION_REQUEST_EVENT, &task->event));
		return_if_error(try_create_ep(&side, NULL));
		return_if_error(dat_cr_accept(
			task->event.event_data.cr_arrival_event_data.cr_handle, side.ep, 0, NULL));
		accepted[i] = side.ep;
	}
	return DAT_SUCCESS;
}

TEST(one_accepts_while_another_transfers)
{
	struct side active[ARRAY_SIZE(accepted)], passive = server;
	struct task *acceptor;

	connect_sides(&client, &server);
	acceptor = start_task((struct task){ .body = accept_on_demand });
	for (size_t i = 0; i < ARRAY_SIZE(active); i++) {
		active[i] = with_new_ep(&client);
		start_connect(&active[i], server.qualifier);
		exchange(&client, &server);
		expect_connection(&active[i], DAT_CONNECTION_EVENT_ESTABLISHED);
		expect_event(server.connect_evd, DAT_CONNECTION_EVENT_ESTABLISHED);
	}
	assert_ok(finish_task(acceptor));
	for (size_t i = 0; i < ARRAY_SIZE(active); i++) {
		passive.ep = accepted[i];
		exchange(&active[i], &passive);
	}
}

static DAT_RETURN disconnect_either(struct task *task)
{
	const uintptr_t number = (uintptr_t)task->argument;

	return dat_ep_disconnect(number ? client.ep : server.ep,
				 number % 2 ? DAT_CLOSE_ABRUPT_FLAG : DAT_CLOSE_GRACEFUL_FLAG);
}

TEST(racing_disconnects_give_one_event_each)
{
	for (int round = 0; round < 6; round++) {
		connect_sides(&client, &server);
		run_together(disconnect_either);
		expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
		expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
		assert_ok(dat_ep_reset(client.ep));
		assert_ok(dat_ep_reset(server.ep));
	}
	expect_no_event(client.connect_evd);
	expect_no_event(server.connect_evd);
}
