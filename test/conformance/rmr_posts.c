/* SPDX-License-Identifier: BSD-2-Clause */
/* The posts that name an RMR: a send that invalidates one, and a read into one. */
#include "fixture/window.h"

static DAT_RETURN try_invalidate(const struct region *data, size_t length, DAT_BOOLEAN invalidate,
				 DAT_RMR_CONTEXT key, DAT_COMPLETION_FLAGS flags)
{
	DAT_LMR_TRIPLET local = local_part(data, 0, length);

	return dat_ep_post_send_with_invalidate(client.ep, 1, &local, cookie(5), flags, invalidate,
						key);
}

static void expect_invalidation(const struct window *window, size_t length)
{
	const DAT_DTO_COMPLETION_EVENT_DATA dto =
		expect_event(server.recv_evd, DAT_DTO_COMPLETION_EVENT)
			.event_data.dto_completion_event_data;

	assert_int_equal(dto.status, DAT_DTO_SUCCESS);
	assert_int_equal(dto.operation, DAT_DTO_RECEIVE_WITH_INVALIDATE);
	assert_int_equal(dto.rmr_context, window->remote.rmr_context);
	assert_int_equal(dto.transfered_length, length);
	assert_false(is_bound(window));
	expect_done(&client, DAT_DTO_SEND, 5, length);
}

TEST(a_send_of_any_size_invalidates)
{
	static const size_t lengths[] = { 0, 8, 60, 5000, 300 * KIB };
	struct window window = new_window(DAT_RMR_SCOPE_EP);
	const struct region region = new_region(&server, KIB);
	const struct region from = new_region(&client, MIB), to = new_region(&server, MIB);
	DAT_LMR_TRIPLET buffer = local_part(&to, 0, MIB);

	connect_sides(&client, &server);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(lengths); i++) {
		const size_t length = lengths[i / 2];

		bind_window(&window, &region);
		expect_access(&client, window.remote);
		fill_pattern(from.bytes, length, i);
		assert_ok(try_post_iov(&server, DAT_DTO_RECEIVE, 1, &buffer, NULL, 1, 0));
		assert_ok(try_invalidate(&from, length, DAT_TRUE, window.remote.rmr_context,
					 i % 2 ? DAT_COMPLETION_SOLICITED_WAIT_FLAG : 0));
		expect_invalidation(&window, length);
		expect_pattern(to.bytes, length, i);
	}
	assert_ok(dat_lmr_free(region.lmr));
}

TEST(the_key_ends_before_the_receive_is_dequeued)
{
	struct window window = new_window(DAT_RMR_SCOPE_EP);
	const struct region region = new_region(&server, KIB);

	connect_sides(&client, &server);
	bind_window(&window, &region);
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	assert_ok(try_invalidate(&client.memory, 8, DAT_TRUE, window.remote.rmr_context, 0));
	expect_done(&client, DAT_DTO_SEND, 5, 8);
	expect_no_access(&client, DAT_DTO_RDMA_WRITE, window.remote);
}

TEST(a_shared_receive_reports_an_invalidation)
{
	struct window window = new_window(DAT_RMR_SCOPE_EP);
	const DAT_EP_ATTR attr = query_ep(server.ep).ep_attr;
	DAT_LMR_TRIPLET buffer = local_part(&server.memory, 0, 8);
	DAT_SRQ_HANDLE srq = new_srq(&server, 4);

	assert_ok(dat_ep_create_with_srq(server.ia, server.pz, server.recv_evd, server.request_evd,
					 server.connect_evd, srq, &attr, &server.ep));
	connect_sides(&client, &server);
	bind_window(&window, &server.memory);
	assert_ok(dat_srq_post_recv(srq, 1, &buffer, cookie(1)));
	assert_ok(try_invalidate(&client.memory, 8, DAT_TRUE, window.remote.rmr_context, 0));
	expect_invalidation(&window, 8);
}

TEST(without_the_flag_it_is_a_plain_send)
{
	connect_sides(&client, &server);
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	assert_ok(try_invalidate(&client.memory, 8, DAT_FALSE, server.memory.remote_key, 0));
	expect_done(&server, DAT_DTO_RECEIVE, 1, 8);
	expect_done(&client, DAT_DTO_SEND, 5, 8);
}

TEST(an_rmr_of_a_pz_cannot_be_invalidated)
{
	struct window window = new_window(DAT_RMR_SCOPE_PZ);

	skip_unless(provider_attr.rmr_scope_supported == DAT_RMR_SCOPE_ANY, "no send invalidates");
	connect_sides(&client, &server);
	bind_window(&window, &server.memory);
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	assert_ok(try_invalidate(&client.memory, 8, DAT_TRUE, window.remote.rmr_context, 0));
	assert_int_not_equal(
		next_event(server.recv_evd).event_data.dto_completion_event_data.status,
		DAT_DTO_SUCCESS);
	expect_ended(&server);
	assert_true(is_bound(&window));
}

static DAT_RETURN try_read_to(DAT_RMR_TRIPLET sink)
{
	const DAT_RMR_TRIPLET source = remote_part(&client.memory, 0, sink.segment_length);

	return dat_ep_post_rdma_read_to_rmr(server.ep, &sink, cookie(6), &source, 0);
}

static void expect_read_to(DAT_RMR_TRIPLET sink, const uint8_t *bytes)
{
	fill_pattern(client.memory.bytes, sink.segment_length, 1);
	assert_ok(try_read_to(sink));
	expect_done(&server, DAT_DTO_RDMA_READ, 6, sink.segment_length);
	expect_pattern(bytes, sink.segment_length, 1);
}

WINDOW_TEST(a_read_lands_in_an_rmr)
{
	connect_sides(&client, &server);
	assert_ok(try_bind(&window, &server.memory, KIB, KIB, REMOTE_RIGHTS, 0));
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	expect_read_to(window.remote, server.memory.bytes + KIB);

	DAT_RMR_TRIPLET sink = window.remote;

	sink.virtual_address++;
	assert_error(try_read_to(sink), DAT_INVALID_PARAMETER);
	sink.virtual_address--;
	assert_ok(try_bind(&window, &server.memory, KIB, KIB, DAT_MEM_PRIV_REMOTE_READ_FLAG, 0));
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	assert_error(try_read_to(sink), DAT_PRIVILEGES_VIOLATION);
	assert_error(try_read_to(window.remote), DAT_PRIVILEGES_VIOLATION);
}

TEST(a_read_lands_in_an_lmr_by_its_remote_key)
{
	struct side elsewhere = server;

	connect_sides(&client, &server);
	expect_read_to(remote_part(&server.memory, 8, KIB), server.memory.bytes + 8);
	assert_ok(dat_pz_create(server.ia, &elsewhere.pz));

	const struct region foreign = new_region(&elsewhere, KIB);

	assert_error(try_read_to(remote_part(&foreign, 0, KIB)), DAT_PROTECTION_VIOLATION);
}
