/* SPDX-License-Identifier: BSD-2-Clause */
/* Failures, the clock and random numbers. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "model.h"

static __thread uint64_t random_state;

static void describe(const char *role, const struct life *life)
{
	const struct {
		bool holds;
		const char *word;
	} traits[] = {
		{ life->uses_srq, "on an SRQ" },
		{ life->attempted, life->active ? "active" : "passive" },
		{ life->timeout_at, "with a timeout" },
		{ life->requested, "heard" },
		{ life->rejected, "rejected" },
		{ life->established, "established" },
		{ life->told_to_end, "told to end" },
		{ life->over, "over" },
	};

	printf("# %s %u: %u requests and %u receives outstanding", role, life->index,
	       life->requests.outstanding, life->receives.outstanding);
	for (size_t i = 0; i < ARRAY_SIZE(traits); i++)
		if (traits[i].holds)
			printf(", %s", traits[i].word);
	putchar('\n');
}

void fail(const char *file, int line, const char *what, const struct life *life)
{
	printf("# %s:%d: does not hold: %s\n", file, line, what);
	if (life)
		describe("endpoint", life);
	if (life && life->peer)
		describe("its peer", life->peer);
	fflush(stdout);
	_exit(1);
}

void check_status(const char *file, int line, const char *call, DAT_RETURN status)
{
	if (status == DAT_SUCCESS)
		return;
	printf("# the status is %#x\n", status);
	fail(file, line, call, NULL);
}

uint64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void seed_random(uint64_t seed)
{
	random_state = seed;
}

/* SplitMix64, so that a seed means the same with any libc. */
uint32_t random_below(uint32_t limit)
{
	uint64_t mixed = random_state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return (uint32_t)((mixed ^ mixed >> 31) % limit);
}
