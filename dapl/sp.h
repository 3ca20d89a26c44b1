/* SPDX-License-Identifier: BSD-2-Clause */
/* Service points: a reserved one takes one request, a public or common one any number. */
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
	/* For a common service point, which the consumer names as it would a socket. */
	DAT_COMM comm;
	union dapl_address address;
};

/* These hold the device's mutex. */
DAT_RETURN dapl_sp_listen(struct dapl_ia *ia, DAT_HANDLE_TYPE type, DAT_CONN_QUAL qualifier,
			  DAT_EVD_HANDLE evd_handle, struct dapl_sp **made);
/* The IA's service point that would take a request for the qualifier, or null. */
struct dapl_sp *dapl_sp_find(struct dapl_ia *ia, DAT_CONN_QUAL qualifier);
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
DAT_RETURN dapl_csp_free(DAT_CSP_HANDLE handle);

/* csp.c */

DAT_RETURN dapl_csp_create(DAT_IA_HANDLE ia_handle, DAT_COMM *comm, DAT_IA_ADDRESS_PTR address,
			   DAT_EVD_HANDLE evd, DAT_CSP_HANDLE *handle);
DAT_RETURN dapl_csp_query(DAT_CSP_HANDLE handle, DAT_CSP_PARAM_MASK mask,
			  DAT_CSP_PARAM *parameters);
DAT_RETURN dapl_ep_common_connect(DAT_EP_HANDLE handle, DAT_IA_ADDRESS_PTR address,
				  DAT_TIMEOUT timeout, DAT_COUNT size, DAT_PVOID bytes);

#endif
