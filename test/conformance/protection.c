/* SPDX-License-Identifier: BSD-2-Clause */
/* A forbidden access gets the right status, ends its own connection, and touches no memory. */
#include "fixture/iwarp.h"

/* More than one packet, and more than is sent inline, where a local key goes unchecked. */
#define LENGTH (8 * KIB)
#define ARENA (3 * LENGTH)

enum fault {
	WRONG_KEY,
	FREED_KEY,
	OTHER_PZ,
	BELOW,
	BEYOND,
	NO_RIGHT
};

static const int remote_operations[] = { DAT_DTO_RDMA_WRITE, DAT_DTO_RDMA_READ,
					 DAT_IB_DTO_RDMA_WRITE_IMMED, DAT_IB_DTO_FETCH_ADD,
					 DAT_IB_DTO_CMP_SWAP };

static bool is_atomic(int operation)
{
	return operation == DAT_IB_DTO_FETCH_ADD || operation == DAT_IB_DTO_CMP_SWAP;
}

static bool is_offered(int operation)
{
	if (operation == DAT_IB_DTO_RDMA_WRITE_IMMED)
		return offers(DAT_IB_ATTR_IMMED_DATA);
	return !is_atomic(operation) || offers(DAT_IB_ATTR_FETCH_AND_ADD);
}

/*
 * Registers the middle third of the arena, and returns a range that is wrong in one way. A range
 * out of bounds is so by one word. The client is the initiator, so its range has the local key.
 */
static DAT_RMR_TRIPLET faulty_range(const struct side *owner, uint8_t *arena, enum fault fault,
				    DAT_MEM_PRIV_FLAGS lesser_rights, size_t length)
{
	struct side registrar = *owner;
	struct region region;
	DAT_RMR_TRIPLET range;

	if (fault == OTHER_PZ)
		assert_ok(dat_pz_create(owner->ia, &registrar.pz));
	region = register_memory(&registrar, arena + LENGTH, LENGTH,
				 fault == NO_RIGHT ? lesser_rights : ALL_RIGHTS);
	range = remote_part(&region, fault == BEYOND ? LENGTH - length + 8 : 0, length);
	if (owner == &client)
		range.rmr_context = region.local_key;
	if (fault == WRONG_KEY)
		range.rmr_context ^= 0x55;
	if (fault == BELOW)
		range.virtual_address -= 8;
	if (fault == FREED_KEY) {
		assert_ok(dat_lmr_free(region.lmr));
		register_memory(owner, region.bytes, region.size, ALL_RIGHTS);
	}
	return range;
}

/* Soft-RoCE's driver gives some local faults a vaguer status, which no provider can refine. */
static DAT_DTO_COMPLETION_STATUS proper(DAT_DTO_COMPLETION_STATUS status,
					DAT_DTO_COMPLETION_STATUS on_soft_roce)
{
	return is_soft_roce() ? on_soft_roce : status;
}

/*
 * iWARP tells of a fault by ending the stream, so the status is the driver's choice. A write is
 * done once it is sent, which may be before the peer refuses it.
 */
static void expect_fault(DAT_EVD_HANDLE evd, int operation, DAT_DTO_COMPLETION_STATUS status)
{
	const DAT_EVENT event = is_iwarp() ? next_event(evd) : expect_status(evd, 1, status);
	const DAT_DTO_COMPLETION_EVENT_DATA *dto = &event.event_data.dto_completion_event_data;

	assert_int_equal(dto->user_cookie.as_64, 1);
	assert_int_equal(dto->operation, operation);
	if (operation != DAT_DTO_RDMA_WRITE || status != DAT_DTO_ERR_REMOTE_ACCESS)
		assert_int_not_equal(dto->status, DAT_DTO_SUCCESS);
}

/* The failure is `culprit`'s. Both EPs then go through a reset, for the next case. */
static void expect_breakage(const struct side *culprit)
{
	if (is_iwarp())
		expect_ended(culprit);
	else
		expect_connection(culprit, DAT_CONNECTION_EVENT_BROKEN);
	expect_state(culprit, DAT_EP_STATE_DISCONNECTED);
	expect_ended(culprit->peer);
	assert_ok(dat_ep_reset(client.ep));
	assert_ok(dat_ep_reset(server.ep));
}

static DAT_MEM_PRIV_FLAGS remote_rights_short_of(int operation)
{
	if (is_atomic(operation))
		return DAT_MEM_PRIV_ALL_FLAG;
	return ALL_RIGHTS & ~(operation == DAT_DTO_RDMA_READ ? DAT_MEM_PRIV_REMOTE_READ_FLAG
							     : DAT_MEM_PRIV_REMOTE_WRITE_FLAG);
}

static void try_remote_fault(int operation, enum fault fault)
{
	const size_t length = is_atomic(operation) ? 8 : LENGTH;
	uint8_t *arena = map_zeros(ARENA);
	const DAT_RMR_TRIPLET remote =
		faulty_range(&server, arena, fault, remote_rights_short_of(operation), length);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, length);

	fill_pattern(client.memory.bytes, LENGTH, 1);
	connect_sides(&client, &server);
	post(&client, DAT_DTO_RECEIVE, 9, 8);
	post(&server, DAT_DTO_RECEIVE, 9, 8);
	/* An error is reported even where success would not be. */
	assert_ok(try_post_iov(&client, operation, 1, &local, &remote, 1,
			       fault % 2 && !is_iwarp() ? DAT_COMPLETION_SUPPRESS_FLAG : 0));
	expect_fault(client.request_evd, operation, DAT_DTO_ERR_REMOTE_ACCESS);
	expect_breakage(&client);
	expect_status(client.recv_evd, 9, DAT_DTO_ERR_FLUSHED);
	assert_int_not_equal(
		next_event(server.recv_evd).event_data.dto_completion_event_data.status,
		DAT_DTO_SUCCESS);
	expect_zeros(arena, ARENA);
	expect_pattern(client.memory.bytes, LENGTH, 1);
}

static void try_remote_faults(enum fault fault)
{
	for (size_t i = 0; i < ARRAY_SIZE(remote_operations); i++)
		if (is_offered(remote_operations[i]))
			try_remote_fault(remote_operations[i], fault);
}

TEST(a_wrong_remote_key)
{
	try_remote_faults(WRONG_KEY);
}

TEST(a_freed_remote_key)
{
	try_remote_faults(FREED_KEY);
}

TEST(a_remote_key_of_another_pz)
{
	try_remote_faults(OTHER_PZ);
}

TEST(a_remote_range_out_of_bounds)
{
	try_remote_faults(BEYOND);
	try_remote_fault(DAT_DTO_RDMA_WRITE, BELOW);
	try_remote_fault(DAT_DTO_RDMA_READ, BELOW);
}

TEST(a_missing_remote_right)
{
	try_remote_faults(NO_RIGHT);
}

static DAT_LMR_TRIPLET faulty_segment(uint8_t *arena, enum fault fault)
{
	const DAT_RMR_TRIPLET range =
		faulty_range(&client, arena, fault, DAT_MEM_PRIV_LOCAL_READ_FLAG, LENGTH);

	return (DAT_LMR_TRIPLET){ range.virtual_address, range.segment_length, range.rmr_context };
}

static void try_faulty_source(enum fault fault)
{
	const DAT_RMR_TRIPLET remote = remote_part(&server.memory, 0, LENGTH);
	uint8_t *arena = map_zeros(ARENA);
	DAT_LMR_TRIPLET source = faulty_segment(arena, fault);

	fill_pattern(arena, ARENA, 1);
	connect_sides(&client, &server);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &source, &remote, 1, 0));
	expect_fault(client.request_evd, DAT_DTO_RDMA_WRITE,
		     proper(DAT_DTO_ERR_LOCAL_PROTECTION, DAT_DTO_ERR_FLUSHED));
	expect_breakage(&client);
	/* An adapter checks a local range packet by packet. */
	if (fault == BEYOND)
		expect_zeros(server.memory.bytes + LENGTH - 8, 8);
	else
		expect_zeros(server.memory.bytes, LENGTH);
}

TEST(a_bad_local_source)
{
	for (enum fault fault = WRONG_KEY; fault <= BEYOND; fault++)
		try_faulty_source(fault);
}

static void try_faulty_sink(int operation, enum fault fault)
{
	const DAT_RMR_TRIPLET remote = remote_part(&server.memory, 0, LENGTH);
	const bool receive = operation == DAT_DTO_RECEIVE;
	uint8_t *arena = map_zeros(ARENA);
	DAT_LMR_TRIPLET sink = faulty_segment(arena, fault);

	fill_pattern(server.memory.bytes, LENGTH, 1);
	connect_sides(&client, &server);
	assert_ok(try_post_iov(&client, operation, 1, &sink, &remote, 1, 0));
	if (receive) {
		post(&server, DAT_DTO_SEND, 0, LENGTH);
		expect_fault(client.recv_evd, operation,
			     proper(DAT_DTO_ERR_LOCAL_PROTECTION, DAT_DTO_ERR_LOCAL_EP));
		next_event(server.request_evd);
	} else {
		expect_fault(client.request_evd, operation, DAT_DTO_ERR_LOCAL_PROTECTION);
	}
	expect_breakage(&client);
	if (fault == BEYOND)
		memset(arena + LENGTH, 0, LENGTH);
	expect_zeros(arena, ARENA);
}

TEST(a_bad_local_sink)
{
	static const enum fault faults[] = { WRONG_KEY, FREED_KEY, OTHER_PZ, BEYOND, NO_RIGHT };

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		try_faulty_sink(DAT_DTO_RECEIVE, faults[i]);
		try_faulty_sink(DAT_DTO_RDMA_READ, faults[i]);
	}
}

TEST(a_message_longer_than_its_receive)
{
	static const size_t rooms[] = { 0, 7, 100, 5000 };

	fill_pattern(client.memory.bytes, LENGTH, 1);
	for (size_t i = 0; i < ARRAY_SIZE(rooms); i++) {
		connect_sides(&client, &server);
		post(&server, DAT_DTO_RECEIVE, 0, rooms[i]);
		post(&server, DAT_DTO_RECEIVE, 4, LENGTH);
		post(&client, DAT_DTO_SEND, 0, rooms[i] + 1);
		expect_status(server.recv_evd, 0,
			      proper(DAT_DTO_ERR_LOCAL_LENGTH, DAT_DTO_ERR_LOCAL_EP));
		expect_status(server.recv_evd, 4, DAT_DTO_ERR_FLUSHED);
		expect_breakage(&server);
		next_event(client.request_evd);
		expect_zeros(server.memory.bytes + rooms[i], server.memory.size - rooms[i]);
	}
}

TEST(a_misaligned_atomic)
{
	const DAT_RMR_TRIPLET remote = remote_part(&server.memory, 4, 8);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, 8);

	skip_unless(offers(DAT_IB_ATTR_FETCH_AND_ADD), "the IA has no atomics");
	connect_sides(&client, &server);
	if (try_post_iov(&client, DAT_IB_DTO_FETCH_ADD, 1, &local, &remote, 1, 0) == DAT_SUCCESS) {
		assert_true(
			next_event(client.request_evd).event_data.dto_completion_event_data.status >
			DAT_DTO_ERR_FLUSHED);
		expect_breakage(&client);
	}
	expect_zeros(server.memory.bytes, 64);
}

TEST(later_requests_are_flushed_and_other_connections_go_on)
{
	const struct side bystander = with_new_ep(&client), its_peer = with_new_ep(&server);
	const DAT_RMR_TRIPLET remote =
		faulty_range(&server, map_zeros(ARENA), WRONG_KEY, ALL_RIGHTS, 8);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, 8);
	DAT_EVENT event;

	establish(&bystander, &its_peer, request_connection(&bystander, &server));
	connect_sides(&client, &server);
	fill_pattern(slot(&client, 3), 8, 1);
	post(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 2, 0));
	post(&client, DAT_DTO_RDMA_WRITE, 3, 8);
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	if (is_iwarp()) {
		next_event(client.request_evd);
		next_event(client.request_evd);
	} else {
		expect_status(client.request_evd, 2, DAT_DTO_ERR_REMOTE_ACCESS);
		expect_status(client.request_evd, 3, DAT_DTO_ERR_FLUSHED);
	}
	expect_breakage(&client);
	expect_zeros(slot(&server, 3), 8);

	/* The target may also be told through its async EVD. */
	while (try_wait(server.async_evd, QUIET, &event) == DAT_SUCCESS) {
		assert_int_equal(event.event_number, DAT_ASYNC_ERROR_EP_BROKEN);
		assert_ptr_equal(event.event_data.asynch_error_event_data.dat_handle, server.ep);
	}
	expect_no_event(client.connect_evd);
	expect_no_event(server.connect_evd);
	exchange(&bystander, &its_peer);
	connect_sides(&client, &server);
	exchange(&client, &server);
}
