/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The small lock of the data path: one atomic operation to take, one store to release.
 *
 * Beside a shared-memory message even that is dear, so a transport may ask for biased locks. A
 * thread that takes one many times in a row then enters it with plain stores. Any other thread
 * first revokes the bias, with membarrier() standing in for the fence that the favourite omits.
 *
 * Locks are taken in this order:
 *
 *   the device's mutex      everything about connections and the life of objects
 *   an EP's request queue, then its receive queue
 *   an EVD, then the asynchronous EVD
 *   a CNO, an SRQ or an IA's bindings
 *   the transport's own
 *   leaves                  deferred tasks, object lists and pools
 */
#ifndef DAPL_LOCK_H
#define DAPL_LOCK_H

#include "dapl/base.h"

/* The transport's choice. Link-time optimisation removes the other kind of lock. */
extern const bool dapl_locks_are_biased;

enum {
	DAPL_LOCK_FAVOURITES = 4
};

struct dapl_lock {
	atomic_uint held;
	/*
	 * A flag for each thread that has ever been the favourite. They cannot share one: a thread
	 * may set and clear its own long after losing the bias.
	 */
	atomic_uint inside[DAPL_LOCK_FAVOURITES];
	/* The favourite thread plus the index of its flag, or 0. Changing it needs held. */
	atomic_uintptr_t bias;
	atomic_uint *flag_in_use;

	uint32_t streak, revocations;
	uintptr_t last_holder;
	uintptr_t favourites[DAPL_LOCK_FAVOURITES];
};

/* Its address names a thread. */
extern __thread uint64_t dapl_thread_anchor
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

void dapl_lock_slowly(struct dapl_lock *lock);

/* May fail on a free lock, so a caller must fall back on dapl_lock(). */
DAPL_INLINE bool dapl_try_lock(struct dapl_lock *lock)
{
	if (!dapl_locks_are_biased)
		return !(atomic_fetch_or_explicit(&lock->held, 1, memory_order_acquire) & 1);

	const uintptr_t bias = atomic_load_explicit(&lock->bias, memory_order_relaxed);
	const uintptr_t index = bias - (uintptr_t)&dapl_thread_anchor;

	if (unlikely(index >= DAPL_LOCK_FAVOURITES))
		return false;
	atomic_store_explicit(&lock->inside[index], 1, memory_order_relaxed);
	/* Pairs with the revoker's membarrier(): it sees the flag, or we see that the bias is gone.
	 */
	atomic_signal_fence(memory_order_seq_cst);
	if (unlikely(atomic_load_explicit(&lock->bias, memory_order_acquire) != bias)) {
		atomic_store_explicit(&lock->inside[index], 0, memory_order_release);
		return false;
	}
	lock->flag_in_use = &lock->inside[index];
	return true;
}

DAPL_INLINE void dapl_lock(struct dapl_lock *lock)
{
	if (unlikely(!dapl_try_lock(lock)))
		dapl_lock_slowly(lock);
}

DAPL_INLINE void dapl_unlock(struct dapl_lock *lock)
{
	atomic_store_explicit(dapl_locks_are_biased ? lock->flag_in_use : &lock->held, 0,
			      memory_order_release);
}

static inline void dapl_cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#elif defined(__powerpc64__)
	/* Low thread priority, and back to medium. */
	__asm__ volatile("or 1,1,1; or 2,2,2");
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
