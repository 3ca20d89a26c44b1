/* SPDX-License-Identifier: BSD-2-Clause */
/* Wraps libc's allocator in one lock. The libraries bind to these, as the program exports them. */
#include "hooks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

atomic_int allocator_waiters;
void (*_Atomic allocator_hook)(void);

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned int depth;

void lock_allocator(void)
{
	if (pthread_mutex_trylock(&lock)) {
		allocator_waiters++;
		pthread_mutex_lock(&lock);
		allocator_waiters--;
	}
	depth++;
}

void unlock_allocator(void)
{
	depth--;
	pthread_mutex_unlock(&lock);
}

/* ASan allocates while it starts, before it has shadow memory or can pass on a call to a mutex. */
#define RUNS_BEFORE_ASAN __attribute__((no_sanitize("address")))
static bool started;

__attribute__((constructor)) static void start(void)
{
	started = true;
}

/* Found before anything is allocated, because dlsym() frees the message of its last failure. */
static __typeof__(free) *real_free;

RUNS_BEFORE_ASAN static void enter(void)
{
	if (!real_free)
		real_free = dlsym(RTLD_NEXT, "free");
	if (!started)
		return;
	lock_allocator();

	void (*const hook)(void) = allocator_hook;

	if (hook && depth == 1)
		hook();
}

RUNS_BEFORE_ASAN static void leave(__attribute__((unused)) const int *scope)
{
	if (started)
		unlock_allocator();
}

#define WRAP(type, name, arguments, ...) \
	static __typeof__(name) *real_##name; \
	RUNS_BEFORE_ASAN type name(__VA_ARGS__) \
	{ \
		const int scope __attribute__((cleanup(leave), unused)) = 0; \
		enter(); \
		if (!real_##name) \
			real_##name = dlsym(RTLD_NEXT, #name); \
		return real_##name arguments; \
	}

WRAP(void *, malloc, (size), size_t size)
WRAP(void *, calloc, (nmemb, size), size_t nmemb, size_t size)
WRAP(void *, realloc, (ptr, size), void *ptr, size_t size)
WRAP(void *, aligned_alloc, (alignment, size), size_t alignment, size_t size)
WRAP(int, posix_memalign, (memptr, alignment, size), void **memptr, size_t alignment, size_t size)
WRAP(void, free, (ptr), void *ptr)
WRAP(int, munmap, (addr, len), void *addr, size_t len)
