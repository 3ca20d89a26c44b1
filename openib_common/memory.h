/* SPDX-License-Identifier: BSD-2-Clause */
/* Protection domains, and regions, which are those of verbs under another name. */
#ifndef OPENIB_MEMORY_H
#define OPENIB_MEMORY_H

#include "openib_common/nic.h"

struct dapl_pd {
	struct ibv_pd *pd;
	struct dapl_nic *nic;
	bool has_windows;
};

static inline struct ibv_pd *verbs_pd(const struct dapl_pd *pd)
{
	return pd->pd;
}

/* The access flags for DAT_MEM_PRIV_FLAGS. */
unsigned int verbs_access(unsigned int privileges);

_Static_assert(sizeof(DAT_LMR_TRIPLET) == sizeof(struct ibv_sge) &&
		       offsetof(DAT_LMR_TRIPLET, virtual_address) ==
			       offsetof(struct ibv_sge, addr) &&
		       offsetof(DAT_LMR_TRIPLET, segment_length) ==
			       offsetof(struct ibv_sge, length) &&
		       offsetof(DAT_LMR_TRIPLET, lmr_context) == offsetof(struct ibv_sge, lkey),
	       "a consumer's segments go to the driver as they are");

static inline struct ibv_sge *verbs_segments(DAT_LMR_TRIPLET *segments)
{
	return (struct ibv_sge *)segments;
}

#endif
