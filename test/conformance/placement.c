/* SPDX-License-Identifier: BSD-2-Clause */
/* What MPI libraries assume when they watch memory instead of an EVD. */
#include <sched.h>
#include <sys/param.h>

#include "fixture/fixture.h"

#define FLAG 0x11223344U

static void write_to(const struct region *near, const struct region *far, size_t offset,
		     size_t length)
{
	const DAT_RMR_TRIPLET remote = remote_part(far, offset, length);
	DAT_LMR_TRIPLET local = local_part(near, 0, length);

	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
}

static uint8_t last_byte(const struct region *region)
{
	return __atomic_load_n(&region->bytes[region->size - 1], __ATOMIC_ACQUIRE);
}

TEST(transfers_advance_with_no_call_on_either_side)
{
	const size_t size = 512 * KIB;
	const struct region near = new_region(&client, size), far = new_region(&server, size);
	const DAT_RMR_TRIPLET remote = remote_part(&far, 0, size);
	DAT_LMR_TRIPLET local = local_part(&near, 0, size);

	connect_sides(&client, &server);
	exchange(&client, &server);
	fill_pattern(near.bytes, size, 1);
	write_to(&near, &far, 0, size);
	eventually(last_byte(&far));
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, size);

	memset(near.bytes, 0, size);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_READ, 1, &local, &remote, 2, 0));
	eventually(last_byte(&near));
	expect_done(&client, DAT_DTO_RDMA_READ, 2, size);
	expect_pattern(near.bytes, size, 1);
}

/* A receiver that polls the last word of a message, uses the message at once, and clears it. */
static struct watch {
	const uint8_t *sent;
	uint8_t *target;
	size_t length;
	atomic_uint started, finished;
	atomic_bool stop;
	/* How far from the end the furthest byte was that came after the flag. */
	size_t latest;
	unsigned int torn, repeated;
} watch;

static uint32_t *flag_of(uint8_t *message, size_t length)
{
	return (uint32_t *)(message + length - sizeof(uint32_t));
}

static uint32_t spin_for_flag(const uint32_t *flag, uint32_t wanted_bits)
{
	uint32_t seen;

	for (unsigned int spins = 1; !watch.stop; spins++) {
		seen = __atomic_load_n(flag, __ATOMIC_ACQUIRE);
		if (seen && (seen & wanted_bits) == wanted_bits)
			return seen;
		if (spins % 65536 == 0) {
			pthread_testcancel();
			sched_yield();
		}
	}
	return FLAG;
}

static DAT_RETURN consume_messages(struct task *task)
{
	(void)task;
	while (!watch.stop) {
		uint32_t *flag;

		pthread_testcancel();
		if (watch.started == watch.finished) {
			sched_yield();
			continue;
		}
		flag = flag_of(watch.target, watch.length);
		watch.torn += spin_for_flag(flag, 0) != FLAG;
		/* Backwards, because the bytes next to the flag are the likeliest to be late. */
		for (size_t i = watch.length - sizeof(*flag); i--;)
			if (((volatile uint8_t *)watch.target)[i] != watch.sent[i])
				watch.latest = MAX(watch.latest, watch.length - i);
		spin_for_flag(flag, FLAG);
		__atomic_store_n(flag, 0, __ATOMIC_RELEASE);
		watch.finished++;
	}
	return DAT_SUCCESS;
}

static void pass_watched_messages(void)
{
	static const size_t lengths[] = { 8, 12, 44, 64, 200, 1028, 4100, 12 * KIB, 68 * KIB };
	const struct region near = new_region(&client, 128 * KIB),
			    far = new_region(&server, 128 * KIB);
	struct task *consumer;

	connect_sides(&client, &server);
	watch = (struct watch){ .sent = near.bytes };
	consumer = start_task((struct task){ .body = consume_messages });
	for (size_t round = 0; round < 12 * ARRAY_SIZE(lengths); round++) {
		const size_t offset = round % 2 * sizeof(uint32_t);

		watch.length = lengths[round % ARRAY_SIZE(lengths)];
		watch.target = far.bytes + offset;
		fill_pattern(near.bytes, watch.length, round);
		*flag_of(near.bytes, watch.length) = FLAG;
		memset(watch.target, 0, watch.length);
		watch.started++;
		write_to(&near, &far, offset, watch.length);
		expect_done(&client, DAT_DTO_RDMA_WRITE, 1, watch.length);
		eventually(watch.finished == watch.started);
		watch.repeated += *flag_of(watch.target, watch.length) != 0;
	}
	watch.stop = true;
	assert_ok(finish_task(consumer));
}

/* Soft-RoCE places packets in order, but each with a memcpy that may run backwards. */
#define SOFT_ROCE_PACKET 4096

TEST(the_end_of_a_write_lands_last)
{
	pass_watched_messages();
	assert_in_range(watch.latest, 0, is_soft_roce() ? SOFT_ROCE_PACKET : 0);
}

TEST(the_last_word_lands_whole_and_once)
{
	skip_unless(!is_soft_roce(), "Soft-RoCE's memcpy may store a byte twice");
	pass_watched_messages();
	assert_int_equal(watch.torn, 0);
	assert_int_equal(watch.repeated, 0);
}

/* Open MPI announces a write on another connection as soon as it has completed. */
TEST(a_completed_write_has_been_placed)
{
	const struct region near = new_region(&client, MIB), far = new_region(&server, MIB);

	connect_sides(&client, &server);
	for (size_t length = 1; length <= MIB; length *= 4) {
		fill_pattern(near.bytes, length, length / 3);
		memset(far.bytes, 0, length);
		write_to(&near, &far, 0, length);
		expect_done(&client, DAT_DTO_RDMA_WRITE, 1, length);
		assert_int_equal(far.bytes[length - 1], near.bytes[length - 1]);
		assert_memory_equal(far.bytes, near.bytes, length);
	}
}

TEST(a_send_or_write_announces_an_earlier_write)
{
	const struct region near = new_region(&client, MIB), far = new_region(&server, MIB);

	connect_sides(&client, &server);
	post(&server, DAT_DTO_RECEIVE, 2, 1);
	*slot(&client, 2) = 1;
	for (int notice = DAT_DTO_SEND; notice <= DAT_DTO_RDMA_WRITE; notice++) {
		fill_pattern(near.bytes, MIB, (size_t)notice);
		*slot(&server, 2) = 0;
		write_to(&near, &far, 0, MIB);
		post(&client, notice, 2, 1);
		if (notice == DAT_DTO_SEND)
			expect_done(&server, DAT_DTO_RECEIVE, 2, 1);
		eventually(__atomic_load_n(slot(&server, 2), __ATOMIC_ACQUIRE));
		assert_int_equal(last_byte(&far), last_byte(&near));
		assert_memory_equal(far.bytes, near.bytes, MIB);
		expect_done(&client, DAT_DTO_RDMA_WRITE, 1, MIB);
		expect_done(&client, notice, 2, 1);
	}
}
