/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A datagram endpoint is never connected. Each of its connects and accepts is a resolution: a
 * handshake that ends in one event, which names the peer's endpoint. All hold the device's mutex.
 */
#ifndef DAPL_RESOLUTION_H
#define DAPL_RESOLUTION_H

#include "dapl/ep.h"

DAT_RETURN dapl_resolution_request(struct dapl_ep *ep, const union dapl_address *peer,
				   DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout,
				   struct dapl_private_data data);
/* Takes the CR's connection, unless it fails. */
DAT_RETURN dapl_resolution_accept(struct dapl_ep *ep, const struct dapl_cr *cr,
				  struct dapl_private_data data);
/* outcome is the event that a connected endpoint would get. */
void dapl_resolution_conclude(struct dapl_resolution *resolution, DAT_EVENT_NUMBER outcome,
			      struct dapl_private_data data);
/* Frees the private data of the event that had this context. */
DAT_RETURN dapl_resolution_forget(struct dapl_ep *ep, DAT_CONTEXT context);
/* For an EP that is being freed. There are no events. */
void dapl_resolutions_abort(struct dapl_ep *ep);

#endif
