/* SPDX-License-Identifier: BSD-2-Clause */
/* An endpoint's queues: their depth, their order, and the completion flags. */
#include "fixture/iwarp.h"

/* Not a power of two, to which a ring might be rounded. */
#define DEPTH 5

TEST(requests_need_a_connection)
{
	DAT_CR_HANDLE cr;

	post(&client, DAT_DTO_RECEIVE, 1, 8);
	for (int operation = DAT_DTO_SEND; operation <= DAT_DTO_RDMA_READ; operation++)
		assert_error(try_post(&client, operation, 0, 8, 0), DAT_INVALID_STATE);
	cr = request_connection(&client, &server);
	assert_error(try_post(&client, DAT_DTO_SEND, 0, 8, 0), DAT_INVALID_STATE);
	post(&client, DAT_DTO_RECEIVE, 2, 8);
	establish(&client, &server, cr);
	for (uint64_t id = 1; id <= 2; id++) {
		post(&server, DAT_DTO_SEND, id, 8);
		expect_done(&client, DAT_DTO_RECEIVE, id, 8);
	}
	expect_no_event(client.request_evd);
}

TEST(each_takes_exactly_its_depth)
{
	set_depths(&client, 1, DEPTH);
	set_depths(&server, DEPTH, 1);
	connect_sides(&client, &server);
	for (uint64_t first = 0; first < 60; first += DEPTH + 1) {
		for (uint64_t id = first; id < first + DEPTH; id++)
			post(&server, DAT_DTO_RECEIVE, id, 8);
		assert_code(try_post(&server, DAT_DTO_RECEIVE, 999, 8, 0), POST_QUEUE_FULL);
		for (uint64_t id = first; id < first + DEPTH; id++)
			post(&client, DAT_DTO_SEND, id, 8);
		assert_code(try_post(&client, DAT_DTO_SEND, 999, 8, 0), POST_QUEUE_FULL);

		for (uint64_t id = first; id <= first + DEPTH; id++) {
			expect_done(&server, DAT_DTO_RECEIVE, id, 8);
			expect_done(&client, DAT_DTO_SEND, id, 8);
			if (id != first)
				continue;
			/* One dequeued event is room for one post. */
			post(&server, DAT_DTO_RECEIVE, first + DEPTH, 8);
			post(&client, DAT_DTO_SEND, first + DEPTH, 8);
		}
	}
}

TEST(a_refused_post_takes_no_slot_and_spoils_no_other)
{
	DAT_LMR_TRIPLET iov[256];
	const DAT_RMR_TRIPLET remote = remote_part(&server.memory, 0, KIB);
	const DAT_COUNT counts[] = { ARRAY_SIZE(iov), -1 };

	for (size_t i = 0; i < ARRAY_SIZE(iov); i++)
		iov[i] = local_part(&client.memory, i, 1);
	set_depths(&client, DEPTH, DEPTH);
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < DEPTH; id++) {
		for (int operation = DAT_DTO_SEND; operation <= DAT_DTO_RECEIVE; operation++)
			for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
				assert_int_not_equal(try_post_iov(&client, operation, counts[i],
								  iov, &remote, 999, 0),
						     DAT_SUCCESS);
		post(&client, DAT_DTO_RECEIVE, id, 8);
		post(&client, DAT_DTO_RDMA_WRITE, id, 8);
	}
	for (uint64_t id = 0; id < DEPTH; id++) {
		post(&server, DAT_DTO_SEND, id, 8);
		expect_done(&client, DAT_DTO_RDMA_WRITE, id, 8);
		expect_done(&client, DAT_DTO_RECEIVE, id, 8);
	}
}

TEST(mixed_requests_complete_in_order)
{
	skip_unless(!is_siw(), "siw completes a request before the read ahead of it");
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++) {
		post(&server, DAT_DTO_RECEIVE, id, SLOT_SIZE);
		post(&client, (int)(id % 3), id, SLOT_SIZE >> id % 8);
	}
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++)
		expect_done(&client, (int)(id % 3), id, SLOT_SIZE >> id % 8);
}

TEST(reads_beyond_the_peers_limit_wait_their_turn)
{
	DAT_EP_ATTR attr = query_ep(server.ep).ep_attr;

	attr.max_rdma_read_in = 1;
	replace_ep(&server, &attr);
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++) {
		fill_pattern(slot(&server, id), SLOT_SIZE, id);
		post(&client, DAT_DTO_RDMA_READ, id, SLOT_SIZE);
	}
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++) {
		expect_done(&client, DAT_DTO_RDMA_READ, id, SLOT_SIZE);
		expect_pattern(slot(&client, id), SLOT_SIZE, id);
	}
}

TEST(every_flag_works_with_every_request)
{
	static const DAT_COMPLETION_FLAGS flags[] = {
		DAT_COMPLETION_SUPPRESS_FLAG,
		DAT_COMPLETION_SOLICITED_WAIT_FLAG,
		DAT_COMPLETION_UNSIGNALLED_FLAG,
		DAT_COMPLETION_BARRIER_FENCE_FLAG,
		DAT_COMPLETION_EVD_THRESHOLD_FLAG,
		DAT_COMPLETION_SUPPRESS_FLAG | DAT_COMPLETION_BARRIER_FENCE_FLAG,
	};
	DAT_EP_ATTR attr = query_ep(client.ep).ep_attr;
	/* On iWARP, only a read shows that what went before it has arrived. */
	const int last = is_iwarp() ? DAT_DTO_RDMA_READ : DAT_DTO_RDMA_WRITE;
	size_t seed = 0;

	attr.request_completion_flags = DAT_COMPLETION_UNSIGNALLED_FLAG;
	replace_ep(&client, &attr);
	connect_sides(&client, &server);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		for (int operation = DAT_DTO_SEND; operation <= DAT_DTO_RDMA_READ; operation++) {
			const bool read = operation == DAT_DTO_RDMA_READ;

			fill_pattern(slot(read ? &server : &client, 1), KIB, ++seed);
			if (operation == DAT_DTO_SEND)
				post(&server, DAT_DTO_RECEIVE, 1, KIB);
			assert_ok(try_post(&client, operation, 1, KIB, flags[i]));
			post(&client, last, 2, 8);
			if (!(flags[i] & DAT_COMPLETION_SUPPRESS_FLAG))
				expect_done(&client, operation, 1, KIB);
			expect_done(&client, last, 2, 8);
			if (operation == DAT_DTO_SEND)
				expect_done(&server, DAT_DTO_RECEIVE, 1, KIB);
			expect_pattern(slot(read ? &client : &server, 1), KIB, seed);
		}
	}
}

TEST(a_completion_frees_the_suppressed_posts_before_it)
{
	set_depths(&client, 1, DEPTH);
	connect_sides(&client, &server);
	for (uint64_t round = 0; round < 10; round++) {
		for (int i = 1; i < DEPTH; i++)
			assert_ok(try_post(&client, DAT_DTO_RDMA_WRITE, 99, 8,
					   DAT_COMPLETION_SUPPRESS_FLAG));
		post(&client, DAT_DTO_RDMA_WRITE, round, 8);
		expect_done(&client, DAT_DTO_RDMA_WRITE, round, 8);
	}
}

static bool posted_unless_full(uint64_t id, DAT_COMPLETION_FLAGS flags)
{
	const DAT_RETURN result = try_post(&client, DAT_DTO_RDMA_WRITE, id, 8, flags);

	if (result != POST_QUEUE_FULL)
		assert_ok(result);
	return result == DAT_SUCCESS;
}

TEST(suppressed_posts_alone_never_fill_the_queue_for_good)
{
	static const DAT_COUNT depths[] = { 1, DEPTH, DEFAULT_DEPTH };

	for (size_t i = 0; i < ARRAY_SIZE(depths); i++) {
		client.request_evd = new_evd(&client, depths[i], DAT_EVD_DTO_FLAG);
		set_depths(&client, 1, depths[i]);
		replace_ep(&server, NULL);
		connect_sides(&client, &server);
		for (uint64_t id = 0; id < 100; id++)
			eventually(posted_unless_full(id, DAT_COMPLETION_SUPPRESS_FLAG));
		eventually(posted_unless_full(100, DAT_COMPLETION_DEFAULT_FLAG));
		expect_done(&client, DAT_DTO_RDMA_WRITE, 100, 8);
		disconnect_sides(&client, &server, DAT_CLOSE_ABRUPT_FLAG);
	}
	expect_no_event(client.async_evd);
}

/* Without the fence, the write could overtake the read and change what it returns. */
TEST(a_fence_waits_for_earlier_reads)
{
	const size_t size = 256 * KIB;
	const struct region near = new_region(&client, size), far = new_region(&server, size);
	const DAT_RMR_TRIPLET whole = remote_part(&far, 0, size);
	const DAT_RMR_TRIPLET end = remote_part(&far, size - 8, 8);
	DAT_LMR_TRIPLET copy = local_part(&near, 0, size), zeros = local_part(&client.memory, 0, 8);

	connect_sides(&client, &server);
	for (size_t round = 0; round < 4; round++) {
		fill_pattern(far.bytes, size, round);
		assert_ok(try_post_iov(&client, DAT_DTO_RDMA_READ, 1, &copy, &whole, 1, 0));
		assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &zeros, &end, 2,
				       DAT_COMPLETION_BARRIER_FENCE_FLAG));
		expect_done(&client, DAT_DTO_RDMA_READ, 1, size);
		expect_done(&client, DAT_DTO_RDMA_WRITE, 2, 8);
		await_placement(&client);
		expect_pattern(near.bytes, size, round);
		expect_zeros(far.bytes + size - 8, 8);
	}
}
