/* SPDX-License-Identifier: BSD-2-Clause */
/* Grants and ends leases. */
#include "soft/lease.h"

#include "soft/memory.h"

enum {
	LEASE_TICKS = 10
};

/* The kernel's work, in bytes that it could have probed in the same time. */
#define PROBE_COST (256U << 10)
#define MONITORING_COST (UINT64_C(32) * PROBE_COST)
/* A message is checked again for each of its frames, so a longer one is copied carefully. */
#define MAX_PROBED (1U << 20)

static void end_lease(struct dapl_mr *mr)
{
	if (mr->leased_rights)
		LIST_REMOVE(mr, lease_link);
	mr->leased_rights = 0;
}

DAPL_COLD void soft_end_leases(struct dapl_nic *nic)
{
	nic->unmappings_seen = soft_unmappings;
	while (!LIST_EMPTY(&nic->leased))
		end_lease(LIST_FIRST(&nic->leased));
}

void soft_release(struct dapl_mr *mr)
{
	end_lease(mr);
	if (mr->monitored)
		soft_monitor_remove(mr->monitored);
	mr->monitored = NULL;
	mr->proven = false;
	mr->probing_cost = 0;
}

/* Monitored first, so that nothing can go unseen after the probe. */
static void try_to_prove(struct dapl_mr *mr)
{
	mr->monitored = soft_monitor_add(mr->start, mr->length);
	mr->proven = soft_is_mapped(mr->start, mr->length) &&
		     soft_can_touch(mr->start, mr->length, mr->rights & SOFT_WRITING_RIGHTS);
	if (!mr->proven)
		soft_release(mr);
}

/* An allocator may give back a part of a region while the rest is in use, so this may never be. */
static bool may_be_leased(struct dapl_mr *mr, uint64_t length)
{
	if (soft_unmappings % 2)
		return false;
	if (mr->monitored && mr->monitored->disturbed)
		soft_release(mr);
	if (mr->proven)
		return soft_is_mapped(mr->start, mr->length);

	mr->probing_cost += PROBE_COST + length;
	if (mr->probing_cost >= MONITORING_COST + mr->length)
		try_to_prove(mr);
	return mr->proven;
}

DAPL_COLD enum soft_fault soft_lease(struct dapl_nic *nic, struct dapl_mr *mr, uint64_t address,
				     uint64_t length, uint32_t right)
{
	if ((mr->rights & right) != right)
		return SOFT_BAD_RIGHTS;
	if (nic->careful || !length)
		return 0;

	const bool leasable = may_be_leased(mr, length);

	nic->careful = !leasable && length > MAX_PROBED;
	if (!soft_can_touch(address, leasable || nic->careful ? 1 : length,
			    right & SOFT_WRITING_RIGHTS))
		return SOFT_BAD_MEMORY;
	if (!leasable)
		return 0;
	if (!mr->leased_rights)
		LIST_INSERT_HEAD(&nic->leased, mr, lease_link);
	mr->leased_rights |= right;
	return 0;
}

void soft_review_leases(struct dapl_nic *nic)
{
	const uint32_t term = atomic_load_explicit(&nic->ticks, memory_order_relaxed) / LEASE_TICKS;

	nic->careful = nic->device->settings.soft_careful ||
		       dapl_reactor_is_this_thread(&nic->device->reactor);
	if (nic->careful || term != nic->lease_term || nic->unmappings_seen != soft_unmappings)
		soft_end_leases(nic);
	nic->lease_term = term;
}
