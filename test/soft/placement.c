/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What MPI libraries assume when they watch memory, between two processes and up to bulk sizes.
 * The parent writes. The child makes no DAT call meanwhile, so all of this needs progress too.
 */
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

#include "spy.h"
#include "twins.h"

#define LARGEST (2 * MIB + 4)
#define ROOM (LARGEST + 4 * KIB)
#define WORD sizeof(uint32_t)

/* Either side of the sizes at which a link cuts a message, or changes its way of moving it. */
static const size_t lengths[] = {
	8,	  12,		44,	  4100,	     32 * KIB,	    32 * KIB + 4,
	63 * KIB, 63 * KIB + 4, 96 * KIB, 128 * KIB, 128 * KIB + 4, MIB,
	MIB + 4,  LARGEST
};

/* Both have the source, and the target is in common memory. */
static struct region source, target;

/* Whatever is wrongly placed before the sender's share of a copy is then seen to be early. */
static void dawdle(void)
{
	sleep_for(MILLISECONDS);
}

/* Moves the calling thread, and those that it starts later, to the first or last CPU of the set. */
static void move_to(const cpu_set_t *allowed, bool first)
{
	cpu_set_t chosen;

	for (int i = 0; i < CPU_SETSIZE; i++) {
		const int cpu = first ? CPU_SETSIZE - 1 - i : i;

		if (CPU_ISSET(cpu, allowed)) {
			CPU_ZERO(&chosen);
			CPU_SET(cpu, &chosen);
		}
	}
	assert_int_equal(sched_setaffinity(0, sizeof(chosen), &chosen), 0);
}

/* The child watches from another CPU than its provider's, or it could not see a copy half done. */
static void prepare(void)
{
	cpu_set_t allowed;
	struct region far;

	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	move_to(&allowed, true);
	connect_twins();
	move_to(&allowed, is_parent);
	source = new_region(own, ROOM);
	fill_pattern(source.bytes, ROOM, 1);
	target = register_memory(own, common_memory, ROOM, ALL_RIGHTS);
	far = swap_regions(&target);
	if (is_parent)
		target = far;
	own_spy->before_write = dawdle;
}

/* With a second segment, the end of the message straddles the two. */
static void write_message(size_t offset, size_t length, size_t second)
{
	const DAT_RMR_TRIPLET remote = remote_part(&target, offset, length);
	DAT_LMR_TRIPLET local[] = { local_part(&source, offset, length - second),
				    local_part(&source, offset + length - second, second) };

	assert_ok(try_post_iov(own, DAT_DTO_RDMA_WRITE, second ? 2 : 1, local, &remote,
			       DAT_DTO_RDMA_WRITE, 0));
}

/* Spins, so as to see the very first store. */
static uint32_t await_flag(const uint8_t *flag, size_t size)
{
	const uint64_t give_up = now() + (uint64_t)DEADLINE;

	for (unsigned int spins = 1;; spins++) {
		const uint32_t seen =
			size == WORD ? __atomic_load_n((const uint32_t *)flag, __ATOMIC_ACQUIRE)
				     : __atomic_load_n(flag, __ATOMIC_ACQUIRE);

		if (seen)
			return seen;
		if (spins % 16384)
			continue;
		if (now() > give_up)
			fail_at(HERE, "the flag never came");
		sched_yield();
	}
}

/* First a glance at the whole, from the end, before what is late has time to arrive. */
static void expect_placed(size_t start, size_t end)
{
	const volatile uint8_t *bytes = target.bytes;

	for (size_t back = 1; back <= end - start; back += back < 16 ? 1 : 2 * KIB)
		if (bytes[end - back] != source.bytes[end - back])
			fail_at(HERE, "byte %zu of %zu is late", end - start - back, end - start);
	assert_int_equal(memcmp(target.bytes + start, source.bytes + start, end - start), 0);
}

/*
 * MVAPICH2 polls the last aligned word and uses its value. Open MPI polls the fourth byte from the
 * end, at any alignment. Both clear what they have consumed.
 */
static void consume_message(size_t offset, size_t length)
{
	const size_t at = offset + length - WORD, size = offset % WORD ? 1 : WORD;
	const uint32_t seen = await_flag(target.bytes + at, size);

	if (size == WORD)
		__atomic_store_n((uint32_t *)(target.bytes + at), 0, __ATOMIC_RELEASE);
	else
		__atomic_store_n(target.bytes + at, 0, __ATOMIC_RELEASE);
	expect_placed(offset, at);
	if (seen != (size == WORD ? *(uint32_t *)(source.bytes + at) : source.bytes[at]))
		fail_at(HERE, "the last word of %zu bytes was torn: %#x", length, seen);
	memset(target.bytes + offset, 0, at - offset);

	meet();
	if (target.bytes[at])
		fail_at(HERE, "the flag of %zu bytes was stored twice", length);
	expect_zeros(target.bytes + offset, at - offset + size);
	memset(target.bytes + at, 0, WORD);
}

TWIN_TEST_ON_EVERY_PATH(the_end_of_a_write_lands_last_whole_and_once)
{
	static const size_t offsets[] = { 0, 4, 61 };

	prepare();
	for (size_t round = 0; round < 24 * ARRAY_SIZE(lengths); round++) {
		const size_t length = lengths[round % ARRAY_SIZE(lengths)];
		const size_t variant = round / ARRAY_SIZE(lengths);
		const size_t offset = offsets[variant % ARRAY_SIZE(offsets)];

		/* Page faults slow the copy down. */
		madvise(target.bytes, length / (4 * KIB) * (4 * KIB), MADV_DONTNEED);
		meet();
		if (!is_parent) {
			consume_message(offset, length);
			continue;
		}
		write_message(offset, length, variant % 4 == 3 ? 2 : 0);
		expect_range(own, DAT_DTO_RDMA_WRITE, length);
		meet();
	}
}

/* Open MPI announces a write on another connection as soon as it has completed. */
TWIN_TEST_ON_EVERY_PATH(a_completed_write_has_been_placed)
{
	prepare();
	for (size_t i = 0; is_parent && i < 2 * ARRAY_SIZE(lengths); i++) {
		const size_t length = lengths[i / 2];
		const bool stopped = i % 2;

		memset(target.bytes, 0, length);
		if (stopped)
			stop_child();
		write_message(0, length, 0);
		if (stopped) {
			expect_no_event(own->request_evd);
			kill(twin, SIGCONT);
		}
		expect_range(own, DAT_DTO_RDMA_WRITE, length);
		expect_placed(0, length);
	}
}

/* The notice is a send, a write, or a fenced write. The child posts only the send's receive. */
TWIN_TEST_ON_EVERY_PATH(a_later_request_announces_a_write)
{
	const size_t flag = ROOM - 8;

	prepare();
	for (size_t i = 0; i < 3 * ARRAY_SIZE(lengths); i++) {
		const int notice = i % 3 ? DAT_DTO_RDMA_WRITE : DAT_DTO_SEND;
		const DAT_RMR_TRIPLET remote = remote_part(&target, flag, 8);
		DAT_LMR_TRIPLET local = local_part(&source, flag, 8);
		const size_t length = lengths[i / 3];

		if (!is_parent && notice == DAT_DTO_SEND)
			post_range(own, DAT_DTO_RECEIVE, &target, NULL, flag, 8);
		meet();
		if (is_parent) {
			write_message(0, length, 0);
			assert_ok(try_post_iov(own, notice, 1, &local, &remote, (uint64_t)notice,
					       i % 3 == 2 ? DAT_COMPLETION_BARRIER_FENCE_FLAG : 0));
			expect_range(own, DAT_DTO_RDMA_WRITE, length);
			expect_range(own, notice, 8);
			continue;
		}
		await_flag(target.bytes + flag + WORD, WORD);
		expect_placed(0, length);
		memset(target.bytes, 0, length);
		memset(target.bytes + flag, 0, 8);
		if (notice == DAT_DTO_SEND)
			expect_range(own, DAT_DTO_RECEIVE, 8);
	}
}

TWIN_TEST_ON_EVERY_PATH(a_read_advances_with_no_call_on_either_side)
{
	struct region far;

	prepare();
	far = swap_regions(&source);
	for (size_t i = 0; !is_parent && i < ARRAY_SIZE(lengths); i++) {
		post_range(own, DAT_DTO_RDMA_READ, &target, &far, 0, lengths[i]);
		await_flag(target.bytes + lengths[i] - WORD, WORD);
		expect_range(own, DAT_DTO_RDMA_READ, lengths[i]);
		expect_placed(0, lengths[i]);
		memset(target.bytes, 0, lengths[i]);
	}
}

TWIN_TEST_ON_EVERY_PATH(a_send_waits_for_its_receive)
{
	prepare();
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		if (is_parent) {
			post_range(own, DAT_DTO_SEND, &source, NULL, 0, lengths[i]);
			expect_no_event(own->request_evd);
			meet();
			expect_range(own, DAT_DTO_SEND, lengths[i]);
			continue;
		}
		memset(target.bytes, 0, lengths[i]);
		meet();
		post_range(own, DAT_DTO_RECEIVE, &target, NULL, 0, ROOM);
		expect_range(own, DAT_DTO_RECEIVE, lengths[i]);
		expect_placed(0, lengths[i]);
	}
}

/* A link sees such a write piece by piece, and all but one of the pieces are within bounds. */
TWIN_TEST_ON_EVERY_PATH(a_long_write_out_of_bounds_touches_nothing)
{
	const DAT_CONN_QUAL qualifier = open_twins();
	const struct region inner = register_memory(own, common_memory + MIB, 3 * MIB, ALL_RIGHTS);
	const struct region far = swap_regions(&inner), near = new_region(own, 4 * MIB);
	static const struct {
		ptrdiff_t start;
		size_t length, first_segment;
	} writes[] = {
		{ 1, 3 * MIB, 3 * MIB },
		{ -1, 3 * MIB, 3 * MIB },
		{ 0, 4 * MIB, 4 * MIB },
		{ 0, 3 * MIB + 1, 100 },
		{ 3 * MIB - 100 * KIB, 100 * KIB + 1, 100 * KIB + 1 },
		{ 3 * MIB - 200, 300, 100 },
	};

	fill_pattern(near.bytes, near.size, 1);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(writes); i++) {
		const size_t length = writes[i / 2].length, first = writes[i / 2].first_segment;
		const DAT_RMR_TRIPLET remote =
			remote_part(&far, (size_t)writes[i / 2].start, length);
		DAT_LMR_TRIPLET local[] = { local_part(&near, 0, first),
					    local_part(&near, first, length - first) };

		connect_twin_eps(own, qualifier);
		if (is_parent) {
			assert_ok(try_post_iov(
				own, i % 2 ? DAT_IB_DTO_RDMA_WRITE_IMMED : DAT_DTO_RDMA_WRITE,
				first < length ? 2 : 1, local, &remote, i, 0));
			expect_status(own->request_evd, i, DAT_DTO_ERR_REMOTE_ACCESS);
		}
		expect_ended(own);
		if (is_parent)
			expect_zeros(common_memory, 5 * MIB);
		assert_ok(dat_ep_reset(own->ep));
	}
}
