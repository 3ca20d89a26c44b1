/* SPDX-License-Identifier: BSD-2-Clause */
/* What every file of a provider needs: the DAT types, return codes, the clock and a few idioms. */
#ifndef DAPL_BASE_H
#define DAPL_BASE_H

#include <errno.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <time.h>

#include <dat2/udat.h>

#include <dat2/dat_ib_extensions.h>
#include <dat2/dat_registry.h>

#include "common/macros.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define container_of(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* For the data path, where a stack canary would cost six instructions a call. */
#if __has_attribute(no_stack_protector)
#define DAPL_NO_CANARY __attribute__((no_stack_protector))
#else
#define DAPL_NO_CANARY
#endif

/* A data-path entry point absorbs all that it calls, except what is marked as out of line. */
#define DAPL_HOT __attribute__((hot, flatten)) DAPL_NO_CANARY
#define DAPL_INLINE static inline __attribute__((always_inline))
#define DAPL_COLD __attribute__((cold, noinline))
#define DAPL_NOINLINE __attribute__((noinline))
#define DAPL_UNUSED __attribute__((unused))

#ifdef __powerpc64__
#define DAPL_CACHE_LINE 128
#else
#define DAPL_CACHE_LINE 64
#endif

#define DAPL_ERROR(type, subtype) ((DAT_RETURN)(DAT_CLASS_ERROR | (type) | (subtype)))
#define DAPL_BAD_HANDLE(subtype) DAPL_ERROR(DAT_INVALID_HANDLE, subtype)
#define DAPL_BAD_ARGUMENT(position) DAPL_ERROR(DAT_INVALID_PARAMETER, DAT_INVALID_ARG##position)
#define DAPL_BAD_STATE(subtype) DAPL_ERROR(DAT_INVALID_STATE, subtype)
#define DAPL_NO_MEMORY DAPL_ERROR(DAT_INSUFFICIENT_RESOURCES, DAT_RESOURCE_MEMORY)
#define DAPL_NOT_SUPPORTED DAPL_ERROR(DAT_MODEL_NOT_SUPPORTED, DAT_NO_SUBTYPE)
#define DAPL_ABSENT DAPL_ERROR(DAT_PROVIDER_NOT_FOUND, DAT_NO_SUBTYPE)

/* Times are nanoseconds on the monotonic clock. */
#define DAPL_MICROSECOND UINT64_C(1000)
#define DAPL_MILLISECOND UINT64_C(1000000)
#define DAPL_SECOND UINT64_C(1000000000)
#define DAPL_NEVER UINT64_MAX

static inline uint64_t dapl_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * DAPL_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t dapl_deadline(DAT_TIMEOUT microseconds)
{
	if (microseconds == DAT_TIMEOUT_INFINITE)
		return DAPL_NEVER;
	return dapl_now() + microseconds * DAPL_MICROSECOND;
}

static inline uint32_t dapl_power_of_two(uint32_t at_least)
{
	return at_least <= 1 ? 1 : UINT32_C(1) << (32 - __builtin_clz(at_least - 1));
}

#endif
