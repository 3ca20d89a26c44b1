/* SPDX-License-Identifier: BSD-2-Clause */
/* The clock and a few helpers that every part of dapltest uses. */
#ifndef DAPLTEST_UTIL_H
#define DAPLTEST_UTIL_H

#include <stdint.h>
#include <sys/param.h>
#include <time.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline double to_seconds(uint64_t ns)
{
	return (double)ns / (double)NS_PER_S;
}

#endif
