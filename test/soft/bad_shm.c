/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A peer that spoils the shared segment ends its own connection alone. The format is private to the
 * provider, so this peer takes it from there.
 */
#include "process.h"
#include "shm_peer.h"
#include "soft/link.h"
#include "soft/shm/segment.h"
#include "spy.h"

/* This peer is end 0. */
static struct shm_segment *segment;
static uint32_t written;

static void connect_to_server(void)
{
	segment = new_segment();
	segment->ends[0].mapped_at = (uintptr_t)segment;
	memset(segment->areas[0], 0xee, sizeof(segment->areas[0]));
	connect_with_segment();
}

/* A write goes to the victim's memory. The location stands for the data too, if that is in the
 * cell. */
static void send_cell(struct shm_frame frame, uint64_t location)
{
	struct shm_cell *cell = &segment->cells[0][written % SHM_CELLS];

	cell->frame = frame;
	cell->frame.flags = SOFT_LAST;
	cell->data.location = location;
	if (frame.kind == SOFT_WRITE) {
		cell->frame.key = victim.memory.remote_key;
		cell->address = (uintptr_t)victim.memory.bytes;
	}
	cell->stamp = ++written;
	ring();
}

/* So the other tests fail for the one thing that each gets wrong. */
TEST(a_sound_peer_is_served, OVER_SHM)
{
	uint8_t *offered = map_zeros(100 * KIB);

	connect_to_server();
	post(&victim, DAT_DTO_RECEIVE, 1, 8);
	fill_pattern(offered, 100 * KIB, 1);
	send_cell((struct shm_frame){ .kind = SOFT_WRITE,
				      .carriage = SHM_BY_ADDRESS,
				      .size = 100 * KIB },
		  (uintptr_t)offered);
	send_cell((struct shm_frame){ .kind = SOFT_SEND, .carriage = SHM_IN_AREA, .size = 8 },
		  SHM_AREA_SIZE - 8);
	expect_done(&victim, DAT_DTO_RECEIVE, 1, 8);
	expect_pattern(victim.memory.bytes, SLOT_SIZE, 1);
	assert_int_equal(*slot(&victim, 1), 0xee);

	post(&victim, DAT_DTO_SEND, 1, 8);
	eventually(segment->cells[1][0].stamp == 1);
	segment->ends[0].consumed = segment->ends[0].executed = 1;
	ring();
	expect_done(&victim, DAT_DTO_SEND, 1, 8);
}

static void expect_rejection(int descriptor)
{
	send_descriptor(descriptor);
	assert_true(receive_mpa(REPLY_KEY).flags & REJECTED);
	assert_int_equal(count_mappings("memfd:peer"), 0);
	expect_caller_dropped();
}

#define BAD_SEGMENT(name, descriptor) \
	TEST(name, OVER_SHM) \
	{ \
		expect_rejection(descriptor); \
	}

BAD_SEGMENT(no_segment, -1)
BAD_SEGMENT(an_unsealed_segment, make_memfd(sizeof(*segment), 0))
BAD_SEGMENT(a_segment_that_can_shrink, make_memfd(sizeof(*segment), SEALED & ~F_SEAL_SHRINK))
BAD_SEGMENT(a_segment_that_cannot_be_written, make_memfd(sizeof(*segment), SEALED | F_SEAL_WRITE))
BAD_SEGMENT(an_empty_segment, make_memfd(0, SEALED))
BAD_SEGMENT(a_short_segment, make_memfd(sizeof(*segment) - SHM_PAGE, SEALED))
BAD_SEGMENT(a_long_segment, make_memfd(sizeof(*segment) + SHM_PAGE, SEALED))
BAD_SEGMENT(a_device_for_a_segment, open("/dev/zero", O_RDWR | O_CLOEXEC))

static void expect_refusal(void)
{
	expect_only_victim_broken();
	assert_int_not_equal(segment->ends[1].ending, SHM_OPEN);
	expect_eof();
}

#define BAD_CELL(name, location, ...) \
	TEST(name, OVER_SHM) \
	{ \
		connect_to_server(); \
		send_cell((struct shm_frame){ __VA_ARGS__ }, location); \
		expect_refusal(); \
	}

#define JUNK UINT64_C(0xeeeeeeeeeeeeeeee)

BAD_CELL(an_unknown_kind, JUNK, .kind = SOFT_KINDS)
BAD_CELL(an_unknown_carriage, 0, .kind = SOFT_WRITE, .carriage = SHM_BY_ADDRESS + 1, .size = 8)
BAD_CELL(more_than_a_cell_holds, JUNK, .kind = SOFT_WRITE, .size = SHM_CELL_DATA + 1)
BAD_CELL(more_than_the_area_holds, 0, .kind = SOFT_SEND, .carriage = SHM_IN_AREA,
	 .size = SHM_AREA_SIZE + 1)
BAD_CELL(data_past_the_area, SHM_AREA_SIZE - 63, .kind = SOFT_WRITE, .carriage = SHM_IN_AREA,
	 .size = 64)
BAD_CELL(data_before_the_area, UINT64_MAX - 31, .kind = SOFT_WRITE, .carriage = SHM_IN_AREA,
	 .size = 64)
BAD_CELL(an_empty_offer, (uintptr_t)segment, .kind = SOFT_WRITE, .carriage = SHM_BY_ADDRESS)
BAD_CELL(a_huge_offer, (uintptr_t)segment, .kind = SOFT_SEND, .carriage = SHM_BY_ADDRESS,
	 .size = UINT32_MAX)
BAD_CELL(an_offer_of_unmapped_memory, 8, .kind = SOFT_WRITE, .carriage = SHM_BY_ADDRESS,
	 .size = 100 * KIB)
BAD_CELL(an_offer_beyond_the_target, (uintptr_t)segment->areas[0], .kind = SOFT_WRITE,
	 .carriage = SHM_BY_ADDRESS, .size = SLOTS * SLOT_SIZE + 1, .length = SLOTS * SLOT_SIZE + 1)
BAD_CELL(a_read_with_a_payload, JUNK, .kind = SOFT_READ, .size = 8)
BAD_CELL(an_unasked_answer, JUNK, .kind = SOFT_READ_DATA, .size = 8)
BAD_CELL(an_unasked_atomic_answer, JUNK, .kind = SOFT_ATOMIC_DATA)
BAD_CELL(a_cell_that_acknowledges_what_was_not_sent, JUNK, .kind = SOFT_WRITE, .size = 8,
	 .executed = 1)

TEST(a_count_that_acknowledges_what_was_not_sent, OVER_SHM)
{
	connect_to_server();
	post(&victim, DAT_DTO_SEND, 1, 8);
	segment->ends[0].executed = 2;
	ring();
	expect_status(victim.request_evd, 1, DAT_DTO_ERR_FLUSHED);
	expect_refusal();
}

TEST(an_acknowledgement_does_not_stand_for_a_reads_data, OVER_SHM)
{
	connect_to_server();
	post(&victim, DAT_DTO_RDMA_READ, 1, 8);
	segment->ends[0].consumed = segment->ends[0].executed = 1;
	ring();
	expect_no_event(victim.request_evd);
	send_cell((struct shm_frame){ .kind = SOFT_READ_DATA, .size = 9 }, JUNK);
	expect_status(victim.request_evd, 1, DAT_DTO_ERR_FLUSHED);
	expect_refusal();
}

/* The provider looks at the credits when it has run out of cells. */
static void give_credits(uint32_t consumed)
{
	connect_to_server();
	segment->ends[0].consumed = consumed;
	for (uint32_t i = 0; i < SHM_CELLS; i++) {
		post(&victim, DAT_DTO_SEND, i, 8);
		segment->ends[0].executed = i + 1;
		ring();
		expect_done(&victim, DAT_DTO_SEND, i, 8);
	}
	post(&victim, DAT_DTO_SEND, SHM_CELLS, 8);
	expect_status(victim.request_evd, SHM_CELLS, DAT_DTO_ERR_FLUSHED);
	expect_refusal();
	assert_int_equal(segment->cells[1][0].stamp, 1);
}

TEST(credits_for_cells_that_were_not_written, OVER_SHM)
{
	give_credits(SHM_CELLS + 1);
}

TEST(credits_that_go_backwards, OVER_SHM)
{
	give_credits(UINT32_MAX);
}

/* Or it could read the memory behind the message. */
TEST(a_grant_beyond_the_offer_is_declined, OVER_SHM)
{
	const uint32_t length = 256 * KIB;
	const struct region memory = new_region(&server, 2 * (size_t)length);
	uint8_t *sink = map_zeros(length);
	const struct shm_grant grants[] = {
		{ .offset = length - 8, .size = 9, .address = (uintptr_t)sink },
		{ .offset = length + 1, .size = 8, .address = (uintptr_t)sink },
		{ .offset = 8, .size = UINT32_MAX - 7, .address = (uintptr_t)sink },
		{ .cell = 1, .size = 8, .address = (uintptr_t)sink },
		{ .size = SHM_BOUNCE_SIZE + 1 },
		{ .size = 8, .address = (uintptr_t)sink },
	};

	connect_to_server();
	segment->ends[0].takes_offers = true;
	fill_pattern(memory.bytes, memory.size, 1);
	post_range(&victim, DAT_DTO_SEND, &memory, NULL, 0, length);
	for (size_t i = 0; i < ARRAY_SIZE(grants); i++) {
		const bool is_sound = i == ARRAY_SIZE(grants) - 1;

		expect_zeros(sink, length);
		expect_zeros(segment->bounce[0], sizeof(segment->bounce));
		segment->ends[0].grant = grants[i];
		segment->ends[0].grant_state = SHM_GRANTED;
		ring();
		eventually(segment->ends[0].grant_state == (is_sound ? SHM_COPIED : SHM_DECLINED));
	}
	expect_pattern(sink, 8, 1);
}

/* Writes to the victim, and claims its half of the copy. To the provider, it has stopped there. */
static const uint8_t *stall_in_mid_copy(void)
{
	static struct spy spy = { .awaits_help = true };
	const uint32_t size = 256 * KIB;
	uint8_t *offered = map_zeros(size);
	uint32_t state;

	/* Or the provider would take the grant back as soon as it had read its own half. */
	own_spy = twin_spy = &spy;
	connect_to_server();
	victim.memory = new_region(&server, size);
	fill_pattern(offered, size, 1);
	send_cell(
		(struct shm_frame){ .kind = SOFT_WRITE, .carriage = SHM_BY_ADDRESS, .size = size },
		(uintptr_t)offered);
	eventually(segment->ends[1].grant_state != SHM_NO_GRANT);
	state = atomic_exchange(&segment->ends[1].grant_state, SHM_CLAIMED);
	assert_int_equal(state, SHM_GRANTED);
	spy.writes_tried++;
	return offered;
}

static void finish_copy(const uint8_t *offered)
{
	const struct shm_grant grant = segment->ends[1].grant;

	assert_int_equal(grant.address, (uintptr_t)victim.memory.bytes + grant.offset);
	memcpy(victim.memory.bytes + grant.offset, offered + grant.offset, grant.size);
	segment->ends[1].grant_state = SHM_COPIED;
	ring();
}

TEST(a_stalled_copy_fails_a_free_until_it_is_finished, OVER_SHM)
{
	const uint8_t *offered = stall_in_mid_copy();

	assert_ok(dat_lmr_free(new_region(&server, SLOT_SIZE).lmr));
	assert_error(dat_lmr_free(victim.memory.lmr), DAT_PROVIDER_IN_USE);
	exchange(&client, &server);

	finish_copy(offered);
	eventually(segment->ends[1].executed == 1);
	assert_ok(dat_lmr_free(victim.memory.lmr));
	expect_pattern(victim.memory.bytes, victim.memory.size, 1);
	expect_no_event(victim.connect_evd);
}

TEST(a_stalled_copy_does_not_fail_a_free_once_its_peer_is_gone, OVER_SHM)
{
	stall_in_mid_copy();
	assert_int_equal(shutdown(raw_socket, SHUT_RDWR), 0);
	assert_ok(dat_lmr_free(victim.memory.lmr));
	expect_ended(&victim);
}

TEST(a_stalled_copy_does_not_prevent_a_disconnect, OVER_SHM)
{
	const uint8_t *offered = stall_in_mid_copy();

	assert_ok(dat_ep_disconnect(victim.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_connection(&victim, DAT_CONNECTION_EVENT_DISCONNECTED);
	assert_int_equal(segment->ends[1].grant_state, SHM_CLAIMED);

	finish_copy(offered);
	expect_no_event(victim.connect_evd);
	assert_int_equal(segment->ends[1].executed, 0);
	assert_ok(dat_lmr_free(victim.memory.lmr));
	exchange(&client, &server);
}

static void *let_go_later(void *unused)
{
	sleep_for(QUIET);
	segment->ends[1].grant_state = SHM_DECLINED;
	return unused;
}

/* The call returns only when the peer can no longer write the memory. */
#define AWAITS_A_SLOW_COPY(name, call) \
	TEST(name##_awaits_a_slow_copy, OVER_SHM) \
	{ \
		pthread_t peer; \
\
		stall_in_mid_copy(); \
		assert_int_equal(pthread_create(&peer, NULL, let_go_later, NULL), 0); \
		assert_ok(call); \
		assert_int_not_equal(segment->ends[1].grant_state, SHM_CLAIMED); \
		assert_int_equal(pthread_join(peer, NULL), 0); \
	}

AWAITS_A_SLOW_COPY(a_free, dat_lmr_free(victim.memory.lmr))
AWAITS_A_SLOW_COPY(a_disconnect, dat_ep_disconnect(victim.ep, DAT_CLOSE_ABRUPT_FLAG))
