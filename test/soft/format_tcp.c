/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The bytes that two providers of our own kind exchange over TCP. Nodes are upgraded one at a time,
 * so none of this may change. Each frame ends with a CRC of zeros.
 */
#include <inttypes.h>

#include "iwarp_peer.h"
#include "literal.h"

#define OUR_DEPTHS "\xad\xa1\x80\x10"
#define EXECUTED "000e c1 40 00000000 00000001 %08x 00000000"

static void expect_bytes(struct literal expected)
{
	struct literal got;

	receive_bytes(got.bytes, expected.size);
	assert_memory_equal(got.bytes, expected.bytes, expected.size);
}

static void give_bytes(struct literal literal)
{
	send_bytes(literal.bytes, literal.size);
}

static void connect_as_kin(void)
{
	const struct mpa request = receive_request("hi");

	assert_int_equal(size_of_mpa(&request), 26);
	assert_memory_equal(&request, "MPA ID Req Frame\x10\x02\x00\x06" OUR_DEPTHS "hi", 26);
	send_reply(ENHANCED, 2, OUR_DEPTHS, 4);
	expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_bytes(hex(EXECUTED, 0));
}

TEST(a_reply_and_a_reject, OVER_TCP)
{
	struct mpa reply;

	dial_server();
	send_request(ENHANCED, 2, OUR_DEPTHS, 4);
	assert_ok(dat_cr_reject(next_request(&server), 2, "no"));
	reply = receive_mpa(REPLY_KEY);
	assert_memory_equal(&reply.flags, "\x30\x02\x00\x0a" OUR_DEPTHS "\2\0\2\0no", 14);

	dial_server();
	send_request(ENHANCED, 2, OUR_DEPTHS, 4);
	assert_ok(dat_cr_accept(next_request(&server), victim.ep, 2, "ok"));
	reply = receive_mpa(REPLY_KEY);
	assert_memory_equal(&reply.flags, "\x10\x02\x00\x06" OUR_DEPTHS "ok", 10);
	give_bytes(hex(EXECUTED, 0));
	expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED);
}

TEST(sends_and_writes_wait_for_a_note, OVER_TCP)
{
	connect_as_kin();
	post_literal(DAT_DTO_SEND, 3, 0);
	expect_bytes(hex("0015 41 43 00000000 00000000 00000001 00000000 010203 00 00000000"));
	post_literal(DAT_DTO_SEND, 0, DAT_COMPLETION_SOLICITED_WAIT_FLAG);
	expect_bytes(hex("0012 41 45 00000000 00000000 00000002 00000000 00000000"));
	post_literal(DAT_DTO_RDMA_WRITE, 4, 0);
	expect_bytes(hex("0012 c1 40 a1a2a3a4 b1b2b3b4b5b6b7b8 01020304 00000000"));
	expect_no_event(victim.request_evd);

	give_bytes(hex(EXECUTED, 3));
	expect_done(&victim, DAT_DTO_SEND, DAT_DTO_SEND, 3);
	expect_done(&victim, DAT_DTO_SEND, DAT_DTO_SEND, 0);
	expect_done(&victim, DAT_DTO_RDMA_WRITE, DAT_DTO_RDMA_WRITE, 4);
}

TEST(notes_announce_an_immediate_and_a_long_write, OVER_TCP)
{
	connect_as_kin();
	post_literal(DAT_IB_DTO_RDMA_WRITE_IMMED, 4, 0);
	expect_bytes(hex("000e c1 40 00000000 0000000200000000 00000000"));
	expect_bytes(hex("0012 c1 40 a1a2a3a4 b1b2b3b4b5b6b7b8 01020304 00000000"));
	expect_bytes(
		hex("001a 41 48 00000000 00000000 00000001 00000000 01020384 00000004 00000000"));

	post_literal(DAT_DTO_RDMA_WRITE, 0x10000, 0);
	expect_bytes(hex("000e c1 40 a1a2a3a4 b1b2b3b4b5b7b7b8 00000000"));
	expect_bytes(hex("fc0e 81 40 a1a2a3a4 b1b2b3b4b5b6b7b8 01020304"));
}

TEST(its_reads_and_atomics, OVER_TCP)
{
	connect_as_kin();
	post_literal(DAT_DTO_RDMA_READ, 4, 0);
	expect_bytes(hex("002e 41 41 00000000 00000001 00000001 00000000 00000001 0000000000000000"
			 "00000004 a1a2a3a4 b1b2b3b4b5b6b7b8 00000000"));
	give_bytes(hex("0012 c1 42 00000001 0000000000000000 64617461 00000000"));
	expect_done(&victim, DAT_DTO_RDMA_READ, DAT_DTO_RDMA_READ, 4);
	assert_memory_equal(victim.memory.bytes, "data", 4);

	post_literal(DAT_IB_DTO_FETCH_ADD, 8, 0);
	expect_bytes(hex("0046 41 4a 00000000 00000001 00000002 00000000"
			 "00000000 00000002 a1a2a3a4 b1b2b3b4b5b6b7b8 0000000000000001"
			 "0000000000000000 0000000000000000 ffffffffffffffff 00000000"));
	give_bytes(hex("001e 41 4b 00000000 00000003 00000001 00000000"
		       "00000002 c1c2c3c4c5c6c7c8 00000000"));
	expect_done(&victim, DAT_IB_DTO_FETCH_ADD, DAT_IB_DTO_FETCH_ADD, 8);
	assert_int_equal(*(uint64_t *)victim.memory.bytes, 0xc1c2c3c4c5c6c7c8);

	post_literal(DAT_IB_DTO_CMP_SWAP, 8, 0);
	expect_bytes(hex("0046 41 4a 00000000 00000001 00000003 00000000"
			 "00000002 00000003 a1a2a3a4 b1b2b3b4b5b6b7b8 0000000000000001"
			 "ffffffffffffffff 0000000000000000 ffffffffffffffff 00000000"));
}

TEST(its_answers, OVER_TCP)
{
	connect_as_kin();

	const uint32_t key = victim.memory.remote_key;
	uint64_t *const word = (uint64_t *)slot(&victim, 1);

	post(&victim, DAT_DTO_RECEIVE, 0, 4);
	give_bytes(hex("000e c1 40 00000000 0000000200000000 00000000"
		       "0012 c1 40 %08x %016" PRIxPTR " 64617461 00000000"
		       "001a 41 48 00000000 00000000 00000001 00000000 01020384 00000004 00000000",
		       key, (uintptr_t)victim.memory.bytes));
	expect_bytes(hex(EXECUTED, 1));
	assert_memory_equal(victim.memory.bytes, "data", 4);

	*word = 0xc1c2c3c4c5c6c7c8;
	give_bytes(hex("0046 41 4a 00000000 00000001 00000001 00000000"
		       "00000000 d1d2d3d4 %08x %016" PRIxPTR " 0000000000000102"
		       "0000000000000000 0000000000000000 ffffffffffffffff 00000000",
		       key, (uintptr_t)word));
	expect_bytes(hex(EXECUTED, 2));
	expect_bytes(hex("001e 41 4b 00000000 00000003 00000001 00000000"
			 "d1d2d3d4 c1c2c3c4c5c6c7c8 00000000"));
	assert_int_equal(*word, 0xc1c2c3c4c5c6c8ca);
}
