/* SPDX-License-Identifier: BSD-2-Clause */
/* DAPL's own connection message, for socket-CM and UCM. Numbers are big-endian. */
#ifndef OPENIB_MESSAGE_H
#define OPENIB_MESSAGE_H

#include "dapl/ep.h"
#include "openib_common/qp.h"

enum {
	VERBS_OLDEST_VERSION = 6,
	VERBS_VERSION_WITH_READS = 7,
	VERBS_VERSION_WITH_WIDE_PORTS = 8,
	VERBS_VERSION_WITH_MTU = 9,
	VERBS_VERSION = 9,
};

enum verbs_message_type {
	VERBS_REQUEST = 1,
	VERBS_REPLY = 2,
	VERBS_REJECT_BY_CONSUMER = 3,
	VERBS_REJECT_BY_PROVIDER = 4,
	VERBS_READY = 5,
	/* UCM only. The last is our addition, and goes only to a peer that asks for it. */
	VERBS_DISCONNECT = 6,
	VERBS_DISCONNECT_REPLY = 7,
	VERBS_WAIT = 16,
};

enum {
	VERBS_PRIVATE_DATA = 68
};

/*
 * Our addition, in bytes that DAPL 2.1.10 leaves as zeros and never reads. A request proposes a
 * better GID than the first. If the reply has one too, both ends use theirs.
 */
struct verbs_gid_offer {
	char mark[3];
	uint8_t type; /* enum ibv_gid_type */
	uint8_t gid[16];
};

/* The private data follows. Only UCM uses the ports, the managers' QPs, the ids and the retries. */
struct verbs_header {
	__be16 version;
	__be16 type;
	__be16 source_port, destination_port;
	__be32 source_qp, destination_qp;
	__be16 private_data_size;
	uint8_t padding[2];
	__be32 source_id, destination_id;
	uint8_t reads_in;
	uint8_t source_port_high, destination_port_high;
	uint8_t retries;
	uint8_t mtu; /* enum ibv_mtu */
	uint8_t reserved[3];
	struct dapl_ib_address source;
	/* In socket-CM, the sender's own socket address. */
	union dapl_address destination;
	uint8_t alternates[36];
	struct verbs_gid_offer offer;
};

_Static_assert(sizeof(struct verbs_header) == 148 &&
		       offsetof(struct verbs_header, reads_in) == 28 &&
		       offsetof(struct verbs_header, source) == 36,
	       "the wire format");

/* What this end proposes, and once it has connected, what it has agreed to. */
struct verbs_terms {
	enum ibv_mtu mtu;
	bool offers_gid;
	struct ibv_gid_entry gid;
	uint8_t stated_gid_index; /* of the GID in the source address, which serves without offers
				   */
};

/* address is this end's, on the route to the peer. */
struct verbs_terms verbs_propose(const struct dapl_nic *nic, const union dapl_address *address);

/* The header of a request or reply that describes this EP. */
struct verbs_header verbs_header_for(const struct dapl_ep *ep, enum verbs_message_type type,
				     const struct verbs_terms *terms, uint32_t private_data_size);

/* Whether a request or reply describes a queue pair that can be connected to. */
bool verbs_header_is_usable(const struct verbs_header *header);
/* The same, and of the EP's own kind. */
bool verbs_reply_is_usable(const struct verbs_header *reply, const struct dapl_ep *ep);
bool verbs_header_is_for_datagrams(const struct verbs_header *header);

/*
 * Connects the connection's EP to the queue pair in a usable header or, for datagrams, sets the
 * connection's destination. Logs a failure.
 */
bool verbs_connect_to(struct dapl_connection *connection, const struct verbs_header *peer,
		      struct verbs_terms *terms);

#endif
