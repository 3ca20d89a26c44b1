/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The small lock of the data path: one atomic operation to take, one store to release.
 *
 * Locks are taken in this order:
 *
 *   the device's mutex      everything about connections and the life of objects
 *   an EP's request queue, then its receive queue
 *   an EVD, then the asynchronous EVD
 *   leaves                  CNO, SRQ, deferred tasks, object lists and pools
 */
#ifndef DAPL_LOCK_H
#define DAPL_LOCK_H

#include "dapl/base.h"

struct dapl_lock {
	atomic_uint held;
};

void dapl_lock_contended(struct dapl_lock *lock);

static inline bool dapl_try_lock(struct dapl_lock *lock)
{
	return !(atomic_fetch_or_explicit(&lock->held, 1, memory_order_acquire) & 1);
}

static inline void dapl_lock(struct dapl_lock *lock)
{
	if (unlikely(!dapl_try_lock(lock)))
		dapl_lock_contended(lock);
}

static inline void dapl_unlock(struct dapl_lock *lock)
{
	atomic_store_explicit(&lock->held, 0, memory_order_release);
}

static inline void dapl_cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

static inline void dapl_unlock_at_exit(struct dapl_lock *const *lock)
{
	dapl_unlock(*lock);
}

/* Holds the lock to the end of the enclosing block. */
#define DAPL_GUARD(lock) \
	struct dapl_lock *const guarded_lock __attribute__((cleanup(dapl_unlock_at_exit))) = \
		(lock); \
	dapl_lock(guarded_lock)

#endif
