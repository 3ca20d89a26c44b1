/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Socket-CM: each connection meets its peer on a TCP socket, which then stays open as the only
 * sign that the peer is alive.
 *
 *   active                passive
 *      -- request -->
 *      <-- reply or reject --
 *      -- ready -->
 *      <-- any byte, or the end of the stream, disconnects -->
 */
#ifndef OPENIB_SCM_H
#define OPENIB_SCM_H

#include "dapl/socket.h"
#include "openib_common/message.h"

/* Peers before version 8 have a longer header. DAPL 2.1.10 also sends one on its second try. */
enum {
	SCM_OLD_HEADER_EXCESS = 2
};

enum scm_state {
	SCM_DIALLING,
	SCM_AWAITING_REPLY,
	SCM_AWAITING_REQUEST,
	SCM_AWAITING_CONSUMER,
	SCM_AWAITING_READY,
	SCM_CONNECTED,
	SCM_ENDED,
};

struct scm_message {
	struct verbs_header header;
	/* One spare byte shows that a peer has sent too much. */
	uint8_t rest[SCM_OLD_HEADER_EXCESS + VERBS_PRIVATE_DATA + 1];
};

struct scm_connection {
	struct dapl_connection connection;
	struct dapl_device *device;
	enum scm_state state;
	struct dapl_watch watch; /* its descriptor is -1 between tries */
	struct dapl_timer timer;

	union dapl_address own_address;
	struct verbs_terms terms;

	struct scm_message inbox;
	size_t received;

	/* Active side. */
	union dapl_address listener_address;
	uint32_t tries;
	uint32_t private_data_size;
	uint8_t private_data[VERBS_PRIVATE_DATA];

	/* Passive side, until the request has arrived. */
	struct dapl_listener *listener;
	struct dapl_caller caller;
};

static inline struct scm_connection *scm_connection_of(struct dapl_connection *connection)
{
	return container_of(connection, struct scm_connection, connection);
}

enum scm_input {
	SCM_COMPLETE,
	SCM_INCOMPLETE,
	SCM_CLOSED,
	SCM_RESET
};

/* connection.c */

/* 0 if the qualifier has no port. */
uint16_t scm_port(DAT_CONN_QUAL qualifier);
struct scm_connection *scm_connection_create(struct dapl_device *device, enum scm_state state,
					     int fd);
void scm_connection_destroy(struct scm_connection *scm);
void scm_close_socket(struct scm_connection *scm);
/* Moves to a state in which ready() reads what arrives. Returns 0 or an errno value. */
int scm_await(struct scm_connection *scm, enum scm_state state,
	      void (*ready)(struct dapl_watch *watch));
/* Reads until the inbox holds at least size bytes, and never more than limit. */
enum scm_input scm_receive(struct scm_connection *scm, size_t size, size_t limit);
/* The size of the header in the inbox, or 0 if it is malformed. */
size_t scm_header_size(const struct scm_connection *scm);
bool scm_send(const struct scm_connection *scm, const void *bytes, size_t size);
bool scm_send_message(const struct scm_connection *scm, const struct verbs_header *header,
		      size_t header_size, struct dapl_private_data data);
/* Sets own_address and terms, once the socket has an address. */
void scm_propose(struct scm_connection *scm);
struct verbs_header scm_header(const struct scm_connection *scm, enum verbs_message_type type,
			       uint32_t private_data_size);
/* These report to the core, so each is a last act. */
void scm_establish(struct scm_connection *scm, struct dapl_private_data data);
void scm_end(struct scm_connection *scm, DAT_EVENT_NUMBER event);

/* passive.c */
void scm_send_reject(const struct scm_connection *scm, enum verbs_message_type type,
		     struct dapl_private_data data);

#endif
