/* SPDX-License-Identifier: BSD-2-Clause */
/* A frame that is malformed or forbidden gets a Terminate, and ends its own connection alone. */
#include "iwarp_peer.h"

/* A Terminate's layer, type and code. */
enum cause {
	READ_KEY = 0x0100,
	READ_RANGE = 0x0101,
	UNKNOWN_KEY = READ_KEY,
	OTHER_SCOPE = 0x0103,
	MALFORMED = 0x02ff,
	WRITE_KEY = 0x1100,
	WRITE_RANGE = 0x1101,
	TOO_LONG = 0x1205,
	WRONG_CRC = 0x2002,
};

static struct frame with(struct frame frame, size_t at, size_t width, uint64_t value)
{
	put(&frame, at, width, value);
	return frame;
}

static void expect_refusal(enum cause cause)
{
	expect_terminate(cause);
	assert_int_not_equal(
		next_event(victim.recv_evd).event_data.dto_completion_event_data.status,
		DAT_DTO_SUCCESS);
	expect_only_victim_broken();
}

/* A good write follows the bad frame, and must not be placed either. */
static void send_bad_frame(struct frame frame, enum cause cause)
{
	struct frame next = write_to_slot(1, NULL, 8);

	post(&victim, DAT_DTO_RECEIVE, 0, 64);
	seal(&frame);
	seal(&next);
	memcpy(frame.bytes + frame.size, next.bytes, next.size);
	send_bytes(frame.bytes, frame.size + next.size);
	expect_refusal(cause);
}

#define BAD_FRAME(name, frame, cause) \
	TEST(name, OVER_TCP) \
	{ \
		for (int flags = 0; flags <= WITH_CRC; flags += WITH_CRC) { \
			connect_to_server((uint8_t)flags); \
			send_bad_frame(frame, cause); \
		} \
	}

#define A_SEND untagged_frame(SEND, 1, NULL, 8)
#define AN_INVALIDATION untagged_frame(SEND_INVALIDATE, 1, NULL, 8)
#define A_WRITE write_to_slot(0, NULL, 8)
#define A_READ read_of_slot(0, 1, 8)

BAD_FRAME(a_length_of_zero, with(A_SEND, AT_LENGTH, 2, 0), MALFORMED)
BAD_FRAME(a_send_shorter_than_its_header, with(A_SEND, AT_LENGTH, 2, 17), MALFORMED)
BAD_FRAME(a_write_shorter_than_its_header, with(A_WRITE, AT_LENGTH, 2, 13), MALFORMED)
BAD_FRAME(a_read_shorter_than_its_header, untagged_frame(READ_REQUEST, 1, NULL, 24), MALFORMED)
BAD_FRAME(a_read_with_a_payload, untagged_frame(READ_REQUEST, 1, NULL, 32), MALFORMED)
BAD_FRAME(a_wrong_ddp_version, with(A_SEND, AT_DDP, 1, LAST | 2), MALFORMED)
BAD_FRAME(a_wrong_rdmap_version, with(A_SEND, AT_RDMAP, 1, 2 << 6 | SEND), MALFORMED)
BAD_FRAME(an_unknown_opcode, with(A_SEND, AT_RDMAP, 1, 1 << 6 | 15), MALFORMED)
BAD_FRAME(a_tagged_send, with(A_SEND, AT_DDP, 1, TAGGED | LAST | 1), MALFORMED)
BAD_FRAME(an_untagged_write, with(A_WRITE, AT_DDP, 1, LAST | 1), MALFORMED)
BAD_FRAME(a_send_on_the_wrong_queue, with(A_SEND, AT_QUEUE, 4, 1), MALFORMED)
BAD_FRAME(a_queue_that_does_not_exist, with(A_SEND, AT_QUEUE, 4, 1U << 31), MALFORMED)
BAD_FRAME(a_send_out_of_sequence, with(A_SEND, AT_NUMBER, 4, 2), MALFORMED)
BAD_FRAME(a_read_out_of_sequence, with(A_READ, AT_NUMBER, 4, 0), MALFORMED)
BAD_FRAME(a_send_that_skips_bytes, with(A_SEND, AT_OFFSET, 4, 8), MALFORMED)
BAD_FRAME(a_send_at_a_huge_offset, with(A_SEND, AT_OFFSET, 4, UINT32_MAX - 3), MALFORMED)
BAD_FRAME(a_read_at_an_offset, with(A_READ, AT_OFFSET, 4, 4), MALFORMED)
BAD_FRAME(a_read_in_several_frames, with(A_READ, AT_DDP, 1, 1), MALFORMED)
BAD_FRAME(an_immediate_with_a_payload, untagged_frame(IMMEDIATE_DATA, 1, NULL, 12), MALFORMED)
BAD_FRAME(an_unknown_atomic, untagged_frame(ATOMIC_REQUEST, 1, NULL, 52), MALFORMED)
BAD_FRAME(a_masked_atomic, with(untagged_frame(ATOMIC_REQUEST, 1, NULL, 52), UNTAGGED_SIZE, 4, 0),
	  MALFORMED)
BAD_FRAME(an_unasked_read_response, with(A_WRITE, AT_RDMAP, 1, 1 << 6 | READ_RESPONSE), MALFORMED)
BAD_FRAME(an_unasked_atomic_response, untagged_frame(ATOMIC_RESPONSE, 1, NULL, 12), MALFORMED)

BAD_FRAME(a_send_longer_than_its_receive, untagged_frame(SEND, 1, NULL, 65), TOO_LONG)
BAD_FRAME(a_write_with_a_wrong_key, with(A_WRITE, AT_KEY, 4, victim.memory.remote_key ^ 1),
	  WRITE_KEY)
BAD_FRAME(an_invalidation_of_key_zero, AN_INVALIDATION, UNKNOWN_KEY)
BAD_FRAME(an_invalidation_of_an_lmr, with(AN_INVALIDATION, AT_KEY, 4, victim.memory.remote_key),
	  OTHER_SCOPE)
BAD_FRAME(a_write_past_the_end, write_to_slot(SLOTS - 2, NULL, 2 * SLOT_SIZE + 1), WRITE_RANGE)
BAD_FRAME(a_write_that_wraps_round, with(A_WRITE, AT_ADDRESS, 8, UINT64_MAX - 3), WRITE_RANGE)
BAD_FRAME(a_read_with_key_zero, with(A_READ, AT_SOURCE_KEY, 4, 0), READ_KEY)
BAD_FRAME(a_read_of_four_gibibytes, read_of_slot(0, 1, UINT32_MAX), READ_RANGE)

TEST(a_wrong_crc_places_nothing, OVER_TCP)
{
	/* In the header, in the payload, in the padding and in the CRC itself. */
	static const size_t spoilt[] = { AT_ADDRESS + 7, 5000, TAGGED_SIZE + 40001,
					 TAGGED_SIZE + 40007 };

	for (size_t i = 0; i < ARRAY_SIZE(spoilt); i++) {
		struct frame frame;

		connect_to_server(WITH_CRC);
		post(&victim, DAT_DTO_RECEIVE, 0, 64);
		frame = write_to_slot(0, NULL, 40001);
		seal(&frame);
		frame.bytes[spoilt[i]] ^= 1;
		send_bytes(frame.bytes, frame.size);
		expect_refusal(WRONG_CRC);
	}
}

TEST(a_read_response_must_be_what_was_asked_for, OVER_TCP)
{
	static const struct {
		uint32_t key_error;
		size_t offset, size;
	} answers[] = { { 0, 0, 8193 }, { 0, 0, 8191 }, { 0, 8, 8192 }, { 0x100, 0, 8192 } };

	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		struct frame request;

		connect_to_server(0);
		post(&victim, DAT_DTO_RDMA_READ, 0, 8192);
		request = receive_frame(READ_REQUEST);
		request =
			tagged_frame(READ_RESPONSE,
				     (uint32_t)get(&request, AT_SINK_KEY, 4) ^ answers[i].key_error,
				     get(&request, AT_SINK_ADDRESS, 8) + answers[i].offset, NULL,
				     answers[i].size);
		post(&victim, DAT_DTO_RECEIVE, 0, 64);
		send_frame(request);
		expect_status(victim.request_evd, 0, DAT_DTO_ERR_FLUSHED);
		expect_refusal(MALFORMED);
	}
}

TEST(a_terminate_of_any_length_fails_the_request, OVER_TCP)
{
	static const size_t sizes[] = { 0, 1, 4, 60000 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		connect_to_server(0);
		post(&victim, DAT_DTO_RDMA_READ, 0, 8);
		receive_frame(READ_REQUEST);
		send_frame(untagged_frame(TERMINATE, 1, NULL, sizes[i]));
		expect_status(victim.request_evd, 0, DAT_DTO_ERR_REMOTE_RESPONDER);
		expect_only_victim_broken();
		expect_eof();
	}
}

TEST(a_frame_cut_short_completes_nothing, OVER_TCP)
{
	static const size_t cuts[] = { 1, UNTAGGED_SIZE - 1, UNTAGGED_SIZE + 63 };
	const struct frame frame = untagged_frame(SEND, 1, NULL, 64);

	for (size_t i = 0; i < ARRAY_SIZE(cuts); i++) {
		connect_to_server(0);
		post(&victim, DAT_DTO_RECEIVE, 0, 64);
		send_bytes(frame.bytes, cuts[i]);
		/* A peer that stalls there holds up no other. */
		expect_no_event(victim.recv_evd);
		exchange(&server, &client);
		shutdown(raw_socket, SHUT_WR);
		expect_ended(&victim);
		expect_status(victim.recv_evd, 0, DAT_DTO_ERR_FLUSHED);
	}
}

TEST(a_malformed_request_is_dropped, OVER_TCP)
{
	static const uint8_t zeros[513];
	const struct mpa requests[] = {
		make_mpa(REPLY_KEY, ENHANCED, 2, DEPTHS, 4),
		make_mpa("GET / HTTP/1.1\r\n", 0, 1, "", 0),
		make_mpa(REQUEST_KEY, ENHANCED, 3, DEPTHS, 4),
		make_mpa(REQUEST_KEY, ENHANCED, 2, DEPTHS, 3),
		make_mpa(REQUEST_KEY, 0, 1, zeros, sizeof(zeros)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		dial_server();
		send_bytes(&requests[i], size_of_mpa(&requests[i]));
		expect_caller_dropped();
	}
}

TEST(a_silent_caller_is_dropped, .settings = "DAPL_SOFT_LINK=tcp DAPL_HANDSHAKE_TIMEOUT_MS=1000")
{
	dial_server();
	send_bytes(REQUEST_KEY, 5);
	expect_caller_dropped();
}
