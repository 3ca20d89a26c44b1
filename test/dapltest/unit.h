/* SPDX-License-Identifier: BSD-2-Clause */
/* cmocka, with the headers that it needs first. */
#ifndef TEST_DAPLTEST_UNIT_H
#define TEST_DAPLTEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' lacks '%s'", text, part);
}

#endif
