/* SPDX-License-Identifier: BSD-2-Clause */
/* Waiting for a small lock, and giving and revoking its bias. */
#include "dapl/lock.h"

#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dapl/sleep.h"

enum {
	SPINS = 100,
	YIELDS = 100,
	NAP_MICROSECONDS = 50
};
/* Each revocation doubles the streak that earns a bias, up to a point. */
enum {
	FIRST_STREAK = 1024,
	MAX_DOUBLINGS = 6
};

__thread uint64_t dapl_thread_anchor;
static atomic_bool can_revoke;

/* At load, because it takes milliseconds once the process has a second thread. */
__attribute__((constructor)) static void register_for_barriers(void)
{
	can_revoke = dapl_locks_are_biased &&
		     syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) == 0;
}

/* The holder may have lost the CPU: jobs run more ranks than cores. */
static void await_clear(const atomic_uint *flag)
{
	for (uint64_t round = 0; atomic_load_explicit(flag, memory_order_acquire); round++) {
		if (round < SPINS)
			dapl_cpu_relax();
		else if (round < SPINS + YIELDS)
			sched_yield();
		else /* A yield does not help a holder of lower priority. */
			dapl_nap(NAP_MICROSECONDS * DAPL_MICROSECOND);
	}
}

static void revoke_bias(struct dapl_lock *lock)
{
	lock->bias = 0;
	/* If a filter has since forbidden the call, time drains the favourite's store buffer. */
	if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0)) {
		can_revoke = false;
		dapl_nap(10 * DAPL_MILLISECOND);
	}
	for (size_t i = 0; i < DAPL_LOCK_FAVOURITES; i++)
		await_clear(&lock->inside[i]);
	lock->revocations += lock->revocations < MAX_DOUBLINGS;
}

static void count_streak(struct dapl_lock *lock)
{
	const uintptr_t thread = (uintptr_t)&dapl_thread_anchor;

	lock->streak = lock->last_holder == thread ? lock->streak + 1 : 0;
	lock->last_holder = thread;
	if (lock->streak < (uint32_t)FIRST_STREAK << lock->revocations || !can_revoke)
		return;
	lock->streak = 0;
	for (size_t i = 0; i < DAPL_LOCK_FAVOURITES; i++) {
		if (!lock->favourites[i] || lock->favourites[i] == thread) {
			lock->favourites[i] = thread;
			atomic_store_explicit(&lock->bias, thread + i, memory_order_relaxed);
			return;
		}
	}
}

DAPL_NOINLINE void dapl_lock_slowly(struct dapl_lock *lock)
{
	const int saved_errno = errno;

	while (atomic_exchange_explicit(&lock->held, 1, memory_order_acquire))
		await_clear(&lock->held);
	if (dapl_locks_are_biased) {
		if (atomic_load_explicit(&lock->bias, memory_order_relaxed))
			revoke_bias(lock);
		count_streak(lock);
		lock->flag_in_use = &lock->held;
	}
	errno = saved_errno;
}
