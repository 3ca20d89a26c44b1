/* SPDX-License-Identifier: BSD-2-Clause */
/* Ending a connection: what is delivered, what is flushed, and reusing the endpoint. */
#include "fixture/iwarp.h"

static void post_several(const struct side *side, int operation, uint64_t count, size_t length)
{
	for (uint64_t id = 0; id < count; id++)
		post(side, operation, id, length);
}

/* With no waiting: flushed receives come before the event that ends the connection. */
static void expect_already_flushed(const struct side *side, uint64_t count)
{
	DAT_EVENT event;
	const DAT_DTO_COMPLETION_EVENT_DATA *dto = &event.event_data.dto_completion_event_data;

	for (uint64_t id = 0; id < count; id++) {
		assert_ok(dat_evd_dequeue(side->recv_evd, &event));
		assert_int_equal(event.event_number, DAT_DTO_COMPLETION_EVENT);
		assert_int_equal(dto->status, DAT_DTO_ERR_FLUSHED);
		assert_int_equal(dto->operation, DAT_DTO_RECEIVE);
		assert_int_equal(dto->user_cookie.as_64, id);
		assert_ptr_equal(dto->ep_handle, side->ep);
	}
	assert_error(dat_evd_dequeue(side->recv_evd, &event), DAT_QUEUE_EMPTY);
}

static void reset_both(void)
{
	assert_ok(dat_ep_reset(client.ep));
	assert_ok(dat_ep_reset(server.ep));
	expect_state(&client, DAT_EP_STATE_UNCONNECTED);
	expect_state(&server, DAT_EP_STATE_UNCONNECTED);
}

static void expect_one_event_each(void)
{
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_no_event(client.connect_evd);
	expect_no_event(server.connect_evd);
	expect_state(&client, DAT_EP_STATE_DISCONNECTED);
	expect_state(&server, DAT_EP_STATE_DISCONNECTED);
}

TEST(either_side_ends_it_either_way)
{
	for (int round = 0; round < 4; round++) {
		connect_sides(&client, &server);
		post_several(&client, DAT_DTO_RECEIVE, 3, 8);
		post_several(&server, DAT_DTO_RECEIVE, DEFAULT_DEPTH, 8);
		disconnect_sides(round & 1 ? &client : &server, round & 1 ? &server : &client,
				 round & 2 ? DAT_CLOSE_GRACEFUL_FLAG : DAT_CLOSE_ABRUPT_FLAG);
		expect_already_flushed(&client, 3);
		expect_already_flushed(&server, DEFAULT_DEPTH);
		replace_ep(&client, NULL);
		replace_ep(&server, NULL);
	}
	expect_no_event(client.connect_evd);
	expect_no_event(server.connect_evd);
	expect_no_event(server.async_evd);
}

TEST(both_sides_may_end_it_at_once)
{
	connect_sides(&client, &server);
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
	assert_ok(dat_ep_disconnect(server.ep, DAT_CLOSE_GRACEFUL_FLAG));
	expect_one_event_each();
}

TEST(a_second_call_succeeds_and_adds_no_event)
{
	connect_sides(&client, &server);
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
	eventually(query_ep(server.ep).ep_state == DAT_EP_STATE_DISCONNECTED);
	assert_ok(dat_ep_disconnect(server.ep, DAT_CLOSE_GRACEFUL_FLAG));
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_one_event_each();
}

TEST(misplaced_calls_are_refused)
{
	assert_error(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG), DAT_INVALID_STATE);
	assert_ok(dat_ep_reset(client.ep));
	connect_sides(&client, &server);
	assert_error(dat_ep_reset(client.ep), DAT_INVALID_STATE);
	assert_error(dat_ep_disconnect(client.ep, (DAT_CLOSE_FLAGS)7), DAT_INVALID_PARAMETER);
	exchange(&client, &server);
}

/* The server has no receives yet, so nothing can be delivered before the call. */
static void disconnect_with_sends_held_up(uint64_t count, DAT_COMPLETION_FLAGS flags)
{
	need_late_receives();
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < count; id++) {
		fill_pattern(slot(&client, id), SLOT_SIZE, id);
		assert_ok(try_post(&client, DAT_DTO_SEND, id, SLOT_SIZE, flags));
	}
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
}

static void expect_late_delivery(uint64_t count)
{
	sleep_for(QUIET);
	post_several(&server, DAT_DTO_RECEIVE, count, SLOT_SIZE);
	expect_one_event_each();
	for (uint64_t id = 0; id < count; id++) {
		expect_done(&server, DAT_DTO_RECEIVE, id, SLOT_SIZE);
		expect_pattern(slot(&server, id), SLOT_SIZE, id);
	}
}

TEST(graceful_delivers_a_full_queue_of_sends)
{
	disconnect_with_sends_held_up(DEFAULT_DEPTH, DAT_COMPLETION_DEFAULT_FLAG);
	assert_error(try_post(&client, DAT_DTO_SEND, 0, 8, 0), DAT_INVALID_STATE);
	expect_late_delivery(DEFAULT_DEPTH);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++)
		expect_done(&client, DAT_DTO_SEND, id, SLOT_SIZE);
	expect_no_event(client.request_evd);
}

TEST(graceful_delivers_suppressed_sends)
{
	static const uint64_t counts[] = { 1, DEFAULT_DEPTH - 3, DEFAULT_DEPTH };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		disconnect_with_sends_held_up(counts[i], DAT_COMPLETION_SUPPRESS_FLAG);
		expect_late_delivery(counts[i]);
		expect_no_event(client.request_evd);
		reset_both();
	}
}

TEST(graceful_finishes_large_writes_and_reads)
{
	const struct region near = new_region(&client, 2 * MIB), far = new_region(&server, 2 * MIB);
	DAT_LMR_TRIPLET local[] = { local_part(&near, 0, MIB), local_part(&near, MIB, MIB) };
	const DAT_RMR_TRIPLET remote[] = { remote_part(&far, 0, MIB), remote_part(&far, MIB, MIB) };

	fill_pattern(near.bytes, MIB, 1);
	fill_pattern(far.bytes + MIB, MIB, 2);
	connect_sides(&client, &server);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local[0], &remote[0], 1, 0));
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_READ, 1, &local[1], &remote[1], 2, 0));
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	expect_pattern(far.bytes, MIB, 1);
	expect_pattern(near.bytes + MIB, MIB, 2);
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, MIB);
	expect_done(&client, DAT_DTO_RDMA_READ, 2, MIB);
}

TEST(graceful_does_not_starve_a_waiter)
{
	need_late_receives();

	struct task *waiter = start_waiter(client.request_evd, 1);

	disconnect_with_sends_held_up(1, DAT_COMPLETION_DEFAULT_FLAG);
	expect_late_delivery(1);
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_data.dto_completion_event_data.status,
			 DAT_DTO_SUCCESS);
}

/* A transport that buffers sends may already have completed some. */
static void expect_sends_accounted_for(uint64_t count)
{
	for (uint64_t id = 0; id < count; id++) {
		const DAT_DTO_COMPLETION_EVENT_DATA dto =
			expect_event(client.request_evd, DAT_DTO_COMPLETION_EVENT)
				.event_data.dto_completion_event_data;

		assert_int_equal(dto.user_cookie.as_64, id);
		assert_in_range(dto.status, DAT_DTO_SUCCESS, DAT_DTO_ERR_FLUSHED);
	}
	expect_no_event(client.request_evd);
}

TEST(abrupt_cuts_a_graceful_one_short)
{
	disconnect_with_sends_held_up(4, DAT_COMPLETION_DEFAULT_FLAG);
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_one_event_each();
	expect_sends_accounted_for(4);
}

TEST(the_peer_cuts_a_graceful_one_short)
{
	disconnect_with_sends_held_up(4, DAT_COMPLETION_DEFAULT_FLAG);
	assert_ok(dat_ep_disconnect(server.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_one_event_each();
	expect_sends_accounted_for(4);
}

TEST(graceful_gives_up_on_a_peer_that_never_receives, .settings = "DAPL_DISCONNECT_TIMEOUT_MS=200")
{
	disconnect_with_sends_held_up(4, DAT_COMPLETION_DEFAULT_FLAG);
	expect_one_event_each();
	expect_sends_accounted_for(4);
}

/* Consumers use such a post as an end marker. */
TEST(later_posts_succeed_and_flush)
{
	connect_sides(&client, &server);
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	for (int operation = DAT_DTO_SEND; operation <= DAT_DTO_RECEIVE; operation++) {
		const bool receive = operation == DAT_DTO_RECEIVE;

		post(&client, operation, 1, 8);
		expect_status(receive ? client.recv_evd : client.request_evd, 1,
			      DAT_DTO_ERR_FLUSHED);
		post(&server, operation, 2, 8);
		expect_status(receive ? server.recv_evd : server.request_evd, 2,
			      DAT_DTO_ERR_FLUSHED);
	}
}

TEST(freeing_a_connected_ep_flushes_and_tells_both_sides)
{
	connect_sides(&client, &server);
	post_several(&client, DAT_DTO_RECEIVE, 3, 8);
	assert_ok(dat_ep_free(client.ep));
	expect_already_flushed(&client, 3);
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_no_event(client.connect_evd);
}

TEST(freeing_an_unconnected_ep_flushes)
{
	post_several(&client, DAT_DTO_RECEIVE, 3, 8);
	assert_ok(dat_ep_free(client.ep));
	expect_already_flushed(&client, 3);
	expect_no_event(client.connect_evd);
}

TEST(freeing_an_ep_keeps_the_completions_of_its_neighbours)
{
	const struct side neighbour = with_new_ep(&client);

	connect_sides(&client, &server);
	post_several(&client, DAT_DTO_RECEIVE, 2, 8);
	post_several(&server, DAT_DTO_SEND, 2, 8);
	post(&server, DAT_DTO_RDMA_READ, 2, 8);
	expect_done(&server, DAT_DTO_SEND, 0, 8);
	expect_done(&server, DAT_DTO_SEND, 1, 8);
	expect_done(&server, DAT_DTO_RDMA_READ, 2, 8);

	post_several(&neighbour, DAT_DTO_RECEIVE, 3, 8);
	assert_ok(dat_ep_free(neighbour.ep));
	expect_done(&client, DAT_DTO_RECEIVE, 0, 8);
	expect_done(&client, DAT_DTO_RECEIVE, 1, 8);
	expect_already_flushed(&neighbour, 3);
}

TEST(a_reset_ep_serves_in_either_role)
{
	for (int round = 0; round < 8; round++) {
		struct side *active = round & 1 ? &server : &client;
		struct side *passive = round & 1 ? &client : &server;

		connect_sides(active, passive);
		exchange(active, passive);
		post(active, DAT_DTO_RDMA_READ, 1, SLOT_SIZE);
		expect_done(active, DAT_DTO_RDMA_READ, 1, SLOT_SIZE);
		disconnect_sides(round & 2 ? active : passive, round & 2 ? passive : active,
				 round & 4 ? DAT_CLOSE_GRACEFUL_FLAG : DAT_CLOSE_ABRUPT_FLAG);
		reset_both();
	}
	expect_no_event(client.connect_evd);
}

TEST(a_reset_keeps_old_events_and_gives_empty_queues)
{
	connect_sides(&client, &server);
	post_several(&server, DAT_DTO_RECEIVE, DEFAULT_DEPTH, 8);
	disconnect_sides(&client, &server, DAT_CLOSE_ABRUPT_FLAG);
	reset_both();
	for (uint64_t id = 100; id < 100 + DEFAULT_DEPTH; id++)
		post(&server, DAT_DTO_RECEIVE, id, 8);
	expect_already_flushed(&server, DEFAULT_DEPTH);
	assert_code(try_post(&server, DAT_DTO_RECEIVE, 0, 8, 0), POST_QUEUE_FULL);

	connect_sides(&client, &server);
	post(&client, DAT_DTO_SEND, 0, 8);
	expect_done(&server, DAT_DTO_RECEIVE, 100, 8);
}
