/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Format 1 of the shared segment, by offset and byte, on a little-endian host. Two releases may
 * meet on one machine, so a change needs a new format number, which is in the socket's name.
 */
#include <inttypes.h>

#include "literal.h"
#include "shm_peer.h"

/* Ours is the end that connected, and theirs the provider's. */
enum region_offset {
	OUR_END = 0,
	THEIR_END = 512,
	NONCE = 1024,
	OUR_CELLS = 4096,
	THEIR_CELLS = 20480,
	OUR_AREA = 36864,
	THEIR_AREA = 299008,
	OUR_BOUNCE = 561152,
	THEIR_BOUNCE = 626688,
};

enum end_offset {
	CONSUMED = 0,
	EXECUTED = 4,
	FINALLY_EXECUTED = 128,
	WANTS_DOORBELL = 256,
	TAKES_OFFERS = 260,
	ENDING = 264,
	FAULT = 268,
	CULPRIT = 272,
	MAPPED_AT = 280,
	GRANT_STATE = 384,
	GRANT = 392,
};

/* A cell: stamp (4) | executed (4) | kind, flags, carriage, 0 | size, key, length | address | data
 */
#define CELL_SIZE 64
#define TARGET "a4a3a2a1 %02x000000 b8b7b6b5b4b3b2b1"
#define NO_TARGET "00000000 00000000 0000000000000000"
#define VICTIM "%08x %02x000000 %016" PRIx64
#define victim_at(offset, length) \
	__builtin_bswap32(victim.memory.remote_key), length, \
		__builtin_bswap64((uintptr_t)victim.memory.bytes + (offset))

static uint8_t *segment;
static size_t cells_written, cells_read;

static atomic_uint *word(size_t offset)
{
	return (atomic_uint *)(segment + offset);
}

static void connect_to_server(void)
{
	segment = new_segment();
	connect_with_segment();
}

static void expect_at(size_t offset, struct literal expected)
{
	assert_memory_equal(segment + offset, expected.bytes, expected.size);
}

static void put_at(size_t offset, struct literal literal)
{
	memcpy(segment + offset, literal.bytes, literal.size);
}

/* These two take what follows the stamp. */
static void expect_cell(struct literal expected)
{
	const size_t cell = THEIR_CELLS + CELL_SIZE * cells_read++;

	eventually(*word(cell) == cells_read);
	expect_at(cell + 4, expected);
}

static void give_cell(struct literal literal)
{
	const size_t cell = OUR_CELLS + CELL_SIZE * cells_written++;

	put_at(cell + 4, literal);
	*word(cell) = cells_written;
	ring();
}

TEST(its_requests, OVER_SHM)
{
	connect_to_server();
	post_literal(DAT_DTO_SEND, 3, 0);
	expect_cell(hex("00000000 00 02 00 00 03000000" NO_TARGET "010203"));
	post_literal(DAT_DTO_SEND, 0, DAT_COMPLETION_SOLICITED_WAIT_FLAG);
	expect_cell(hex("00000000 00 06 00 00 00000000" NO_TARGET));
	for (int offset = 0; offset <= 64; offset += 64) {
		post_literal(DAT_DTO_RDMA_WRITE, 33, 0);
		expect_cell(hex("00000000 01 02 01 00 21000000" TARGET "%02x00000000000000", 33,
				offset));
		assert_memory_equal(segment + THEIR_AREA + offset, victim.memory.bytes, 33);
	}
	post_literal(DAT_IB_DTO_RDMA_WRITE_IMMED, 4, 0);
	expect_cell(hex("00000000 01 0a 00 00 04000000" TARGET "01020304", 4));
	expect_cell(
		hex("00000000 04 02 00 00 00000000 00000000 04000000 0000000000000000 84030201"));
	post_literal(DAT_DTO_RDMA_READ, 4, 0);
	expect_cell(
		hex("00000000 05 02 00 00 00000000" TARGET "0000000000000000 0100000000000000", 4));
	post_literal(DAT_IB_DTO_FETCH_ADD, 8, 0);
	expect_cell(hex("00000000 06 02 00 00 00000000" TARGET "0100000000000000", 8));
	post_literal(DAT_IB_DTO_CMP_SWAP, 8, 0);
	expect_cell(
		hex("00000000 07 02 00 00 00000000" TARGET "0000000000000000 0100000000000000", 8));

	expect_no_event(victim.request_evd);
	*word(OUR_END + EXECUTED) = 1;
	ring();
	expect_done(&victim, DAT_DTO_SEND, DAT_DTO_SEND, 3);
	give_cell(hex("02000000 01 02 00 00 00000000" NO_TARGET));
	expect_done(&victim, DAT_DTO_SEND, DAT_DTO_SEND, 0);
}

TEST(its_answers_and_counts, OVER_SHM)
{
	connect_to_server();
	put_at(OUR_AREA + 64, hex("c8c7c6c5c4c3c2c1"));
	give_cell(hex("00000000 01 02 01 00 08000000" VICTIM "4000000000000000", victim_at(8, 8)));
	give_cell(hex("00000000 06 02 00 00 00000000" VICTIM "0201000000000000", victim_at(8, 8)));
	expect_cell(hex("02000000 03 02 00 00 00000000 08000000 00000000 0000000000000000"
			"c8c7c6c5c4c3c2c1"));
	give_cell(hex("00000000 05 02 00 00 00000000" VICTIM "d8d7d6d5d4d3d2d1 e4e3e2e100000000",
		      victim_at(8, 4)));
	expect_cell(
		hex("03000000 02 02 00 00 04000000 e4e3e2e1 00000000 d8d7d6d5d4d3d2d1 cac8c6c5"));

	eventually(*word(THEIR_END + CONSUMED) == 3 && *word(THEIR_END + WANTS_DOORBELL) == 1);
	assert_int_equal(*word(THEIR_END + EXECUTED), 3);
	assert_int_equal(*word(THEIR_END + FINALLY_EXECUTED), 3);
}

TEST(the_doorbell_and_a_close, OVER_SHM)
{
	char byte;

	connect_to_server();
	*word(OUR_END + WANTS_DOORBELL) = 1;
	post_literal(DAT_DTO_SEND, 1, 0);
	receive_bytes(&byte, 1);
	assert_int_equal(*word(OUR_END + WANTS_DOORBELL), 0);
	assert_ok(dat_ep_disconnect(victim.ep, DAT_CLOSE_ABRUPT_FLAG));
	eventually(*word(THEIR_END + ENDING) == 1);
}

TEST(a_refusal, OVER_SHM)
{
	connect_to_server();
	give_cell(hex("00000000 01 02 00 00 00000000" NO_TARGET));
	give_cell(hex("00000000 01 02 00 00 01000000" VICTIM, victim_at(victim.memory.size, 1)));
	eventually(*word(THEIR_END + ENDING) == 2);
	assert_int_equal(*word(THEIR_END + FAULT), 3);
	assert_int_equal(*word(THEIR_END + CULPRIT), 1);
}

/* A grant: cell | offset | size | 0 (4 each) | address, which is 0 for the bounce buffer. */
TEST(its_offer_and_our_grant, OVER_SHM)
{
	connect_to_server();
	*word(OUR_END + TAKES_OFFERS) = 1;
	post_literal(DAT_DTO_RDMA_WRITE, 0x20000, 0);
	expect_cell(
		hex("00000000 01 02 02 00 00000200 a4a3a2a1 00000200 b8b7b6b5b4b3b2b1 %016" PRIx64,
		    __builtin_bswap64((uintptr_t)victim.memory.bytes)));
	put_at(OUR_END + GRANT, hex("00000000 02000000 03000000 00000000 0000000000000000"));
	*word(OUR_END + GRANT_STATE) = 1;
	ring();
	eventually(*word(OUR_END + GRANT_STATE) == 3);
	expect_at(OUR_BOUNCE, hex("030405 00"));
}

/* We have not said where our mapping is, so the provider cannot read the offer itself. */
TEST(our_offer_and_its_grant, OVER_SHM)
{
	connect_to_server();
	assert_int_equal(*word(THEIR_END + TAKES_OFFERS), 0);
	give_cell(hex("00000000 01 02 02 00 04000000" VICTIM "0010000000000000", victim_at(0, 4)));
	eventually(*word(THEIR_END + GRANT_STATE) == 1);
	expect_at(THEIR_END + GRANT, hex("00000000 00000000 04000000"));
	expect_at(THEIR_END + GRANT + 16, hex("0000000000000000"));
	put_at(THEIR_BOUNCE, hex("64617461"));
	*word(THEIR_END + GRANT_STATE) = 3;
	ring();
	eventually(*word(THEIR_END + EXECUTED) == 1);
	assert_memory_equal(victim.memory.bytes, "data", 4);
}

/* The provider is in this process, so its own mapping can be read here. */
TEST(it_finds_the_nonce_through_our_mapping, OVER_SHM)
{
	static uint8_t nonce_alone[NONCE + 8];
	const uintptr_t address = (uintptr_t)nonce_alone;
	const uint8_t *its_mapping;

	segment = new_segment();
	memcpy(segment + OUR_END + MAPPED_AT, &address, 8);
	memset(nonce_alone + NONCE, 0x5a, 8);
	memset(segment + NONCE, 0x5a, 8);
	connect_with_segment();
	memcpy(&its_mapping, segment + THEIR_END + MAPPED_AT, 8);
	assert_memory_equal(its_mapping + NONCE, nonce_alone + NONCE, 8);
	assert_int_equal(*word(THEIR_END + TAKES_OFFERS), 1);
}
