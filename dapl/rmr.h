/* SPDX-License-Identifier: BSD-2-Clause */
/* The remote memory region. */
#ifndef DAPL_RMR_H
#define DAPL_RMR_H

#include "dapl/pz.h"

struct dapl_rmr {
	struct dapl_object object;
	struct dapl_pz *pz;
	DAT_RMR_SCOPE scope;
	/* That of the latest bind, or null. Changing it needs the IA's lock on bindings too. */
	struct dapl_binding *binding;
};

/* Holds the device's mutex. */
void dapl_rmr_destroy(struct dapl_object *object);

DAT_RETURN dapl_rmr_create(DAT_PZ_HANDLE pz_handle, DAT_RMR_HANDLE *handle);
DAT_RETURN dapl_rmr_create_for_ep(DAT_PZ_HANDLE pz_handle, DAT_RMR_HANDLE *handle);
DAT_RETURN dapl_rmr_query(DAT_RMR_HANDLE handle, DAT_RMR_PARAM_MASK mask,
			  DAT_RMR_PARAM *parameters);
DAT_RETURN dapl_rmr_bind(DAT_RMR_HANDLE handle, DAT_LMR_HANDLE lmr_handle,
			 const DAT_LMR_TRIPLET *range, DAT_MEM_PRIV_FLAGS privileges,
			 DAT_VA_TYPE va_type, DAT_EP_HANDLE ep_handle, DAT_RMR_COOKIE cookie,
			 DAT_COMPLETION_FLAGS flags, DAT_RMR_CONTEXT *context);
DAT_RETURN dapl_rmr_free(DAT_RMR_HANDLE handle);

DAT_RETURN dapl_ep_post_send_with_invalidate(DAT_EP_HANDLE handle, DAT_COUNT count,
					     DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
					     DAT_COMPLETION_FLAGS flags, DAT_BOOLEAN invalidate,
					     DAT_RMR_CONTEXT context);
DAT_RETURN dapl_ep_post_rdma_read_to_rmr(DAT_EP_HANDLE handle, const DAT_RMR_TRIPLET *local,
					 DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
					 DAT_COMPLETION_FLAGS flags);

#endif
