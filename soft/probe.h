/* SPDX-License-Identifier: BSD-2-Clause */
/* Asks the kernel whether memory is there, and copies by calls that fail if it is not. */
#ifndef SOFT_PROBE_H
#define SOFT_PROBE_H

#include <sys/types.h>

#include "dapl/base.h"

extern bool soft_is_under_valgrind;

DAPL_INLINE uint8_t *soft_pointer(uint64_t address)
{
	return (uint8_t *)(uintptr_t)address;
}

/* Costs the same however many pages there are, and says nothing of their protection. */
bool soft_is_mapped(uint64_t address, uint64_t length);
/* Whether an access to every byte would succeed now. It brings the pages in. */
bool soft_can_touch(uint64_t address, uint64_t length, bool writing);
/* process is this one's id. False if either memory has gone. */
bool soft_copy_carefully(pid_t process, void *to, const void *from, size_t size);

/* The same question for a registration. It may allocate, and is quick on any kernel. */
bool soft_is_accessible(uint64_t address, uint64_t length, bool writing);

#endif
