/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tests that pin a format share: bytes written in hex, and requests with fixed values. */
#ifndef TEST_SOFT_LITERAL_H
#define TEST_SOFT_LITERAL_H

#include "raw.h"

struct literal {
	size_t size;
	uint8_t bytes[256];
};

/* Formats the text, and reads it as pairs of hex digits. Spaces are for the eye. */
__attribute__((format(printf, 1, 2))) struct literal hex(const char *format, ...);

/*
 * Posts from the victim's slot 0, which then holds 01 02 03 ..., with the operation as the cookie.
 * The target is the key a1a2a3a4 and the address b1b2b3b4b5b6b7b8.
 */
void post_literal(int operation, size_t length, DAT_COMPLETION_FLAGS flags);

#endif
