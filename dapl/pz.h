/* SPDX-License-Identifier: BSD-2-Clause */
/* The protection zone. */
#ifndef DAPL_PZ_H
#define DAPL_PZ_H

#include "dapl/ia.h"

struct dapl_pz {
	struct dapl_object object;
	struct dapl_pd *pd;
	atomic_size_t users; /* LMRs count themselves without the device's mutex */
};

void dapl_pz_destroy(struct dapl_object *object);

DAT_RETURN dapl_pz_create(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE *handle);
DAT_RETURN dapl_pz_query(DAT_PZ_HANDLE handle, DAT_PZ_PARAM_MASK mask, DAT_PZ_PARAM *parameters);
DAT_RETURN dapl_pz_free(DAT_PZ_HANDLE handle);

#endif
