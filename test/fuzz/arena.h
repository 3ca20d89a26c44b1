/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The consumer's memory, at a fixed address so that an input can name it. All of it is off limits,
 * to the library and to its system calls, except what is granted at the moment.
 */
#ifndef TEST_FUZZ_ARENA_H
#define TEST_FUZZ_ARENA_H

#include "fuzz.h"

#define ARENA UINT64_C(0x50000000)

/* Offsets and sizes. What lies between the parts is a guard zone. */
enum {
	WRITABLE_AT = 0x1000,
	WRITABLE_SIZE = 0x12003,
	READABLE_AT = 0x14000,
	READABLE_SIZE = 0x22005,
	FOREIGN_AT = 0x37000,
	WINDOW_AT = 0x38100,
	SMALL_SIZE = 0x101,
	/* Registered whole, but granted only a posted segment at a time. */
	LOCAL_AT = 0x38000,
	LOCAL_SIZE = 0x27000,
	SEGMENTS_AT = 0x39000,
	ARENA_SIZE = 0x60000,
};

void arena_create(void);
void arena_grant(uint64_t address, size_t size);
/* Forgets what was stored there. */
void arena_revoke(uint64_t address, size_t size);
bool arena_is_untouched(uint64_t address, size_t size);
/* For memory anywhere, which the kernel or the peer is about to use. */
void check_accessible(const void *bytes, size_t size);

#endif
