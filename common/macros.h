/* SPDX-License-Identifier: BSD-2-Clause */
/* The idioms that C lacks. */
#ifndef COMMON_MACROS_H
#define COMMON_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The argument at that position is a format, and its values follow it. */
#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))

#endif
