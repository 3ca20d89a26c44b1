/* SPDX-License-Identifier: BSD-2-Clause */
/* Regions, and the check that every access passes before a byte moves. */
#ifndef SOFT_MEMORY_H
#define SOFT_MEMORY_H

#include "soft/lease.h"

struct dapl_pd {
	struct dapl_nic *nic;
};

/* One key serves for both local and remote access. */
struct dapl_mr {
	uint32_t key;
	uint32_t leased_rights; /* those that may be used without asking */
	uint64_t start, length;
	const struct dapl_pd *pd;
	struct dapl_mr *next;
	uint32_t rights; /* DAT_MEM_PRIV_FLAGS */

	/* See lease.h. */
	LIST_ENTRY(dapl_mr) lease_link;
	bool proven;
	uint64_t probing_cost;
	struct soft_range *monitored;
};

/* Every region has this right, as on a verbs device. */
#define SOFT_OWN_READING DAT_MEM_PRIV_LOCAL_READ_FLAG
#define SOFT_WRITING_RIGHTS (DAT_MEM_PRIV_WRITE_FLAG | DAT_IB_MEM_PRIV_REMOTE_ATOMIC)

DAPL_INLINE struct dapl_mr **soft_bucket(struct dapl_nic *nic, uint32_t key)
{
	return &nic->regions[key % SOFT_KEY_BUCKETS];
}

DAPL_INLINE struct dapl_mr *soft_find_region(struct dapl_nic *nic, uint32_t key)
{
	struct dapl_mr *mr = *soft_bucket(nic, key);

	while (mr && mr->key != key)
		mr = mr->next;
	return mr;
}

/* Holds no lock. Returns 0 or an errno value. */
int soft_issue_key(struct dapl_nic *nic, struct dapl_mr *mr);
/* Stops every link's use of a key. False if a peer will not let go. */
bool soft_recall(struct dapl_nic *nic, uint32_t key);
void soft_withdraw_key(struct dapl_nic *nic, struct dapl_mr *mr);

DAPL_INLINE enum soft_fault soft_check_range(const struct dapl_pd *pd, const struct dapl_mr *mr,
					     uint64_t address, uint64_t length)
{
	if (unlikely(!mr))
		return SOFT_BAD_KEY;
	if (unlikely(mr->pd != pd))
		return SOFT_BAD_ZONE;
	if (unlikely(address - mr->start > mr->length ||
		     length > mr->length - (address - mr->start)))
		return SOFT_BAD_RANGE;
	return 0;
}

/* 0 if the access is allowed. */
DAPL_INLINE enum soft_fault soft_check(const struct dapl_pd *pd, uint32_t key, uint64_t address,
				       uint64_t length, uint32_t right)
{
	struct dapl_mr *const mr = soft_find_region(pd->nic, key);
	const enum soft_fault fault = soft_check_range(pd, mr, address, length);

	if (unlikely(fault) || likely(mr->leased_rights & right))
		return fault;
	return soft_lease(pd->nic, mr, address, length, right);
}

/* True if the segment may be written directly, with no question to the kernel. */
DAPL_INLINE bool soft_is_leased_sink(const struct dapl_pd *pd, const DAT_LMR_TRIPLET *segment)
{
	const struct dapl_mr *const mr = soft_find_region(pd->nic, segment->lmr_context);

	return !soft_check_range(pd, mr, segment->virtual_address, segment->segment_length) &&
	       (mr->leased_rights & DAT_MEM_PRIV_LOCAL_WRITE_FLAG);
}

/* From an offset within the segments to the end of the one that it is in. Empty if forbidden. */
DAPL_INLINE struct soft_sink soft_locate(const struct dapl_pd *pd, const DAT_LMR_TRIPLET *segment,
					 uint32_t offset, uint32_t right)
{
	while (offset >= segment->segment_length)
		offset -= segment++->segment_length;
	if (soft_check(pd, segment->lmr_context, segment->virtual_address, segment->segment_length,
		       right))
		return (struct soft_sink){};
	return (struct soft_sink){ soft_pointer(segment->virtual_address) + offset,
				   segment->segment_length - offset, segment->lmr_context };
}

#endif
