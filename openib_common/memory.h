/* SPDX-License-Identifier: BSD-2-Clause */
/* The transport's protection domains and regions are those of verbs, under other names. */
#ifndef OPENIB_MEMORY_H
#define OPENIB_MEMORY_H

#include "openib_common/nic.h"

static inline struct ibv_pd *verbs_pd(struct dapl_pd *pd)
{
	return (struct ibv_pd *)pd;
}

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
