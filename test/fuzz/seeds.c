/* SPDX-License-Identifier: BSD-2-Clause */
/* Honest conversations for either link, from which the fuzzer strays. */
#include "consumer.h"

#define WRITABLE (ARENA + WRITABLE_AT)

enum {
	LONG = 0x6000
};

void seed_add_post(struct seed *seed, enum request request, uint32_t first, uint32_t second)
{
	if (request == RECEIVE)
		SEED_ADD(seed, POST_RECEIVE);
	else
		SEED_ADD(seed, POST_REQUEST, (uint8_t)request);
	seed_add_number(seed, first, 3);
	seed_add_number(seed, second, 3);
}

/* For a kind with no payload, size is its length. */
static void add(struct seed *seed, enum soft_kind kind, uint32_t tag, enum key key,
		uint64_t address, uint32_t size)
{
	link_add_frame(seed, (struct soft_frame){ .kind = kind,
						  .flags = SOFT_LAST,
						  .tag = tag,
						  .key = key,
						  .address = address,
						  .size = soft_has_payload(kind) ? size : 0,
						  .length = size,
						  .operands = { 1, 2 } });
	SEED_ADD(seed, POLL);
}

static void save(struct seed *seed, unsigned int successes, bool writes)
{
	seed_save(seed);
	CHECK(outcome.successes == successes && outcome.wrote == writes && !outcome.ended);
	seed->size = 1;
}

static void save_peers_requests(struct seed *seed)
{
	seed_add_post(seed, RECEIVE, 16, 0);
	add(seed, SOFT_SEND, 1, 0, 0, 12);
	add(seed, SOFT_SEND, 2, 0, 0, LONG);
	add(seed, SOFT_IMMEDIATE, 3, 0, 0, 0);
	seed_add_post(seed, RECEIVE, 100, LONG);
	seed_add_post(seed, RECEIVE, 0, 0);
	save(seed, 3, false);

	add(seed, SOFT_WRITE, 0, WRITABLE_KEY, WRITABLE + WRITABLE_SIZE - 13, 13);
	add(seed, SOFT_WRITE, 0, WRITABLE_KEY, WRITABLE, LONG);
	SEED_ADD(seed, REACTOR_TURNS, TIMER_EXPIRES, TIMER_EXPIRES);
	save(seed, 0, true);

	add(seed, SOFT_READ, 1, READABLE_KEY, ARENA + READABLE_AT, READABLE_SIZE);
	add(seed, SOFT_FETCH_ADD, 2, WRITABLE_KEY, WRITABLE, 8);
	add(seed, SOFT_COMPARE_SWAP, 3, WRITABLE_KEY, WRITABLE + 8, 8);
	save(seed, 0, true);

	seed_add_post(seed, RECEIVE, 8, 0);
	add(seed, SOFT_WRITE, 0, WINDOW_KEY, ARENA + WINDOW_AT, SMALL_SIZE);
	link_add_frame(seed, (struct soft_frame){ .kind = SOFT_SEND,
						  .flags = SOFT_LAST | SOFT_INVALIDATES,
						  .tag = 1,
						  .key = WINDOW_KEY });
	save(seed, 1, false);
}

static void save_own_requests(struct seed *seed)
{
	seed_add_post(seed, SEND, 8, 0);
	seed_add_post(seed, WRITE_WITH_IMMEDIATE, 70, LONG);
	link_add_acknowledgement(seed, 2);
	save(seed, 2, false);

	seed_add_post(seed, READ, 24, LONG - 24);
	seed_add_post(seed, FETCH_ADD, 8, 0);
	add(seed, SOFT_READ_DATA, 0, SOFT_SINK_KEY, 0, LONG);
	add(seed, SOFT_ATOMIC_DATA, 1, 0, 0, 0);
	save(seed, 2, false);
}

/* Each is just outside what is allowed. */
static void save_refusals(struct seed *seed)
{
	static const struct {
		enum soft_kind kind;
		enum key key;
		uint32_t at;
	} accesses[] = {
		{ SOFT_WRITE, WRITABLE_KEY, WRITABLE_AT + WRITABLE_SIZE - 7 },
		{ SOFT_WRITE, WRITABLE_KEY, WRITABLE_AT - 1 },
		{ SOFT_WRITE, READABLE_KEY, READABLE_AT },
		{ SOFT_WRITE, FOREIGN_KEY, FOREIGN_AT },
		{ SOFT_READ, READABLE_KEY, READABLE_AT + READABLE_SIZE - 7 },
		{ SOFT_FETCH_ADD, LOCAL_KEY, LOCAL_AT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
		seed->size = 1;
		seed_add_post(seed, WRITE, READABLE_SIZE, 0);
		add(seed, accesses[i].kind, 1, accesses[i].key, ARENA + accesses[i].at, 8);
		seed_save(seed);
		CHECK(outcome.ended && !outcome.successes && !outcome.wrote);
	}
}

void save_link_seeds(uint8_t options)
{
	struct seed seed = { .bytes = { options }, .size = 1 };

	save_peers_requests(&seed);
	save_own_requests(&seed);

	save_refusals(&seed);
}
