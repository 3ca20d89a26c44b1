/* SPDX-License-Identifier: BSD-2-Clause */
/* Bytes written in hex, and requests with fixed values. */
#include "literal.h"

#include <stdio.h>
#include <stdlib.h>

struct literal hex(const char *format, ...)
{
	struct literal literal = { 0 };
	char text[3 * sizeof(literal.bytes)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (const char *at = text; *(at += strspn(at, " ")); at += 2) {
		assert_true(strspn(at, "0123456789abcdef") >= 2);
		assert_true(literal.size < sizeof(literal.bytes));
		literal.bytes[literal.size++] = strtoul((char[]){ at[0], at[1], 0 }, NULL, 16);
	}
	return literal;
}

void post_literal(int operation, size_t length, DAT_COMPLETION_FLAGS flags)
{
	const DAT_RMR_TRIPLET remote = { 0xb1b2b3b4b5b6b7b8, (DAT_SEG_LENGTH)length, 0xa1a2a3a4 };
	DAT_LMR_TRIPLET local = local_part(&victim.memory, 0, length);

	for (size_t i = 0; i < length; i++)
		victim.memory.bytes[i] = (uint8_t)(i + 1);
	assert_ok(try_post_iov(&victim, operation, 1, &local, &remote, operation, flags));
}
