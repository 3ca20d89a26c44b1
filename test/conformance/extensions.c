/* SPDX-License-Identifier: BSD-2-Clause */
/* The IB extensions: RDMA write with immediate data, and the two atomics. */
#include "fixture/fixture.h"

static DAT_IB_EXTENSION_EVENT_DATA expect_extension(const struct side *side, DAT_IB_DTOS operation,
						    DAT_IB_EXT_TYPE type, uint64_t id,
						    size_t length)
{
	const DAT_EVENT event = expect_done(side, operation, id, length);
	DAT_IB_EXTENSION_EVENT_DATA data;

	memcpy(&data, event.event_extension_data, sizeof(data));
	assert_int_equal(data.type, type);
	assert_int_equal(data.status, DAT_OP_SUCCESS);
	return data;
}

static void expect_immediate(uint64_t id, size_t length)
{
	assert_int_equal(expect_extension(&server, DAT_IB_DTO_RECV_IMMED,
					  DAT_IB_RDMA_WRITE_IMMED_DATA, id, length)
				 .val.immed.data,
			 IMMEDIATE);
}

static void connect_for(const char *feature)
{
	skip_unless(offers(feature), "the IA's attributes deny the extension");
	connect_sides(&client, &server);
}

TEST(unknown_operations_are_not_implemented)
{
	assert_code(dat_extension_op(client.ep, 999), DAT_NOT_IMPLEMENTED);
}

#define assert_unsupported(call) assert_error(call, DAT_MODEL_NOT_SUPPORTED)

/* No group can be made, so the IA stands in for one. */
TEST(collectives_are_neither_claimed_nor_supported)
{
	const DAT_CONTEXT context = { 0 };
	DAT_HANDLE group = client.ia;

	assert_false(offers(DAT_IB_COLL_BARRIER));
	assert_unsupported(dat_ib_collective_create_member(client.ia, NULL, NULL, NULL));
	assert_unsupported(dat_ib_collective_free_member(client.ia, NULL));
	assert_unsupported(dat_ib_collective_create_group(NULL, 0, 0, 0, NULL, client.recv_evd,
							  client.pz, context));
	assert_unsupported(dat_ib_collective_free_group(group));
	assert_unsupported(dat_ib_collective_set_clock(group, 0, context));
	assert_unsupported(dat_ib_collective_read_clock(group, NULL));
	assert_unsupported(dat_ib_collective_barrier(group, context, 0));
	assert_unsupported(dat_ib_collective_broadcast(group, NULL, 0, 0, context, 0));
	assert_unsupported(dat_ib_collective_scatter(group, NULL, 0, NULL, 0, 0, context, 0));
	assert_unsupported(
		dat_ib_collective_scatterv(group, NULL, NULL, NULL, NULL, 0, 0, context, 0));
	assert_unsupported(dat_ib_collective_gather(group, NULL, 0, NULL, 0, 0, context, 0));
	assert_unsupported(
		dat_ib_collective_gatherv(group, NULL, 0, NULL, NULL, NULL, 0, context, 0));
	assert_unsupported(dat_ib_collective_allgather(group, NULL, 0, NULL, 0, context, 0));
	assert_unsupported(
		dat_ib_collective_allgatherv(group, NULL, 0, NULL, NULL, NULL, context, 0));
	assert_unsupported(dat_ib_collective_alltoall(group, NULL, 0, NULL, 0, context, 0));
	assert_unsupported(
		dat_ib_collective_alltoallv(group, NULL, NULL, NULL, NULL, NULL, NULL, context, 0));
	assert_unsupported(dat_ib_collective_reduce(group, NULL, 0, NULL, 0, 0, 0, 0, context, 0));
	assert_unsupported(dat_ib_collective_allreduce(group, NULL, 0, NULL, 0, 0, 0, context, 0));
	assert_unsupported(
		dat_ib_collective_reduce_scatter(group, NULL, 0, NULL, NULL, 0, 0, context, 0));
	assert_unsupported(dat_ib_collective_scan(group, NULL, 0, NULL, 0, 0, 0, context, 0));
}

TEST(a_post_works_or_is_unsupported_as_its_attribute_says)
{
	connect_sides(&client, &server);
	post(&server, DAT_DTO_RECEIVE, 0, 8);
	assert_error(try_post(&client, DAT_IB_DTO_RDMA_WRITE_IMMED, 0, 8, 0),
		     offers(DAT_IB_ATTR_IMMED_DATA) ? DAT_SUCCESS : DAT_MODEL_NOT_SUPPORTED);
	assert_error(try_post(&client, DAT_IB_DTO_FETCH_ADD, 1, 8, 0),
		     offers(DAT_IB_ATTR_FETCH_AND_ADD) ? DAT_SUCCESS : DAT_MODEL_NOT_SUPPORTED);
	assert_error(try_post(&client, DAT_IB_DTO_CMP_SWAP, 2, 8, 0),
		     offers(DAT_IB_ATTR_CMP_AND_SWAP) ? DAT_SUCCESS : DAT_MODEL_NOT_SUPPORTED);
}

TEST(an_immediate_takes_a_receive_but_not_its_buffer)
{
	static const size_t lengths[] = { 0, 1, 100, SLOT_SIZE };

	connect_for(DAT_IB_ATTR_IMMED_DATA);
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		fill_pattern(slot(&client, 1), lengths[i], i);
		post(&server, DAT_DTO_RECEIVE, 2, 8);
		post(&client, DAT_IB_DTO_RDMA_WRITE_IMMED, 1, lengths[i]);
		expect_immediate(2, lengths[i]);
		expect_pattern(slot(&server, 1), lengths[i], i);
		expect_zeros(slot(&server, 2), SLOT_SIZE);
		expect_extension(&client, DAT_IB_DTO_RDMA_WRITE_IMMED, DAT_IB_RDMA_WRITE_IMMED, 1,
				 lengths[i]);
	}
}

TEST(an_immediate_waits_for_a_receive_and_keeps_its_place)
{
	connect_for(DAT_IB_ATTR_IMMED_DATA);
	assert_ok(try_post(&client, DAT_IB_DTO_RDMA_WRITE_IMMED, 1, 100,
			   DAT_COMPLETION_SUPPRESS_FLAG));
	post(&client, DAT_DTO_SEND, 2, 8);
	expect_no_event(server.recv_evd);
	assert_ok(try_post_iov(&server, DAT_DTO_RECEIVE, 0, NULL, NULL, 3, 0));
	post(&server, DAT_DTO_RECEIVE, 4, 8);
	expect_immediate(3, 100);
	expect_done(&server, DAT_DTO_RECEIVE, 4, 8);
	expect_done(&client, DAT_DTO_SEND, 2, 8);
}

static uint64_t *word(const struct side *side, uint64_t id)
{
	return (uint64_t *)slot(side, id);
}

TEST(fetch_and_add_returns_the_old_value)
{
	static const uint64_t steps[][3] = {
		{ 0, 1, 1 },
		{ 0x01020304ffffffff, 0x100000001, 0x0102030600000000 },
		{ 5, UINT64_MAX, 4 },
	};
	DAT_RMR_TRIPLET remote = remote_part(&server.memory, 0, 8);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, 8);

	connect_for(DAT_IB_ATTR_FETCH_AND_ADD);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		*word(&server, 0) = steps[i][0];
		*word(&client, 0) = 99;
		assert_ok(dat_ib_post_fetch_and_add(client.ep, steps[i][1], &local, cookie(i),
						    &remote, DAT_COMPLETION_DEFAULT_FLAG));
		expect_extension(&client, DAT_IB_DTO_FETCH_ADD, DAT_IB_FETCH_AND_ADD, i, 8);
		assert_int_equal(*word(&client, 0), steps[i][0]);
		assert_int_equal(*word(&server, 0), steps[i][2]);
	}
	expect_zeros(slot(&server, 0) + 8, 64);
	expect_zeros(slot(&client, 0) + 8, 64);
}

TEST(compare_and_swap_swaps_only_on_a_match)
{
	const uint64_t before = 0x0102030405060708, after = 0xf1f2f3f4f5f6f7f8;
	const uint64_t guesses[] = { before ^ 1, before ^ 1ULL << 63, before };
	DAT_RMR_TRIPLET remote = remote_part(&server.memory, 0, 8);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, 8);

	connect_for(DAT_IB_ATTR_CMP_AND_SWAP);
	*word(&server, 0) = before;
	for (size_t i = 0; i < ARRAY_SIZE(guesses); i++) {
		*word(&client, 0) = 99;
		assert_ok(dat_ib_post_cmp_and_swap(client.ep, guesses[i], after, &local, cookie(i),
						   &remote, DAT_COMPLETION_DEFAULT_FLAG));
		expect_extension(&client, DAT_IB_DTO_CMP_SWAP, DAT_IB_CMP_AND_SWAP, i, 8);
		assert_int_equal(*word(&client, 0), before);
		assert_int_equal(*word(&server, 0), guesses[i] == before ? after : before);
	}
}

TEST(additions_from_two_connections_each_see_another_value)
{
	const DAT_RMR_TRIPLET counter = remote_part(&server.memory, 0, 8);
	struct side adders[] = { client, with_new_ep(&client) }, acceptor;
	uint64_t seen = 0;

	connect_for(DAT_IB_ATTR_FETCH_AND_ADD);
	acceptor = with_new_ep(&server);
	connect_sides(&adders[1], &acceptor);
	for (uint64_t id = 0; id < SLOTS; id++) {
		DAT_LMR_TRIPLET result = local_part(&client.memory, id * SLOT_SIZE, 8);

		assert_ok(try_post_iov(&adders[id % 2], DAT_IB_DTO_FETCH_ADD, 1, &result, &counter,
				       id, 0));
	}
	for (uint64_t id = 0; id < SLOTS; id++)
		expect_event(client.request_evd, DAT_IB_DTO_EVENT);
	for (uint64_t id = 0; id < SLOTS; id++)
		seen |= 1ULL << *word(&client, id) % 64;
	assert_int_equal(seen, (1ULL << SLOTS) - 1);
	assert_int_equal(*word(&server, 0), SLOTS);
}
