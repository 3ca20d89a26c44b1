/* SPDX-License-Identifier: BSD-2-Clause */
/* Shared receive queues. */
#include "fixture/iwarp.h"

static DAT_SRQ_HANDLE srq;

static DAT_SRQ_PARAM query_srq(void)
{
	DAT_SRQ_PARAM param;

	assert_ok(dat_srq_query(srq, DAT_SRQ_FIELD_ALL, &param));
	return param;
}

static void attach_new_ep(struct side *side)
{
	assert_ok(dat_ep_create_with_srq(side->ia, side->pz, side->recv_evd, side->request_evd,
					 side->connect_evd, srq, NULL, &side->ep));
}

static void connect_to_srq(DAT_COUNT depth)
{
	assert_true(provider_attr.srq_supported);
	srq = new_srq(&server, depth);
	attach_new_ep(&server);
	connect_sides(&client, &server);
}

static DAT_RETURN try_supply(uint64_t id)
{
	DAT_LMR_TRIPLET buffer = local_part(&server.memory, id % SLOTS * SLOT_SIZE, SLOT_SIZE);

	return dat_srq_post_recv(srq, 1, &buffer, cookie(id));
}

static void supply(uint64_t first, uint64_t end)
{
	for (uint64_t id = first; id < end; id++)
		assert_ok(try_supply(id));
}

static void send_message(const struct side *sender, uint64_t id)
{
	fill_pattern(slot(sender, id), 100, id);
	post(sender, DAT_DTO_SEND, id, 100);
	expect_done(sender, DAT_DTO_SEND, id, 100);
}

/* As in the original, the event names the SRQ where the EP belongs. */
static void expect_message(const struct side *receiver, uint64_t id)
{
	struct side named = *receiver;

	named.ep = srq;
	expect_done(&named, DAT_DTO_RECEIVE, id, 100);
	expect_pattern(slot(receiver, id), 100, id);
}

static void pass_message(uint64_t id)
{
	send_message(&client, id);
	expect_message(&server, id);
}

TEST(it_reports_its_parameters)
{
	DAT_SRQ_PARAM param;

	connect_to_srq(10);
	supply(0, 3);
	pass_message(0);
	param = query_srq();
	assert_ptr_equal(param.ia_handle, server.ia);
	assert_ptr_equal(param.pz_handle, server.pz);
	assert_int_equal(param.srq_state, DAT_SRQ_STATE_OPERATIONAL);
	assert_int_equal(param.max_recv_dtos, 10);
	assert_true(param.max_recv_iov >= 2);
	assert_int_equal(param.outstanding_dto_count, 2);
	if (param.available_dto_count != DAT_VALUE_UNKNOWN)
		assert_int_equal(param.available_dto_count, 2);
	assert_ptr_equal(query_ep(server.ep).srq_handle, srq);
	assert_true(ia_attr.max_srqs > 0 && ia_attr.max_ep_per_srq > 0);
}

TEST(bad_attributes_are_refused)
{
	DAT_SRQ_ATTR bad[] = {
		{ .max_recv_dtos = 0, .max_recv_iov = 1 },
		{ .max_recv_dtos = ia_attr.max_recv_per_srq + 1, .max_recv_iov = 1 },
		{ .max_recv_dtos = 4, .max_recv_iov = -1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_error(dat_srq_create(server.ia, server.pz, &bad[i], &srq),
			     DAT_INVALID_PARAMETER);
}

TEST(it_is_not_freed_or_bypassed_while_in_use)
{
	connect_to_srq(4);
	supply(0, 2);
	assert_error(dat_srq_free(srq), DAT_INVALID_STATE);
	assert_int_not_equal(try_post(&server, DAT_DTO_RECEIVE, 9, 8, 0), DAT_SUCCESS);
	pass_message(0);
	assert_ok(dat_ep_free(server.ep));
	assert_ok(dat_srq_free(srq));
}

TEST(it_takes_exactly_its_depth)
{
	connect_to_srq(5);
	supply(0, 5);
	for (uint64_t id = 0; id < 20; id++) {
		assert_error(try_supply(999), DAT_INSUFFICIENT_RESOURCES);
		pass_message(id);
		assert_ok(try_supply(id + 5));
	}
}

TEST(a_message_is_scattered)
{
	DAT_LMR_TRIPLET halves[] = { local_part(&server.memory, 0, 30),
				     local_part(&server.memory, 30, 70) };

	connect_to_srq(4);
	fill_pattern(slot(&client, 0), 100, 0);
	assert_ok(dat_srq_post_recv(srq, 2, halves, cookie(0)));
	post(&client, DAT_DTO_SEND, 0, 100);
	expect_message(&server, 0);
}

TEST(a_message_may_come_first)
{
	need_late_receives();
	connect_to_srq(4);
	fill_pattern(slot(&client, 0), 100, 0);
	post(&client, DAT_DTO_SEND, 0, 100);
	expect_no_event(server.recv_evd);
	supply(0, 1);
	expect_message(&server, 0);
}

/* The first completion stays queued while later buffers come and go. */
TEST(completions_may_be_taken_out_of_order)
{
	const struct side sender = with_new_ep(&client);
	struct side receiver = server;

	connect_to_srq(4);
	receiver.recv_evd = new_evd(&server, 8, DAT_EVD_DTO_FLAG);
	attach_new_ep(&receiver);
	connect_sides(&sender, &receiver);
	supply(0, 4);
	send_message(&client, 0);
	eventually(*(volatile uint8_t *)slot(&server, 0));
	for (uint64_t id = 1; id < 20; id++) {
		send_message(&sender, id);
		expect_message(&receiver, id);
		assert_ok(try_supply(id + 3));
	}
	expect_message(&server, 0);
}

TEST(buffers_outlive_an_ep)
{
	connect_to_srq(4);
	supply(0, 4);
	pass_message(0);
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	assert_ok(dat_ep_reset(client.ep));
	assert_ok(dat_ep_reset(server.ep));
	connect_sides(&client, &server);
	pass_message(1);

	disconnect_sides(&server, &client, DAT_CLOSE_ABRUPT_FLAG);
	assert_ok(dat_ep_free(server.ep));
	expect_no_event(server.recv_evd);
	attach_new_ep(&server);
	assert_ok(dat_ep_reset(client.ep));
	connect_sides(&client, &server);
	pass_message(2);
}

/* It says that the EP will take no more buffers, and consumers wait for it before they free. */
TEST(a_disconnected_ep_is_named_on_the_async_evd)
{
	srq = new_srq(&server, 4);
	attach_new_ep(&server);
	connect_sides(&client, &server);
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	assert_ptr_equal(expect_event(server.async_evd, DAT_ASYNC_ERROR_EP_BROKEN)
				 .event_data.asynch_error_event_data.dat_handle,
			 server.ep);
	expect_no_event(server.async_evd);
}

TEST(an_immediate_arrives)
{
	struct side named;
	DAT_IB_EXTENSION_EVENT_DATA extension;
	DAT_EVENT event;

	skip_unless(offers(DAT_IB_ATTR_IMMED_DATA), "the IA has no immediate data");
	connect_to_srq(4);
	supply(0, 1);
	post(&client, DAT_IB_DTO_RDMA_WRITE_IMMED, 5, 100);
	named = server;
	named.ep = srq;
	event = expect_done(&named, DAT_IB_DTO_RECV_IMMED, 0, 100);
	memcpy(&extension, event.event_extension_data, sizeof(extension));
	assert_int_equal(extension.val.immed.data, IMMEDIATE);
}

TEST(a_resize_keeps_the_buffers)
{
	skip_unless(!is_siw(), "siw cannot resize a shared receive queue");
	connect_to_srq(4);
	supply(0, 4);
	pass_message(0);
	assert_error(dat_srq_resize(srq, 2), DAT_INVALID_STATE);
	assert_error(dat_srq_resize(srq, 0), DAT_INVALID_PARAMETER);
	assert_ok(dat_srq_resize(srq, 24));
	assert_int_equal(query_srq().max_recv_dtos, 24);
	supply(4, 25);
	for (uint64_t id = 1; id < 25; id++)
		pass_message(id);
}

static void expect_low_watermark(void)
{
	const DAT_ASYNCH_ERROR_EVENT_DATA data =
		next_event(server.async_evd).event_data.asynch_error_event_data;

	assert_ptr_equal(data.dat_handle, srq);
	assert_int_equal(data.reason, DAT_SRQ_LOW_WATERMARK_EVENT);
}

TEST(the_low_watermark_fires_once_for_each_setting)
{
	connect_to_srq(8);
	assert_true(provider_attr.srq_watermarks_supported);
	supply(0, 8);
	assert_error(dat_srq_set_lw(srq, 9), DAT_INVALID_PARAMETER);
	assert_ok(dat_srq_set_lw(srq, 6));
	assert_int_equal(query_srq().low_watermark, 6);
	pass_message(0);
	pass_message(1);
	expect_no_event(server.async_evd);
	pass_message(2);
	expect_low_watermark();
	pass_message(3);
	expect_no_event(server.async_evd);

	assert_ok(dat_srq_set_lw(srq, 4));
	pass_message(4);
	expect_low_watermark();
}
