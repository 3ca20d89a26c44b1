/* SPDX-License-Identifier: BSD-2-Clause */
/* Regions, and the check that every access passes before a byte moves. */
#ifndef SOFT_MEMORY_H
#define SOFT_MEMORY_H

#include "soft/link.h"
#include "soft/nic.h"

struct dapl_pd {
	struct dapl_nic *nic;
};

/* One key serves for both local and remote access. */
struct dapl_mr {
	uint32_t key;
	uint32_t rights; /* DAT_MEM_PRIV_FLAGS */
	uint64_t start, length;
	const struct dapl_pd *pd;
	struct dapl_mr *next;
};

/* Reading one's own memory needs no right, as on a verbs device. */
#define SOFT_NO_RIGHT 0U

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
void soft_withdraw_key(struct dapl_nic *nic, const struct dapl_mr *mr);

/* 0 if the access is allowed. */
DAPL_INLINE enum soft_fault soft_check(const struct dapl_pd *pd, uint32_t key, uint64_t address,
				       uint64_t length, uint32_t right)
{
	const struct dapl_mr *const mr = soft_find_region(pd->nic, key);

	if (unlikely(!mr))
		return SOFT_BAD_KEY;
	if (unlikely(mr->pd != pd))
		return SOFT_BAD_ZONE;
	if (unlikely(address - mr->start > mr->length ||
		     length > mr->length - (address - mr->start)))
		return SOFT_BAD_RANGE;
	return likely((mr->rights & right) == right) ? 0 : SOFT_BAD_RIGHTS;
}

DAPL_INLINE uint8_t *soft_pointer(uint64_t address)
{
	return (uint8_t *)(uintptr_t)address;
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
