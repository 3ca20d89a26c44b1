/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider speaks iWARP with a peer that is not of its own kind. */
#include "iwarp_peer.h"

static uint8_t pattern[100 * KIB];

/* Gathers the frames of one message, each of which must say where its payload belongs. */
static void expect_message(enum opcode opcode, uint32_t number, size_t length)
{
	const size_t header = opcode == SEND ? UNTAGGED_SIZE : TAGGED_SIZE;
	size_t done = 0;

	for (bool last = false; !last;) {
		const struct frame frame = receive_frame(opcode);

		if (opcode == SEND) {
			assert_int_equal(get(&frame, AT_QUEUE, 4), 0);
			assert_int_equal(get(&frame, AT_NUMBER, 4), number);
			assert_int_equal(get(&frame, AT_OFFSET, 4), done);
		} else {
			assert_int_equal(get(&frame, AT_KEY, 4), PEER_KEY);
			assert_int_equal(get(&frame, AT_ADDRESS, 8), PEER_ADDRESS + done);
		}
		assert_in_range(frame.size - header, !!length, length - done);
		assert_int_equal(memcmp(frame.bytes + header, pattern + done, frame.size - header),
				 0);
		done += frame.size - header;
		last = frame.bytes[AT_DDP] & LAST;
	}
	assert_int_equal(done, length);
}

/* In frames as small as an adapter's on Ethernet. */
static void send_message(enum opcode opcode, uint32_t name, uint64_t address, size_t length)
{
	for (size_t done = 0, size; done < length; done += size) {
		size = length - done < 1427 ? length - done : 1427;

		struct frame frame =
			opcode == SEND
				? untagged_frame(SEND, name, pattern + done, size)
				: tagged_frame(opcode, name, address + done, pattern + done, size);

		if (opcode == SEND)
			put(&frame, AT_OFFSET, 4, done);
		if (done + size < length)
			frame.bytes[AT_DDP] &= ~LAST;
		send_frame(frame);
	}
}

static void post_to_peer(int operation, size_t length)
{
	const DAT_RMR_TRIPLET remote = { PEER_ADDRESS, (DAT_SEG_LENGTH)length, PEER_KEY };
	DAT_LMR_TRIPLET local = local_part(&victim.memory, 0, length);

	assert_ok(try_post_iov(&victim, operation, 1, &local, &remote, 0, 0));
}

static void expect_landed(size_t length)
{
	assert_memory_equal(victim.memory.bytes, pattern, length);
	expect_zeros(victim.memory.bytes + length, 8);
}

static void make_requests(uint32_t number, size_t length)
{
	post(&victim, DAT_DTO_RECEIVE, 0, length);
	send_message(SEND, number, 0, length);
	expect_done(&victim, DAT_DTO_RECEIVE, 0, length);
	expect_landed(length);

	memset(victim.memory.bytes, 0, length);
	send_message(WRITE, victim.memory.remote_key, (uintptr_t)victim.memory.bytes, length);
	send_frame(read_of_slot(0, number, length));
	expect_message(READ_RESPONSE, 0, length);
	expect_landed(length);
}

static void serve_requests(uint32_t number, size_t length)
{
	struct frame request;

	post_to_peer(DAT_DTO_SEND, length);
	post_to_peer(DAT_DTO_RDMA_WRITE, length);
	expect_message(SEND, number, length);
	expect_message(WRITE, 0, length);
	confirm(DAT_DTO_SEND, 0, length);
	expect_done(&victim, DAT_DTO_RDMA_WRITE, 0, length);

	memset(victim.memory.bytes, 0, length);
	post_to_peer(DAT_DTO_RDMA_READ, length);
	request = receive_frame(READ_REQUEST);
	assert_int_equal(request.size, READ_SIZE);
	assert_int_equal(get(&request, AT_QUEUE, 4), 1);
	assert_int_equal(get(&request, AT_READ_LENGTH, 4), length);
	assert_int_equal(get(&request, AT_SOURCE_KEY, 4), PEER_KEY);
	assert_int_equal(get(&request, AT_SOURCE_ADDRESS, 8), PEER_ADDRESS);
	send_message(READ_RESPONSE, (uint32_t)get(&request, AT_SINK_KEY, 4),
		     get(&request, AT_SINK_ADDRESS, 8), length);
	expect_done(&victim, DAT_DTO_RDMA_READ, 0, length);
	expect_landed(length);
}

/* Every operation both ways, with every amount of padding. */
static void converse(void)
{
	static const size_t lengths[] = { 1, 30, 2051, 5000, sizeof(pattern) };

	fill_pattern(pattern, sizeof(pattern), 1);
	for (uint32_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		make_requests(i + 1, lengths[i]);
		serve_requests(i + 1, lengths[i]);
	}
	assert_ok(dat_ep_disconnect(victim.ep, DAT_CLOSE_GRACEFUL_FLAG));
	expect_connection(&victim, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_eof();
}

/* The peer's CRC judges the provider's, so it must itself give the published values. */
TEST(the_peer_knows_crc32c, .bare = true)
{
	static const uint8_t zeros[32];

	assert_int_equal(crc32c("123456789", 9), 0xe3069283);
	assert_int_equal(crc32c(zeros, sizeof(zeros)), 0x8a9136aa);
}

TEST(every_operation_passes_both_ways, OVER_TCP)
{
	connect_to_server(0);
	converse();
}

TEST(a_requester_can_ask_for_crc, OVER_TCP)
{
	connect_to_server(WITH_CRC);
	converse();
}

TEST(a_listener_can_ask_for_crc, OVER_TCP)
{
	const struct mpa request = receive_request("asked");
	DAT_CONNECTION_EVENT_DATA established;

	assert_int_equal(request.flags, ENHANCED);
	assert_int_equal(request.revision, 2);
	assert_int_equal(ntohs(request.size), 4 + 5);
	assert_memory_equal(request.data + 4, "asked", 5);
	send_reply(ENHANCED | WITH_CRC, 2, DEPTHS "given", 4 + 5);
	established = expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED);
	assert_memory_equal(established.private_data, "given", 5);
	assert_int_equal(receive_frame(WRITE).size, TAGGED_SIZE);
	converse();
}

TEST(a_requester_may_speak_revision_1, OVER_TCP)
{
	struct mpa reply;
	DAT_CR_HANDLE cr;

	dial_server();
	send_request(WITH_CRC, 1, "asked", 5);
	cr = next_request(&server);
	assert_int_equal(query_cr(cr).private_data_size, 5);
	assert_memory_equal(query_cr(cr).private_data, "asked", 5);
	assert_ok(dat_cr_accept(cr, victim.ep, 5, "given"));
	reply = receive_mpa(REPLY_KEY);
	assert_int_equal(reply.flags, WITH_CRC);
	assert_int_equal(reply.revision, 1);
	assert_int_equal(ntohs(reply.size), 5);
	assert_memory_equal(reply.data, "given", 5);
	/* It sends nothing to say that it is ready. */
	expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED);
	converse();
}

TEST(a_listener_may_speak_revision_1, OVER_TCP)
{
	receive_request("");
	send_reply(0, 1, "given", 5);
	assert_memory_equal(
		expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED).private_data, "given",
		5);
	assert_int_equal(receive_frame(WRITE).size, TAGGED_SIZE);
	converse();
}

TEST(a_requester_that_needs_markers_is_rejected, OVER_TCP)
{
	dial_server();
	send_request(ENHANCED | MARKERS, 2, DEPTHS, 4);
	assert_int_equal(receive_mpa(REPLY_KEY).flags & (MARKERS | REJECTED), REJECTED);
	expect_caller_dropped();
}

TEST(a_listener_that_needs_markers_is_left, OVER_TCP)
{
	receive_request("");
	send_reply(ENHANCED | MARKERS, 2, DEPTHS, 4);
	expect_connection(&victim, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	expect_eof();
}

/* siw would end the connection. */
TEST(it_is_sent_no_atomic_or_immediate, OVER_TCP)
{
	connect_to_server(0);
	assert_int_not_equal(try_post(&victim, DAT_IB_DTO_FETCH_ADD, 0, 8, 0), DAT_SUCCESS);
	assert_int_not_equal(try_post(&victim, DAT_IB_DTO_CMP_SWAP, 0, 8, 0), DAT_SUCCESS);
	assert_int_not_equal(try_post(&victim, DAT_IB_DTO_RDMA_WRITE_IMMED, 0, 8, 0), DAT_SUCCESS);
	assert_false(input_comes(QUIET));
	converse();
}

/* The pause lets the provider read each piece alone. */
static void trickle(const void *bytes, size_t size, size_t step)
{
	for (size_t done = 0; done < size; done += step) {
		send_bytes((const uint8_t *)bytes + done, size - done < step ? size - done : step);
		sleep_for(200);
	}
}

static void trickle_frame(struct frame frame, size_t step)
{
	seal(&frame);
	trickle(frame.bytes, frame.size, step);
}

TEST(a_request_may_come_byte_by_byte, OVER_TCP)
{
	const struct mpa request = make_mpa(REQUEST_KEY, ENHANCED, 2, DEPTHS "asked", 4 + 5);

	dial_server();
	trickle(&request, size_of_mpa(&request), 1);
	assert_memory_equal(query_cr(next_request(&server)).private_data, "asked", 5);
}

TEST(a_frame_may_be_split_anywhere, OVER_TCP)
{
	static const struct {
		size_t length, step;
	} splits[] = { { 5, 1 },       { 21, 1 },      { 50, 7 },
		       { 9001, 1001 }, { 9001, 9015 }, { 60002, 4099 } };

	fill_pattern(pattern, sizeof(pattern), 1);
	for (int flags = 0; flags <= WITH_CRC; flags += WITH_CRC) {
		connect_to_server((uint8_t)flags);
		for (uint32_t i = 0; i < ARRAY_SIZE(splits); i++) {
			const size_t length = splits[i].length;

			post(&victim, DAT_DTO_RECEIVE, 0, length);
			trickle_frame(untagged_frame(SEND, i + 1, pattern, length), splits[i].step);
			expect_done(&victim, DAT_DTO_RECEIVE, 0, length);
			expect_landed(length);
			memset(victim.memory.bytes, 0, length);
			trickle_frame(write_to_slot(0, pattern, length), splits[i].step);
			trickle_frame(read_of_slot(0, i + 1, length), 1);
			expect_message(READ_RESPONSE, 0, length);
			memset(victim.memory.bytes, 0, length);
		}
		assert_ok(dat_ep_disconnect(victim.ep, DAT_CLOSE_ABRUPT_FLAG));
		expect_connection(&victim, DAT_CONNECTION_EVENT_DISCONNECTED);
	}
}

TEST(the_end_of_a_split_write_lands_whole, OVER_TCP)
{
	const size_t length = 2 * SLOT_SIZE;
	struct frame frame;

	connect_to_server(0);
	fill_pattern(pattern, length, 1);
	frame = write_to_slot(0, pattern, length);
	trickle(frame.bytes, frame.size - 1, 1000);
	sleep_for(QUIET);
	expect_zeros(victim.memory.bytes + length - 8, 8);
	send_bytes(frame.bytes + frame.size - 1, 1 + 4);
	eventually(__atomic_load_n(&victim.memory.bytes[length - 1], __ATOMIC_ACQUIRE));
	expect_landed(length);
}
