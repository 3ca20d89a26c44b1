/* SPDX-License-Identifier: BSD-2-Clause */
/* Waiting for a small lock. Its holder may have lost the CPU: jobs run more ranks than cores. */
#include "dapl/lock.h"

#include <sched.h>

#include "dapl/sleep.h"

enum {
	SPINS = 100,
	YIELDS = 100,
	NAP_MICROSECONDS = 50
};

DAPL_COLD void dapl_lock_contended(struct dapl_lock *lock)
{
	for (uint64_t round = 0;; round++) {
		if (!atomic_load_explicit(&lock->held, memory_order_relaxed) && dapl_try_lock(lock))
			return;
		if (round < SPINS)
			dapl_cpu_relax();
		else if (round < SPINS + YIELDS)
			sched_yield();
		else /* A yield does not help a holder of lower priority. */
			dapl_nap(NAP_MICROSECONDS * DAPL_MICROSECOND);
	}
}
