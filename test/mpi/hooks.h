/* SPDX-License-Identifier: BSD-2-Clause */
/* The process's allocator, replaced as MPI libraries replace it. */
#ifndef TEST_HOOKS_H
#define TEST_HOOKS_H

#include <stdatomic.h>

/* The recursive lock that malloc, free, munmap and their kin take, on any thread. */
void lock_allocator(void);
void unlock_allocator(void);

/* How many threads are waiting for that lock. */
extern atomic_int allocator_waiters;

/* Runs under the lock in each of those calls, but not in the ones that it makes itself. */
extern void (*_Atomic allocator_hook)(void);

#endif
