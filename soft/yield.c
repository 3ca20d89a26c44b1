/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Shares a CPU among polling consumers. Where a job has more ranks than cores, the one that is
 * awaited may be waiting for this very CPU. How long a yield takes tells who else wants it.
 */
#include <sched.h>

#include "soft/progress.h"

/* In the cost of passes that found nothing. */
enum {
	SHORTEST_SPIN = 16,
	LONGEST_SPIN = 2048
};

enum {
	/* A yield that is quicker found nobody else to run. */
	SWITCH_NS = 1500,
	/* One that is slower met a thread that keeps its whole time slice, and feeding it is loss.
	 */
	TIME_SLICE_NS = 500000,
};

DAPL_COLD void soft_unlock_and_yield(struct dapl_nic *nic)
{
	const uint32_t limit = atomic_load_explicit(&nic->spin_limit, memory_order_relaxed);

	nic->idleness = 0;
	soft_unlock(nic);

	const uint64_t began = dapl_now();

	sched_yield();

	const uint64_t away = dapl_now() - began;
	const bool takes_turns = away > SWITCH_NS && away < TIME_SLICE_NS;

	atomic_store_explicit(&nic->spin_limit,
			      takes_turns ? MAX(limit / 4, SHORTEST_SPIN)
					  : MIN(2 * limit + SHORTEST_SPIN, LONGEST_SPIN),
			      memory_order_relaxed);
}
