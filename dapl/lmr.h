/* SPDX-License-Identifier: BSD-2-Clause */
/* The local memory region. */
#ifndef DAPL_LMR_H
#define DAPL_LMR_H

#include "dapl/pz.h"

struct dapl_lmr {
	struct dapl_object object;
	struct dapl_pz *_Atomic pz; /* set last, for whoever searches the IA's list */
	atomic_size_t bindings;
	struct dapl_mr *mr;
	DAT_LMR_PARAM parameters;
};

void dapl_lmr_destroy(struct dapl_object *object);

DAT_RETURN dapl_lmr_create(DAT_IA_HANDLE ia_handle, DAT_MEM_TYPE type,
			   DAT_REGION_DESCRIPTION region, DAT_VLEN length, DAT_PZ_HANDLE pz_handle,
			   DAT_MEM_PRIV_FLAGS privileges, DAT_VA_TYPE va_type,
			   DAT_LMR_HANDLE *handle, DAT_LMR_CONTEXT *lmr_context,
			   DAT_RMR_CONTEXT *rmr_context, DAT_VLEN *registered_length,
			   DAT_VADDR *registered_address);
DAT_RETURN dapl_lmr_query(DAT_LMR_HANDLE handle, DAT_LMR_PARAM_MASK mask,
			  DAT_LMR_PARAM *parameters);
DAT_RETURN dapl_lmr_free(DAT_LMR_HANDLE handle);
DAT_RETURN dapl_lmr_sync(DAT_IA_HANDLE ia_handle, const DAT_LMR_TRIPLET *segments, DAT_VLEN count);

#endif
