/* SPDX-License-Identifier: BSD-2-Clause */
/* Bulk data goes between two processes in one copy, and by other ways where the kernel refuses. */
#include <errno.h>
#include <signal.h>

#include "spy.h"
#include "twins.h"

#define LARGEST (3 * MIB + 5)
#define MARGIN ((size_t)64)

static const int operations[] = { DAT_DTO_SEND, DAT_DTO_RDMA_WRITE, DAT_DTO_RDMA_READ };
static const size_t lengths[] = { 128 * KIB, 128 * KIB + 3, MIB, MIB + 1, LARGEST };

static struct region near, far;

static void prepare(void)
{
	connect_twins();
	near = new_region(own, LARGEST + 2 * MARGIN);
	far = swap_regions(&near);
}

/* Checks every byte, and those around. The parent is the source if `downward`. */
static void transfer(int operation, size_t length, bool downward)
{
	const bool is_source = is_parent == downward;
	const size_t offset = MARGIN - length % 7;
	static size_t seed;

	memset(near.bytes, 0, length + 2 * MARGIN);
	seed++;
	if (is_source)
		fill_pattern(near.bytes + offset, length, seed);
	else if (operation == DAT_DTO_SEND)
		post_range(own, DAT_DTO_RECEIVE, &near, NULL, offset, length);
	meet();
	if (is_source != (operation == DAT_DTO_RDMA_READ)) {
		post_range(own, operation, &near, &far, offset, length);
		expect_range(own, operation, length);
	} else if (operation == DAT_DTO_SEND) {
		expect_range(own, DAT_DTO_RECEIVE, length);
	}
	meet();
	expect_zeros(near.bytes, offset);
	expect_pattern(near.bytes + offset, length, seed);
	expect_zeros(near.bytes + offset + length, MARGIN);
}

static size_t bytes_copied(bool downward)
{
	return is_parent == downward ? own_spy->bytes_written + twin_spy->bytes_read
				     : own_spy->bytes_read + twin_spy->bytes_written;
}

/* Each direction is in one copy, or else uses no copy between processes at all. */
static void transfer_all(bool single_downward, bool single_upward)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(operations) * ARRAY_SIZE(lengths); i++) {
		const size_t length = lengths[i / 2 / ARRAY_SIZE(operations)];
		const bool downward = i % 2;
		const size_t before = bytes_copied(downward);

		transfer(operations[i / 2 % ARRAY_SIZE(operations)], length, downward);
		/* The tail of a message may ride in the ring. */
		if (downward ? single_downward : single_upward)
			assert_in_range(bytes_copied(downward) - before, length - MARGIN, length);
		else
			assert_int_equal(bytes_copied(downward) - before, 0);
		meet();
	}
}

/* Makes the source take part in the copy, or at least try to. */
static void transfer_with_help(int operation, bool downward)
{
	own_spy->writes_tried = 0;
	own_spy->awaits_help = is_parent != downward;
	transfer(operation, MIB, downward);
	own_spy->awaits_help = false;
}

static void copy_once(void)
{
	prepare();
	transfer_all(true, true);
	assert_int_equal(own_spy->refusals, 0);
}

TWIN_TEST(bulk_data_is_copied_once, OVER_SHM, copy_once())

static void share_copies(void)
{
	prepare();
	for (size_t i = 0; i < 2 * ARRAY_SIZE(operations); i++) {
		const bool downward = i % 2;
		const atomic_size_t *share =
			is_parent == downward ? &own_spy->bytes_written : &own_spy->bytes_read;
		const size_t before = *share;

		transfer_with_help(operations[i / 2], downward);
		assert_in_range(*share - before, MIB / 4, 3 * MIB / 4);
	}
}

TWIN_TEST(both_processes_take_a_share, OVER_SHM, share_copies())

static void copy_nothing(void)
{
	prepare();
	transfer_all(false, false);
	assert_int_equal(own_spy->bytes_read + own_spy->bytes_written + own_spy->refusals, 0);
}

TWIN_TEST(tcp_leaves_the_peer_process_alone, OVER_TCP, copy_nothing())

enum victims {
	PARENT = 1,
	CHILD = 2,
	BOTH = PARENT | CHILD
};

static bool is_among(enum victims victims)
{
	return victims & (is_parent ? PARENT : CHILD);
}

/* The receiver does the reading, so data for a process that may read still takes one copy. */
static void expect_fallback(enum victims victims)
{
	transfer_all(!(victims & CHILD), !(victims & PARENT));
	/* It found out by being refused, and does not keep asking. */
	assert_in_range(own_spy->refusals, is_among(victims), is_among(victims) ? 4 : 0);
}

static void refuse_from_the_start(enum victims victims, int error)
{
	if (is_among(victims))
		refuse_cross_memory_with(error, error);
	prepare();
	expect_fallback(victims);
}

TWIN_TEST(the_passive_side_is_refused, OVER_SHM, refuse_from_the_start(PARENT, EPERM))
TWIN_TEST(the_active_side_is_refused, OVER_SHM, refuse_from_the_start(CHILD, EPERM))
TWIN_TEST(both_sides_are_refused, OVER_SHM, refuse_from_the_start(BOTH, EPERM))
TWIN_TEST(the_kernel_lacks_the_calls, OVER_SHM, refuse_from_the_start(BOTH, ENOSYS))

/* The first transfer each way meets the refusal with its data already on offer. */
static void refuse_later(enum victims victims, int error, int operation)
{
	prepare();
	transfer(operation, MIB, true);
	assert_true(bytes_copied(true) >= MIB - MARGIN);
	if (is_among(victims))
		refuse_cross_memory_with(error, error);
	transfer_with_help(operation, victims != PARENT);
	transfer(operation, LARGEST, victims == PARENT);
	expect_fallback(victims);
}

TWIN_TEST(the_passive_side_is_refused_later, OVER_SHM, refuse_later(PARENT, EPERM, DAT_DTO_SEND))
TWIN_TEST(the_active_side_is_refused_later, OVER_SHM, refuse_later(CHILD, ENOSYS, DAT_DTO_SEND))
TWIN_TEST(both_are_refused_before_a_send, OVER_SHM, refuse_later(BOTH, EPERM, DAT_DTO_SEND))
TWIN_TEST(both_are_refused_before_a_write, OVER_SHM, refuse_later(BOTH, EACCES, DAT_DTO_RDMA_WRITE))
TWIN_TEST(both_are_refused_before_a_read, OVER_SHM, refuse_later(BOTH, EPERM, DAT_DTO_RDMA_READ))

static void refuse_help(void)
{
	prepare();
	refuse_cross_memory_with(0, EPERM);
	transfer_with_help(DAT_DTO_RDMA_WRITE, true);
	transfer_with_help(DAT_DTO_RDMA_READ, false);
	assert_int_equal(own_spy->refusals, 1);
	transfer_all(true, true);
}

TWIN_TEST(a_sender_that_may_not_write_leaves_the_copy_to_the_receiver, OVER_SHM, refuse_help())

static void die(void)
{
	raise(SIGKILL);
}

TEST(a_sender_may_die_in_the_middle_of_its_share, OVER_SHM, .bare = true)
{
	fork_twins();
	prepare();
	own_spy->awaits_help = is_parent;
	own_spy->before_write = is_parent ? NULL : die;
	if (is_parent)
		post_range(own, DAT_DTO_RECEIVE, &near, NULL, 0, MIB);
	meet();
	if (!is_parent) {
		post_range(own, DAT_DTO_SEND, &near, NULL, 0, MIB);
		fail_at(HERE, "outlived event %#x", next_event(own->request_evd).event_number);
	}
	expect_ended(own);
	assert_int_equal(twin_spy->writes_tried, 1);
	expect_status(own->recv_evd, DAT_DTO_RECEIVE, DAT_DTO_ERR_FLUSHED);
	assert_ok(dat_lmr_free(near.lmr));
}
