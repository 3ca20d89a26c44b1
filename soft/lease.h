/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps the engine out of registered memory that the consumer has since unmapped or protected.
 *
 * A consumer's thread touches a region directly, and pays nothing, while it has a lease on it.
 * Every lease ends when the monitor hears of an unmapping. It also soon lapses, because the monitor
 * hears nothing of protection, and cannot take every region.
 *
 * Monitoring splits the consumer's mappings and slows its munmap(), which is not worth it for a
 * region that serves one message. So each access is probed, until that has cost as much as to
 * monitor the region and probe all of it. If all is there, the region is proven, and may have
 * leases.
 *
 * The reactor runs beside whatever the consumer is doing, so it is careful: it takes no lease, and
 * has the kernel make each copy. docs/reliability.md says what is left unprotected.
 */
#ifndef SOFT_LEASE_H
#define SOFT_LEASE_H

#include "soft/link.h"
#include "soft/monitor.h"
#include "soft/nic.h"
#include "soft/probe.h"

/* For an access within the region that no lease covers. 0 if it is allowed. */
enum soft_fault soft_lease(struct dapl_nic *nic, struct dapl_mr *mr, uint64_t address,
			   uint64_t length, uint32_t right);
/* Leaves the region as if it had never been used. */
void soft_release(struct dapl_mr *mr);
void soft_end_leases(struct dapl_nic *nic);
/* Called by whoever is about to make a pass, if there has been an alarm. */
void soft_review_leases(struct dapl_nic *nic);

/* Called before moving data outside a pass. */
DAPL_INLINE void soft_heed_unmappings(struct dapl_nic *nic)
{
	if (unlikely(nic->unmappings_seen !=
		     atomic_load_explicit(&soft_unmappings, memory_order_relaxed)))
		soft_end_leases(nic);
}

/* From or to the consumer's memory. False if that has gone. */
DAPL_INLINE bool soft_copy(const struct dapl_nic *nic, void *to, const void *from, size_t size)
{
	if (unlikely(nic->careful))
		return soft_copy_carefully(nic->process, to, from, size);
	/* An empty read is not checked, so its address may be null. */
	if (size)
		memcpy(to, from, size);
	return true;
}

#endif
