/* SPDX-License-Identifier: BSD-2-Clause */
/* Asks the kernel whether memory is still there, and copies by calls that fail if it is not. */
#include "soft/lease.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "soft/memory.h"

enum {
	LEASE_TICKS = 10
};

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

static int advise(uint64_t address, uint64_t length, int advice)
{
	const uint64_t page = address & ~((uint64_t)getpagesize() - 1);

	return madvise(soft_pointer(page), address + length - page, advice) ? errno : 0;
}

/* Populating also fails before Linux 5.14 and on device memory, but valgrind does not mind it. */
bool soft_can_touch(uint64_t address, bool writing)
{
	return !advise(address, 1, writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) ||
	       futex_can_touch(address, writing);
}

/* This advice is the default, and costs the same however many pages there are. */
static bool is_mapped(uint64_t address, uint64_t length)
{
	return advise(address, length, MADV_NORMAL) != ENOMEM;
}

DAPL_COLD enum soft_fault soft_lease(struct dapl_nic *nic, struct dapl_mr *mr, uint64_t address,
				     uint64_t length, uint32_t right)
{
	if ((mr->rights & right) != right)
		return SOFT_BAD_RIGHTS;
	if (nic->careful || !length)
		return 0;
	if (!soft_can_touch(address, right & SOFT_WRITING_RIGHTS))
		return SOFT_BAD_MEMORY;
	/* An allocator may give back a part of a region while the rest is in use. */
	if (!is_mapped(mr->start, mr->length))
		return is_mapped(address, length) ? 0 : SOFT_BAD_MEMORY;
	if (!mr->leased_rights)
		LIST_INSERT_HEAD(&nic->leased, mr, lease_link);
	mr->leased_rights |= right;
	return 0;
}

void soft_end_lease(struct dapl_mr *mr)
{
	if (mr->leased_rights)
		LIST_REMOVE(mr, lease_link);
	mr->leased_rights = 0;
}

void soft_review_leases(struct dapl_nic *nic, bool has_ticked)
{
	const bool lapsed = has_ticked && ++nic->lease_ticks % LEASE_TICKS == 0;

	nic->careful = nic->device->settings.soft_careful ||
		       dapl_reactor_is_this_thread(&nic->device->reactor);
	while ((nic->careful || lapsed) && !LIST_EMPTY(&nic->leased))
		soft_end_lease(LIST_FIRST(&nic->leased));
}

static bool can_touch_all(const void *bytes, size_t size, bool writing)
{
	const uintptr_t end = (uintptr_t)bytes + size, last_in_page = (uintptr_t)getpagesize() - 1;

	for (uintptr_t at = (uintptr_t)bytes; at < end; at = (at | last_in_page) + 1)
		if (!soft_can_touch(at, writing))
			return false;
	return true;
}

DAPL_NOINLINE bool soft_copy_carefully(const struct dapl_nic *nic, void *to, const void *from,
				       size_t size)
{
	const struct iovec sink = { to, size }, source = { soft_pointer((uintptr_t)from), size };

	if (!size ||
	    syscall(SYS_process_vm_readv, nic->process, &sink, 1, &source, 1, 0) == (ssize_t)size)
		return true;
	/* The call may be forbidden, and cannot read a device's memory. */
	if (!can_touch_all(from, size, false) || !can_touch_all(to, size, true))
		return false;
	memcpy(to, from, size);
	return true;
}
