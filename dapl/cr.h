/* SPDX-License-Identifier: BSD-2-Clause */
/* The connection request. It lasts until the consumer answers, even if the requester does not. */
#ifndef DAPL_CR_H
#define DAPL_CR_H

#include "dapl/ia.h"

struct dapl_cr {
	struct dapl_object object;
	struct dapl_connection *connection; /* null once the requester has given up */
	struct dapl_ep *ep;		    /* if the service point supplied one */
	bool for_datagrams;
	union dapl_address peer;
	DAT_PORT_QUAL remote_qualifier;
	uint32_t private_data_size;
	_Alignas(uint64_t) uint8_t private_data[DAPL_MAX_PRIVATE_DATA];
};

void dapl_cr_abandon(struct dapl_cr *cr);
void dapl_cr_destroy(struct dapl_object *object);

DAT_RETURN dapl_cr_query(DAT_CR_HANDLE handle, DAT_CR_PARAM_MASK mask, DAT_CR_PARAM *parameters);
DAT_RETURN dapl_cr_accept(DAT_CR_HANDLE handle, DAT_EP_HANDLE ep_handle, DAT_COUNT size,
			  DAT_PVOID bytes);
DAT_RETURN dapl_cr_reject(DAT_CR_HANDLE handle, DAT_COUNT size, DAT_PVOID bytes);
DAT_RETURN dapl_cr_handoff(DAT_CR_HANDLE handle, DAT_CONN_QUAL qualifier);

#endif
