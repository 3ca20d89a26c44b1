/* SPDX-License-Identifier: BSD-2-Clause */
/* System calls that tell whether memory can be touched. */
#include "soft/probe.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/uio.h>

#include "soft/syscalls.h"

bool soft_is_under_valgrind;

__attribute__((constructor)) static void look_for_valgrind(void)
{
	soft_is_under_valgrind = strstr(secure_getenv("LD_PRELOAD") ?: "", "/vgpreload_core");
}

/* These change nothing, and fault as a load or a store would. */
static bool futex_can_touch(uint64_t address, bool writing)
{
	void *const word = soft_pointer(address & ~(uint64_t)(sizeof(uint32_t) - 1));
	uint32_t unused = 0;

	if (writing)
		return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
			       FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0x7ff)) >= 0 ||
		       errno != EFAULT;
	return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, &unused, 0) >= 0 ||
	       errno != EFAULT;
}

static size_t offset_in_page(uint64_t address)
{
	return address & ((size_t)getpagesize() - 1);
}

/* Valgrind takes msync() for a read of every byte. The advice is the default, but undoes others. */
bool soft_is_mapped(uint64_t address, uint64_t length)
{
	uint8_t *const pages = soft_pointer(address - offset_in_page(address));
	const size_t size = offset_in_page(address) + length;

	if (soft_is_under_valgrind)
		return soft_advise(pages, size, MADV_NORMAL) != ENOMEM;
	return !syscall(SYS_msync, pages, size, MS_ASYNC) || errno != ENOMEM;
}

/* Quick, and valgrind does not mind it, but it fails before Linux 5.14 and on device memory. */
static bool populate(uint64_t address, uint64_t length, bool writing)
{
	return !soft_advise(soft_pointer(address - offset_in_page(address)),
			    offset_in_page(address) + length,
			    writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

bool soft_can_touch(uint64_t address, uint64_t length, bool writing)
{
	const uint64_t last_in_page = (uint64_t)getpagesize() - 1;

	if (populate(address, length, writing))
		return true;
	for (uint64_t at = address; at < address + length; at = (at | last_in_page) + 1)
		if (!futex_can_touch(at, writing))
			return false;
	return true;
}

DAPL_NOINLINE bool soft_copy_carefully(pid_t process, void *to, const void *from, size_t size)
{
	const struct iovec sink = { to, size }, source = { soft_pointer((uintptr_t)from), size };

	if (!size ||
	    syscall(SYS_process_vm_readv, process, &sink, 1, &source, 1, 0) == (ssize_t)size)
		return true;
	/* The call may be forbidden, and cannot read a device's memory. */
	if (!soft_can_touch((uintptr_t)from, size, false) ||
	    !soft_can_touch((uintptr_t)to, size, true))
		return false;
	memcpy(to, from, size);
	return true;
}

static bool mappings_allow(uintptr_t start, uintptr_t end, bool writing)
{
	FILE *const maps = fopen("/proc/self/maps", "rce");
	char *line = NULL;
	size_t size = 0;

	if (!maps)
		return false;
	/* Each line starts "FROM-TO rw", and they ascend. */
	while (start < end && getline(&line, &size, maps) > 0) {
		char *rest;
		const uintptr_t from = strtoumax(line, &rest, 16);
		const uintptr_t to = strtoumax(rest + 1, &rest, 16);

		if (to <= start)
			continue;
		if (from > start || rest[1] != 'r' || (writing && rest[2] != 'w'))
			break;
		start = to;
	}
	free(line);
	fclose(maps);
	return start >= end;
}

bool soft_is_accessible(uint64_t address, uint64_t length, bool writing)
{
	return populate(address, length, writing) ||
	       mappings_allow(address, address + length, writing);
}
