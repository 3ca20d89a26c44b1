/* SPDX-License-Identifier: BSD-2-Clause */
/* An LMR that is freed while transfers use it. */
#include "faults.h"

#define BLOCKS 32
#define BLOCK (160 * KIB)

/* The parent's requests have the child's region as their far end, in memory that both see. */
static struct stream prepare(int operation)
{
	struct stream stream = { .operation = operation, .block = BLOCK };

	fork_twins();
	connect_twins();
	stream.near = is_parent ? new_region(own, BLOCKS * BLOCK)
				: register_memory(own, common_memory, BLOCKS * BLOCK, ALL_RIGHTS);
	if (is_parent != (operation == DAT_DTO_RDMA_READ))
		fill_pattern(stream.near.bytes, stream.near.size, 1);
	stream.far = swap_regions(&stream.near);
	if (is_parent)
		run_stream(&stream, 1);
	return stream;
}

/* The owner may use the memory again as soon as the call returns. */
static void free_far_end(struct stream *stream, uint8_t *snapshot)
{
	meet();
	if (!is_parent) {
		assert_ok(dat_lmr_free(stream->near.lmr));
		if (snapshot)
			memcpy(snapshot, common_memory, stream->near.size);
		else
			memset(common_memory, 0, stream->near.size);
	}
	if (is_parent)
		run_stream(stream, 4);
	meet();
	if (is_parent) {
		run_stream(stream, BLOCKS);
		drain_stream(stream);
		assert_in_range(stream->succeeded, 1, BLOCKS - 1);
	}
	expect_ended(own);
}

TEST(the_target_of_writes, .bare = true)
{
	struct stream stream = prepare(DAT_DTO_RDMA_WRITE);
	uint8_t *snapshot = map_zeros(stream.near.size);

	free_far_end(&stream, snapshot);
	if (is_parent)
		expect_pattern(common_memory, stream.succeeded * BLOCK, 1);
	else
		assert_int_equal(memcmp(common_memory, snapshot, stream.near.size), 0);
	join_twins();
}

TEST(the_source_of_a_peers_reads, .bare = true)
{
	struct stream stream = prepare(DAT_DTO_RDMA_READ);

	free_far_end(&stream, NULL);
	expect_pattern(stream.near.bytes, stream.succeeded * BLOCK, 1);
	join_twins();
}

static void free_near_end(struct stream *stream)
{
	assert_ok(dat_lmr_free(stream->near.lmr));
	memset(stream->near.bytes, 0, stream->near.size);
	run_stream(stream, BLOCKS);
	drain_stream(stream);
	assert_in_range(stream->succeeded, 1, BLOCKS - 1);
	expect_ended(own);
}

TEST(the_source_of_writes, .bare = true)
{
	struct stream stream = prepare(DAT_DTO_RDMA_WRITE);

	leave_child_idle();
	free_near_end(&stream);
	expect_pattern(common_memory, stream.succeeded * BLOCK, 1);
}

TEST(the_sink_of_reads, .bare = true)
{
	struct stream stream = prepare(DAT_DTO_RDMA_READ);

	leave_child_idle();
	free_near_end(&stream);
	expect_zeros(stream.near.bytes, stream.near.size);
}
