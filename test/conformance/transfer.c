/* SPDX-License-Identifier: BSD-2-Clause */
/* Send, RDMA write and RDMA read move exactly the bytes that they were given. */
#include "fixture/iwarp.h"

#define GUARD 64

static const int operations[] = { DAT_DTO_SEND, DAT_DTO_RDMA_WRITE, DAT_DTO_RDMA_READ };

/* Moves bytes between the client's segments and one range of the server. */
static void move(int operation, DAT_COUNT count, DAT_LMR_TRIPLET *iov, const struct region *far,
		 size_t offset, size_t length)
{
	const DAT_RMR_TRIPLET remote = remote_part(far, offset, length);
	DAT_LMR_TRIPLET buffer = local_part(far, offset, length + GUARD);

	if (operation == DAT_DTO_SEND)
		assert_ok(try_post_iov(&server, DAT_DTO_RECEIVE, 1, &buffer, NULL, ~length, 0));
	assert_ok(try_post_iov(&client, operation, count, iov, &remote, length, 0));
	expect_done(&client, operation, length, length);
	if (operation == DAT_DTO_RDMA_WRITE)
		await_placement(&client);
	if (operation == DAT_DTO_SEND)
		expect_done(&server, DAT_DTO_RECEIVE, ~length, length);
}

/* Both ends are misaligned, each in its own way. */
static void move_each_length(const size_t *lengths, size_t count)
{
	const size_t size = lengths[count - 1] + KIB, near_at = GUARD + 3, far_at = GUARD + 5;
	const struct region near = new_region(&client, size), far = new_region(&server, size);

	connect_sides(&client, &server);
	for (const size_t *length = lengths; length < lengths + count; length++) {
		for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
			const bool read = operations[i] == DAT_DTO_RDMA_READ;
			uint8_t *from = read ? far.bytes + far_at : near.bytes + near_at;
			uint8_t *to = read ? near.bytes + near_at : far.bytes + far_at;
			DAT_LMR_TRIPLET local = local_part(&near, near_at, *length);

			memset(to - GUARD, 0, GUARD + *length + GUARD);
			fill_pattern(from, *length + GUARD, i);
			move(operations[i], 1, &local, &far, far_at, *length);
			expect_zeros(to - GUARD, GUARD);
			expect_pattern(to, *length, i);
			expect_zeros(to + *length, GUARD);
		}
	}
}

/* Around words, cache lines, inline limits, MTUs and 16-bit lengths. */
TEST(every_awkward_length)
{
	static const size_t lengths[] = { 0,	1,    3,    7,	   8,	  9,	 15,	16,
					  17,	47,   48,   49,	   56,	  57,	 63,	64,
					  65,	199,  200,  201,   1023,  1024,	 1025,	4095,
					  4096, 4097, 8193, 16385, 32769, 65535, 65536, 65537 };

	move_each_length(lengths, ARRAY_SIZE(lengths));
}

TEST(megabytes)
{
	static const size_t lengths[] = { 256 * KIB, 3 * MIB + 1 };

	skip_unless(ia_attr.max_message_size > lengths[1], "the IA's messages are smaller");
	move_each_length(lengths, ARRAY_SIZE(lengths));
}

TEST(no_segments_at_all)
{
	connect_sides(&client, &server);
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		move(operations[i], 0, NULL, &server.memory, 0, 0);
	assert_ok(try_post_iov(&server, DAT_DTO_RECEIVE, 0, NULL, NULL, 1, 0));
	assert_ok(try_post_iov(&client, DAT_DTO_SEND, 0, NULL, NULL, 2, 0));
	expect_done(&server, DAT_DTO_RECEIVE, 1, 0);
}

/* Four pieces in four regions. The last is shorter than a word, so the tail spans two. */
struct pieces {
	struct region regions[4];
	DAT_LMR_TRIPLET iov[4];
	size_t total;
};

static struct pieces new_pieces(const struct side *side, size_t scale)
{
	const size_t lengths[] = { 5 * scale + 1, 1, 3 * scale, 3 };
	struct pieces pieces = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		pieces.regions[i] = new_region(side, lengths[i] + GUARD);
		pieces.iov[i] = local_part(&pieces.regions[i], 0, lengths[i]);
		fill_pattern(pieces.regions[i].bytes, lengths[i], i + scale);
		pieces.total += lengths[i];
	}
	return pieces;
}

static void expect_joined(const struct pieces *pieces, const uint8_t *joined)
{
	for (size_t i = 0; i < ARRAY_SIZE(pieces->iov); i++) {
		const size_t length = pieces->iov[i].segment_length;

		assert_memory_equal(pieces->regions[i].bytes, joined, length);
		expect_zeros(pieces->regions[i].bytes + length, GUARD);
		joined += length;
	}
}

static void for_each_scale(void (*check)(struct pieces *pieces, const struct region *whole))
{
	static const size_t scales[] = { 2, 1000, 40000 };

	connect_sides(&client, &server);
	for (size_t i = 0; i < ARRAY_SIZE(scales); i++) {
		struct pieces pieces = new_pieces(&client, scales[i]);
		const struct region whole = new_region(&server, pieces.total + GUARD);

		check(&pieces, &whole);
	}
}

static void gather(struct pieces *pieces, const struct region *whole)
{
	for (int operation = DAT_DTO_SEND; operation <= DAT_DTO_RDMA_WRITE; operation++) {
		memset(whole->bytes, 0, whole->size);
		move(operation, 4, pieces->iov, whole, 0, pieces->total);
		expect_joined(pieces, whole->bytes);
	}
}

TEST(sends_and_writes_gather)
{
	for_each_scale(gather);
}

static void scatter_read(struct pieces *pieces, const struct region *whole)
{
	fill_pattern(whole->bytes, whole->size, 77);
	move(DAT_DTO_RDMA_READ, 4, pieces->iov, whole, 0, pieces->total);
	expect_joined(pieces, whole->bytes);
}

TEST(reads_scatter)
{
	skip_unless(ia_attr.max_iov_segments_per_rdma_read >= 4, "the IA reads into one segment");
	for_each_scale(scatter_read);
}

static void scatter_receive(struct pieces *pieces, const struct region *whole)
{
	DAT_LMR_TRIPLET message = local_part(whole, 0, pieces->total);

	fill_pattern(whole->bytes, whole->size, 77);
	assert_ok(try_post_iov(&client, DAT_DTO_RECEIVE, 4, pieces->iov, NULL, 1, 0));
	assert_ok(try_post_iov(&server, DAT_DTO_SEND, 1, &message, NULL, 2, 0));
	expect_done(&client, DAT_DTO_RECEIVE, 1, pieces->total);
	expect_done(&server, DAT_DTO_SEND, 2, pieces->total);
	expect_joined(pieces, whole->bytes);
}

TEST(receives_scatter)
{
	for_each_scale(scatter_receive);
}

TEST(the_iov_is_free_once_posted)
{
	DAT_LMR_TRIPLET iov = local_part(&server.memory, 0, SLOT_SIZE);

	connect_sides(&client, &server);
	fill_pattern(slot(&client, 0), SLOT_SIZE, 1);
	/* Where a send can wait for its receive, it does, and so outlasts its post. */
	if (is_iwarp())
		assert_ok(try_post_iov(&server, DAT_DTO_RECEIVE, 1, &iov, NULL, 2, 0));
	iov = local_part(&client.memory, 0, SLOT_SIZE);
	assert_ok(try_post_iov(&client, DAT_DTO_SEND, 1, &iov, NULL, 1, 0));
	iov = local_part(&server.memory, 0, SLOT_SIZE);
	if (!is_iwarp())
		assert_ok(try_post_iov(&server, DAT_DTO_RECEIVE, 1, &iov, NULL, 2, 0));
	explicit_bzero(&iov, sizeof(iov));
	expect_done(&server, DAT_DTO_RECEIVE, 2, SLOT_SIZE);
	expect_pattern(slot(&server, 0), SLOT_SIZE, 1);
}

TEST(the_remote_length_is_ignored)
{
	const DAT_RMR_TRIPLET remote = remote_part(&server.memory, 0, 0);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, KIB);

	connect_sides(&client, &server);
	fill_pattern(slot(&client, 0), KIB, 1);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, KIB);
	await_placement(&client);
	expect_pattern(slot(&server, 0), KIB, 1);
	expect_no_event(server.recv_evd);
}

/* Each side's first transfer fills any buffer between them while the other's is under way. */
TEST(both_directions_at_once)
{
	const struct side *sides[] = { &client, &server };
	const struct region regions[] = { new_region(&client, 2 * MIB),
					  new_region(&server, 2 * MIB) };

	connect_sides(&client, &server);
	for (size_t i = 0; i < 2; i++) {
		DAT_LMR_TRIPLET in = local_part(&regions[i], MIB, MIB);

		fill_pattern(regions[i].bytes, MIB, i);
		assert_ok(try_post_iov(sides[i], DAT_DTO_RECEIVE, 1, &in, NULL, 1, 0));
	}
	for (size_t i = 0; i < 2; i++) {
		DAT_LMR_TRIPLET out = local_part(&regions[i], 0, MIB);

		assert_ok(try_post_iov(sides[i], DAT_DTO_SEND, 1, &out, NULL, 2, 0));
	}
	for (size_t i = 0; i < 2; i++) {
		expect_done(sides[i], DAT_DTO_SEND, 2, MIB);
		expect_done(sides[i], DAT_DTO_RECEIVE, 1, MIB);
		expect_pattern(regions[i].bytes + MIB, MIB, 1 - i);
	}
}
