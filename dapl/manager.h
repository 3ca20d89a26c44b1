/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The seam between the core and a connection manager, of which a library links one. The manager
 * speaks the wire protocol and reports what happened. The core owns the endpoint's state and its
 * timeouts. Every call, in both directions, holds the device's mutex.
 */
#ifndef DAPL_MANAGER_H
#define DAPL_MANAGER_H

#include "dapl/address.h"

#define DAPL_MAX_PRIVATE_DATA 256

struct dapl_cm;	      /* the manager's state for a device */
struct dapl_listener; /* and for a service point */

struct dapl_cr;
struct dapl_device;
struct dapl_ep;
struct dapl_resolution;
struct dapl_sp;

struct dapl_manager {
	const char *name;
	/* Limits on private data. The first is the one that consumers are told. */
	uint32_t connect_data, accept_data, reject_data;
	/* Whether dat_ia_query names DAT_IB_UD at all. */
	bool lists_datagrams;
	/* Whether an IA address is a dapl_ib_address, and not one of IP. */
	bool has_ib_addresses;
	/* What is added to a 16-bit qualifier, modulo 65536, to give its port. */
	uint16_t port_offset;
};

extern const struct dapl_manager dapl_manager;

struct dapl_private_data {
	const void *bytes;
	uint32_t size;
};

#define DAPL_NO_DATA ((struct dapl_private_data){})

/* Embedded in the manager's record of a connection. */
struct dapl_connection {
	/* The core sets one of these before it is told anything more. */
	struct dapl_ep *ep;
	struct dapl_cr *cr;
	struct dapl_resolution *resolution; /* beside ep, if that is a datagram endpoint */
	/* The manager fills these in before it reports a request or an establishment. */
	union dapl_address peer;
	DAT_PORT_QUAL local_qualifier, remote_qualifier;
	DAT_NAMED_ATTR *link_name;	/* for dat_ep_query, if there is a choice of links */
	bool for_datagrams;		/* a request */
	DAT_IB_ADDR_HANDLE destination; /* a resolution's result, but for ia_addr */
};

/* Sets the device's cm, nic, address and capabilities. */
DAT_RETURN dapl_cm_open(struct dapl_device *device, const char *name, unsigned long port);
void dapl_cm_close(struct dapl_device *device);

DAT_RETURN dapl_cm_listen(struct dapl_device *device, struct dapl_sp *sp, DAT_CONN_QUAL qualifier,
			  struct dapl_listener **opened);
/* The core's: what that call returns for an errno value. */
DAT_RETURN dapl_listen_failed(int error, const union dapl_address *address);
/* Requests that the core has not heard of are dropped; the others live on. */
void dapl_cm_unlisten(struct dapl_listener *listener);

/* The manager reports nothing from inside the calls below. */
DAT_RETURN dapl_cm_connect(struct dapl_ep *ep, const union dapl_address *peer,
			   DAT_CONN_QUAL qualifier, struct dapl_private_data data,
			   struct dapl_connection **connection);
/* For connection->ep. After a failure, the core releases the connection. */
bool dapl_cm_accept(struct dapl_connection *connection, struct dapl_private_data data);
/* The consumer's refusal. Also releases the connection. */
void dapl_cm_reject(struct dapl_connection *connection, struct dapl_private_data data);
/* Ends a connection in any state, and tells the peer. The EP's queue pair is already gone. */
void dapl_cm_release(struct dapl_connection *connection);

/*
 * Reports. The core may release the connection in any but the establishment of a real connection.
 * A resolution it releases at once, and then the peer must not be told.
 */
void dapl_connection_requested(struct dapl_connection *connection, struct dapl_sp *sp,
			       struct dapl_private_data data);
void dapl_connection_established(struct dapl_connection *connection, struct dapl_private_data data);
void dapl_connection_rejected(struct dapl_connection *connection, struct dapl_private_data data);
/* The core may take a moment to release an established connection; say nothing more of it. */
void dapl_connection_ended(struct dapl_connection *connection, DAT_EVENT_NUMBER event);

#endif
