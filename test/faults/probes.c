/* SPDX-License-Identifier: BSD-2-Clause */
/* The probes that look for a dead peer do not show to the consumer of a live one. */
#include "faults.h"

#define DEPTH 8
#define PROBED .settings = "DAPL_PEER_TIMEOUT_S=2"
#define BEAT (1200 * MILLISECONDS)

static DAT_COUNT requests_of(const struct side *side)
{
	DAT_BOOLEAN count;

	assert_ok(dat_ep_get_status(side->ep, NULL, NULL, &count));
	return (DAT_COUNT)count;
}

TEST(make_no_event_and_trigger_no_cno, PROBED)
{
	DAT_EVD_HANDLE triggered;
	DAT_CNO_HANDLE cno;

	assert_ok(dat_cno_create(client.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &cno));
	assert_ok(dat_evd_modify_cno(client.request_evd, cno));
	connect_sides(&client, &server);

	struct task *const waiter = start_waiter(server.request_evd, 1);

	assert_code(dat_cno_wait(cno, 2 * BEAT, &triggered), DAT_QUEUE_EMPTY);
	expect_still_waiting(waiter);
	assert_int_equal(requests_of(&client), 0);

	post(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	assert_ok(dat_cno_wait(cno, DEADLINE, &triggered));
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	post(&server, DAT_DTO_RDMA_WRITE, 2, 8);
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_data.dto_completion_event_data.user_cookie.as_64, 2);
}

/* The first send finds no receive, so the probe behind it stays in the queue. */
static void fill_queue_around_a_probe(void)
{
	set_depths(&client, DEPTH, DEPTH);
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < DEPTH; id++) {
		fill_pattern(slot(&client, id), 8, id);
		assert_ok(try_post(&client, DAT_DTO_SEND, id, 8, DAT_COMPLETION_SUPPRESS_FLAG));
		if (!id)
			sleep_for(BEAT);
		assert_int_equal(requests_of(&client), id + 1);
	}
	assert_code(try_post(&client, DAT_DTO_SEND, DEPTH, 8, 0), POST_QUEUE_FULL);
}

TEST(take_no_slot_and_let_a_full_queue_drain, PROBED)
{
	fill_queue_around_a_probe();
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
	for (uint64_t id = 0; id < DEPTH; id++)
		post(&server, DAT_DTO_RECEIVE, id, 8);
	for (uint64_t id = 0; id < DEPTH; id++) {
		expect_done(&server, DAT_DTO_RECEIVE, id, 8);
		expect_pattern(slot(&server, id), 8, id);
	}
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_no_event(client.request_evd);
}

TEST(are_not_among_the_flushes, PROBED)
{
	fill_queue_around_a_probe();
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	for (uint64_t id = 0; id < DEPTH; id++)
		expect_status(client.request_evd, id, DAT_DTO_ERR_FLUSHED);
	expect_no_event(client.request_evd);
}
