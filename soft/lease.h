/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps the engine out of registered memory that the consumer has since unmapped or protected.
 *
 * An access needs a lease on its region, which the kernel is asked for, and which soon lapses. So a
 * consumer's thread that is busy with a region touches it directly, and pays nothing. The reactor
 * runs beside whatever the consumer is doing, so it is careful: it takes no lease, and has the
 * kernel make each copy. docs/reliability.md says what is left unprotected.
 */
#ifndef SOFT_LEASE_H
#define SOFT_LEASE_H

#include "soft/link.h"
#include "soft/nic.h"

/* For an access within the region that no lease covers. 0 if it is allowed. */
enum soft_fault soft_lease(struct dapl_nic *nic, struct dapl_mr *mr, uint64_t address,
			   uint64_t length, uint32_t right);
void soft_end_lease(struct dapl_mr *mr);
/* Called by whoever is about to drive the engine. */
void soft_review_leases(struct dapl_nic *nic, bool has_ticked);

/* Whether an access to that byte would succeed now. */
bool soft_can_touch(uint64_t address, bool writing);
bool soft_copy_carefully(const struct dapl_nic *nic, void *to, const void *from, size_t size);

/* From or to the consumer's memory. False if that has gone. */
DAPL_INLINE bool soft_copy(const struct dapl_nic *nic, void *to, const void *from, size_t size)
{
	if (unlikely(nic->careful))
		return soft_copy_carefully(nic, to, from, size);
	/* An empty read is not checked, so its address may be null. */
	if (size)
		memcpy(to, from, size);
	return true;
}

#endif
