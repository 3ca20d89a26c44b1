/* SPDX-License-Identifier: BSD-2-Clause */
/* What a target for a link supplies to consumer.c, which plays the core and its consumer. */
#ifndef TEST_FUZZ_CONSUMER_H
#define TEST_FUZZ_CONSUMER_H

#include "arena.h"
#include "soft_qp.h"

enum key {
	WRITABLE_KEY = 1, /* with every right */
	READABLE_KEY,
	FOREIGN_KEY, /* of another zone */
	LOCAL_KEY,
	WINDOW_KEY,
};

enum step {
	POST_RECEIVE, /* two segments' sizes, in three bytes each */
	POST_REQUEST, /* an enum request, and the same */
	POLL,
	REACTOR_TURNS,
	TIMER_EXPIRES,
	FREE_REGION, /* a key */
	PEER_HANGS_UP,
	FIRST_LINK_STEP,
	STEPS = FIRST_LINK_STEP + 5
};

enum request {
	RECEIVE = -1,
	SEND,
	WRITE,
	READ,
	FETCH_ADD,
	COMPARE_SWAP,
	WRITE_WITH_IMMEDIATE,
	REQUESTS
};

/* The input starts with a byte of options for the link. */
struct soft_link *link_create(uint8_t options);
void link_step(unsigned int step, struct input *input);
void link_finish(void);

/* For seeds. The link's way to say a frame, whose payload is zeros; tag counts untagged ones. */
void link_add_frame(struct seed *seed, struct soft_frame frame);
void link_add_acknowledgement(struct seed *seed, uint32_t count);

/* seeds.c. Each is checked to do what it is meant to. */
void save_link_seeds(uint8_t options);
void seed_add_post(struct seed *seed, enum request request, uint32_t first, uint32_t second);

/* What the latest input achieved. */
extern struct outcome {
	unsigned int successes;
	bool wrote, ended;
} outcome;

#endif
