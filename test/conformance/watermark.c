/* SPDX-License-Identifier: BSD-2-Clause */
/* The receives that an endpoint holds: their count, and the soft and hard limits on it. */
#include "fixture/fixture.h"

#define NONE DAT_WATERMARK_INFINITE

static DAT_COUNT held(void)
{
	DAT_COUNT allocated, span;

	assert_ok(dat_ep_recv_query(server.ep, &allocated, &span));
	assert_int_equal(span, allocated);
	return allocated;
}

static void post_receives(uint64_t first, uint64_t end)
{
	for (uint64_t id = first; id < end; id++)
		post(&server, DAT_DTO_RECEIVE, id, 8);
}

static void send_message(uint64_t id)
{
	post(&client, DAT_DTO_SEND, id, 8);
	expect_done(&client, DAT_DTO_SEND, id, 8);
}

static void expect_one_warning(void)
{
	const DAT_EVENT event = expect_event(server.async_evd, DAT_ASYNC_ERROR_EP_BROKEN);

	assert_ptr_equal(event.event_data.asynch_error_event_data.dat_handle, server.ep);
	assert_int_equal(event.event_data.asynch_error_event_data.reason,
			 DAT_SRQ_SOFT_HIGH_WATERMARK_EVENT);
	expect_no_event(server.async_evd);
}

static void expect_break(uint64_t receives)
{
	expect_connection(&server, DAT_CONNECTION_EVENT_BROKEN);
	for (uint64_t id = 0; id < receives; id++)
		expect_status(server.recv_evd, id, DAT_DTO_ERR_FLUSHED);
	assert_int_equal(held(), 0);
}

TEST(a_receive_counts_until_it_completes)
{
	assert_int_equal(provider_attr.ep_recv_info_supported, 0x11);
	assert_int_equal(held(), 0);
	post_receives(0, 3);
	assert_int_equal(held(), 3);
	connect_sides(&client, &server);
	send_message(0);
	eventually(held() == 2);
	expect_done(&server, DAT_DTO_RECEIVE, 0, 8);
	assert_int_equal(held(), 2);
	assert_ok(dat_ep_recv_query(server.ep, NULL, NULL));
}

TEST(the_soft_limit_warns_once_for_each_setting)
{
	connect_sides(&client, &server);
	assert_ok(dat_ep_set_watermark(server.ep, 2, NONE));
	post_receives(0, 2);
	expect_no_event(server.async_evd);
	post_receives(2, 5);
	expect_one_warning();
	assert_ok(dat_ep_set_watermark(server.ep, 4, NONE));
	expect_one_warning();

	assert_ok(dat_ep_set_watermark(server.ep, 5, 5));
	assert_ok(dat_ep_set_watermark(server.ep, NONE, NONE));
	post_receives(5, 7);
	expect_no_event(server.async_evd);
	send_message(0);
	expect_done(&server, DAT_DTO_RECEIVE, 0, 8);
}

TEST(the_hard_limit_breaks_the_connection)
{
	assert_ok(dat_ep_set_watermark(server.ep, NONE, 2));
	connect_sides(&client, &server);
	post_receives(0, 2);
	expect_no_event(server.connect_evd);
	post_receives(2, 3);
	expect_break(3);
	expect_ended(&client);
	expect_no_event(server.async_evd);
}

TEST(the_hard_limit_waits_for_a_connection)
{
	post_receives(0, 2);
	assert_ok(dat_ep_set_watermark(server.ep, NONE, 1));
	expect_no_event(server.connect_evd);
	connect_sides(&client, &server);
	expect_break(2);
}

TEST(a_completion_that_is_not_yet_dequeued_does_not_count)
{
	connect_sides(&client, &server);
	assert_ok(dat_ep_set_watermark(server.ep, 1, 1));
	post_receives(0, 1);
	send_message(0);
	sleep_for(QUIET);
	post_receives(1, 2);
	expect_no_event(server.async_evd);
	expect_state(&server, DAT_EP_STATE_CONNECTED);
	expect_done(&server, DAT_DTO_RECEIVE, 0, 8);
}

TEST(bad_arguments_are_refused)
{
	assert_error(dat_ep_set_watermark(server.ep, -5, NONE), DAT_INVALID_PARAMETER);
	assert_error(dat_ep_set_watermark(server.ep, NONE, -5), DAT_INVALID_PARAMETER);
	assert_error(dat_ep_recv_query(server.pz, NULL, NULL), DAT_INVALID_HANDLE);
	assert_ok(dat_ep_set_watermark(server.ep, 1, 1));
	assert_ok(dat_ep_free(server.ep));
	assert_error(dat_ep_set_watermark(server.ep, 1, 1), DAT_INVALID_HANDLE);
	assert_error(try_post(&server, DAT_DTO_RECEIVE, 0, 8, 0), DAT_INVALID_HANDLE);
}

static DAT_SRQ_HANDLE use_srq(void)
{
	DAT_SRQ_HANDLE srq = new_srq(&server, 4);
	DAT_LMR_TRIPLET buffer = local_part(&server.memory, 0, 8);

	assert_ok(dat_ep_create_with_srq(server.ia, server.pz, server.recv_evd, server.request_evd,
					 server.connect_evd, srq, NULL, &server.ep));
	for (uint64_t id = 0; id < 4; id++)
		assert_ok(dat_srq_post_recv(srq, 1, &buffer, cookie(id)));
	return srq;
}

static bool has_high_watermarks_on_an_srq(void)
{
	return provider_attr.srq_watermarks_supported == 0x111;
}

TEST(an_srq_has_only_what_the_attributes_claim)
{
	const bool claimed = has_high_watermarks_on_an_srq();
	const DAT_RETURN expected = claimed ? DAT_SUCCESS : DAT_MODEL_NOT_SUPPORTED;
	DAT_COUNT allocated;

	assert_true(claimed || provider_attr.srq_watermarks_supported == 0x001);
	use_srq();
	assert_error(dat_ep_recv_query(server.ep, &allocated, NULL), expected);
	assert_int_equal(allocated, claimed ? 0 : DAT_VALUE_UNKNOWN);
	assert_error(dat_ep_set_watermark(server.ep, 1, NONE), expected);
	assert_error(dat_ep_set_watermark(server.ep, NONE, 1), expected);
	assert_ok(dat_ep_set_watermark(server.ep, NONE, NONE));
}

TEST(an_ep_on_an_srq_holds_one_receive_while_a_message_lands)
{
	skip_unless(has_high_watermarks_on_an_srq(), "the attributes claim only the low watermark");

	DAT_SRQ_HANDLE srq = use_srq();

	assert_ok(dat_ep_set_watermark(server.ep, 0, 1));
	connect_sides(&client, &server);
	assert_ok(dat_srq_set_lw(srq, 2));
	expect_no_event(server.async_evd);
	send_message(0);
	expect_one_warning();
	send_message(1);
	expect_no_event(server.async_evd);
	assert_int_equal(held(), 0);

	/* The low watermark is unaffected. */
	assert_ok(dat_ep_set_watermark(server.ep, 1, 1));
	send_message(2);
	assert_ptr_equal(next_event(server.async_evd).event_data.asynch_error_event_data.dat_handle,
			 srq);

	assert_ok(dat_ep_set_watermark(server.ep, NONE, 0));
	expect_no_event(server.connect_evd);
	post(&client, DAT_DTO_SEND, 3, 8);
	expect_connection(&server, DAT_CONNECTION_EVENT_BROKEN);
}
