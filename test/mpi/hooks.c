/* SPDX-License-Identifier: BSD-2-Clause */
/* Wraps libc's allocator in one lock. The libraries bind to these, as the program exports them. */
#include "hooks.h"

#include <dlfcn.h>
#include <pthread.h>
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

static void enter(void)
{
	lock_allocator();

	void (*const hook)(void) = allocator_hook;

	if (hook && depth == 1)
		hook();
}

static void leave(__attribute__((unused)) const int *scope)
{
	unlock_allocator();
}

#define WRAP(type, name, arguments, ...) \
	type name(__VA_ARGS__) \
	{ \
		static __typeof__(name) *real; \
		const int scope __attribute__((cleanup(leave), unused)) = 0; \
		enter(); \
		if (!real) \
			real = dlsym(RTLD_NEXT, #name); \
		return real arguments; \
	}

WRAP(void *, malloc, (size), size_t size)
WRAP(void *, calloc, (nmemb, size), size_t nmemb, size_t size)
WRAP(void *, realloc, (ptr, size), void *ptr, size_t size)
WRAP(void *, aligned_alloc, (alignment, size), size_t alignment, size_t size)
WRAP(int, posix_memalign, (memptr, alignment, size), void **memptr, size_t alignment, size_t size)
WRAP(void, free, (ptr), void *ptr)
WRAP(int, munmap, (addr, len), void *addr, size_t len)
