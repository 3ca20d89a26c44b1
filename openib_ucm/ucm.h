/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * UCM: all connections of a device are made over one datagram queue pair, whose number is part of
 * the IA address. Any message may be lost or repeated.
 *
 *   active                passive
 *      -- request -->                repeated until it is answered
 *      <-- reply or reject --        a reply is repeated until it is answered
 *      -- ready -->
 *      <-- disconnect -->            from either side, repeated until it is answered
 *      <-- disconnect reply -->
 *
 * A record outlives its connection, to answer repeats. The device's mutex covers everything.
 */
#ifndef OPENIB_UCM_H
#define OPENIB_UCM_H

#include "openib_ucm/index.h"
#include "openib_ucm/mailbox.h"

enum ucm_state {
	UCM_AWAITING_REPLY,
	UCM_AWAITING_CONSUMER,
	UCM_AWAITING_READY,
	UCM_CONNECTED,
	UCM_DISCONNECTING,
	UCM_ENDED,   /* after this end's queue pair was offered or connected */
	UCM_REFUSED, /* before that, by either end */
};

TAILQ_HEAD(ucm_queue, ucm_connection);

/* Another process's manager. */
struct ucm_peer {
	struct ucm_entry entry;
	union dapl_address address;
	size_t users;	/* records, sends in flight, and the resolver */
	uint64_t heard; /* messages from it so far */

	struct ibv_ah *handle;
	struct ucm_queue waiting; /* with something to send, for want of the handle */
	bool resolving, failed_before;
	TAILQ_ENTRY(ucm_peer) link; /* in the resolver's queue */
};

struct ucm_connection {
	struct dapl_connection connection;
	struct dapl_cm *cm;
	struct ucm_peer *peer;
	enum ucm_state state;
	bool active;
	struct ucm_entry by_id, by_ports; /* only a passive one has the second */

	/* What this end sends, but for the type and the count of retries. */
	struct ucm_message own;
	struct verbs_header request; /* the peer's, on the passive side */
	enum verbs_message_type refusal;

	/* Bits, by message type. A record is queued once, however often it is asked to send. */
	uint32_t due;
	struct ucm_queue *queue;
	TAILQ_ENTRY(ucm_connection) queue_link;

	struct dapl_timer timer;
	uint32_t retries;    /* of the message that awaits an answer */
	uint32_t unanswered; /* how many of its transmissions count towards giving up */
	uint64_t heard;	     /* the peer's count at the latest of them */

	bool released;
	TAILQ_ENTRY(ucm_connection) released_link;
};

struct dapl_listener {
	struct ucm_entry entry;
	struct dapl_cm *cm;
	struct dapl_sp *sp;
	DAT_CONN_QUAL qualifier;
};

/* How a message is repeated. */
struct ucm_schedule {
	uint64_t first_pause;
	uint32_t transmissions;
};

struct dapl_cm {
	struct dapl_device *device;
	struct ibv_gid_entry gid;
	struct ucm_schedule requests, replies, disconnects;
	unsigned short jitter[3];

	struct ucm_mailbox mailbox;
	struct ucm_queue outbox; /* with something to send, for want of room */

	struct ucm_index peers, listeners, by_id, by_ports;
	uint32_t last_id;
	/* Records that the core has let go of, oldest first. */
	struct ucm_queue disconnecting, remembered, remembered_active;
	size_t remembered_count;
	pthread_cond_t progress; /* for a close, which waits for the last messages */

	struct {
		pthread_t thread;
		pthread_cond_t work;
		bool running, busy;
		TAILQ_HEAD(ucm_peer_queue, ucm_peer) queue;
	} resolver;
};

static inline struct ucm_connection *ucm_connection_of(struct dapl_connection *connection)
{
	return container_of(connection, struct ucm_connection, connection);
}

static inline bool ucm_is_roce(const struct dapl_cm *cm)
{
	return cm->device->nic->port_attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
}

static inline struct ucm_key ucm_number_key(uint32_t number)
{
	return (struct ucm_key){ { number } };
}

/* device.c */

/* Where the adapter's GID is now: the table changes with the host's addresses. */
uint8_t ucm_gid_index(const struct dapl_cm *cm);

/* peer.c */

/* Null if the address can be that of a manager on this fabric, or else what is wrong. */
const char *ucm_address_fault(const struct dapl_cm *cm, const union dapl_address *address);
struct ucm_peer *ucm_peer_find(struct dapl_cm *cm, const union dapl_address *address);
/* Finds or makes it, for one more user. */
struct ucm_peer *ucm_peer_get(struct dapl_cm *cm, const union dapl_address *address);
void ucm_peer_put(struct dapl_cm *cm, struct ucm_peer *peer);
/* Leads to ucm_peer_resolved(), unless it loses all its users. */
void ucm_peer_resolve(struct dapl_cm *cm, struct ucm_peer *peer);
/* Returns 0 or an errno value. */
int ucm_resolver_start(struct dapl_cm *cm);
void ucm_resolver_stop(struct dapl_cm *cm);

/* output.c. None of these reports to the core. */

void ucm_send(struct ucm_connection *ucm, enum verbs_message_type type);
/* Enters a state that awaits an answer, and sends its message until ucm_stop_asking(). */
void ucm_ask(struct ucm_connection *ucm, enum ucm_state state);
void ucm_stop_asking(struct ucm_connection *ucm);
void ucm_cancel_sends(struct ucm_connection *ucm);
void ucm_flush(struct dapl_cm *cm);
void ucm_peer_resolved(struct dapl_cm *cm, struct ucm_peer *peer, int error);

/* connection.c */

/* With an id, and with this end's part of the routing in its header. */
struct ucm_connection *ucm_connection_create(struct dapl_cm *cm, const union dapl_address *peer);
void ucm_connection_destroy(struct ucm_connection *ucm);
/* Puts the EP's queue pair and the data into the record's message. */
void ucm_describe_ep(struct ucm_connection *ucm, const struct dapl_ep *ep, enum ibv_mtu mtu,
		     struct dapl_private_data data);
/* Connects the EP to the queue pair in a usable header, and sets the MTU that was agreed. */
bool ucm_connect_ep(struct ucm_connection *ucm, const struct verbs_header *peer, enum ibv_mtu *mtu);
/* Sends the reject, now and for each repeat, and releases the record. */
void ucm_refuse(struct ucm_connection *ucm, enum verbs_message_type type,
		struct dapl_private_data data);
/* These may report to the core, so each is a last act. */
void ucm_end(struct ucm_connection *ucm, enum ucm_state state, DAT_EVENT_NUMBER event);
void ucm_give_up(struct ucm_connection *ucm);

/* input.c */

struct ucm_key ucm_ports_key(const struct ucm_peer *peer, const struct verbs_header *from_peer);
void ucm_receive(struct ucm_mailbox *mailbox, const void *bytes, size_t length,
		 uint32_t senders_qp);

/* active.c and passive.c: what a message means in each state of a handshake */

void ucm_take_answer(struct ucm_connection *ucm, const struct ucm_message *answer);
void ucm_take_request(struct dapl_cm *cm, const union dapl_address *sender,
		      const struct ucm_message *request);
void ucm_take_while_deciding(struct ucm_connection *ucm, const struct verbs_header *header);
void ucm_take_confirmation(struct ucm_connection *ucm, const struct verbs_header *header);

#endif
