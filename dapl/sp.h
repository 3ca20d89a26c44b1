/* SPDX-License-Identifier: BSD-2-Clause */
/* Service points: a public one takes any number of requests, a reserved one takes one. */
#ifndef DAPL_SP_H
#define DAPL_SP_H

#include "dapl/ep.h"

struct dapl_sp {
	struct dapl_object object;
	struct dapl_listener *listener;
	struct dapl_evd *evd;
	DAT_CONN_QUAL qualifier;
	DAT_PSP_FLAGS flags;
	/* Set for a reserved service point, which is spent once a request has claimed its EP. */
	struct dapl_ep *reserved_ep;
	bool spent;
};

void dapl_sp_destroy(struct dapl_object *object);

DAT_RETURN dapl_psp_create(DAT_IA_HANDLE ia_handle, DAT_CONN_QUAL qualifier, DAT_EVD_HANDLE evd,
			   DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *handle);
DAT_RETURN dapl_psp_create_any(DAT_IA_HANDLE ia_handle, DAT_CONN_QUAL *qualifier,
			       DAT_EVD_HANDLE evd, DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *handle);
DAT_RETURN dapl_psp_query(DAT_PSP_HANDLE handle, DAT_PSP_PARAM_MASK mask,
			  DAT_PSP_PARAM *parameters);
DAT_RETURN dapl_psp_free(DAT_PSP_HANDLE handle);
DAT_RETURN dapl_rsp_create(DAT_IA_HANDLE ia_handle, DAT_CONN_QUAL qualifier,
			   DAT_EP_HANDLE ep_handle, DAT_EVD_HANDLE evd, DAT_RSP_HANDLE *handle);
DAT_RETURN dapl_rsp_query(DAT_RSP_HANDLE handle, DAT_RSP_PARAM_MASK mask,
			  DAT_RSP_PARAM *parameters);
DAT_RETURN dapl_rsp_free(DAT_RSP_HANDLE handle);

#endif
