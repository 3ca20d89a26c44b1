/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The software provider's connection manager. A service point listens on a TCP port and on an
 * abstract Unix socket named after it. A requester tries the Unix socket first, which succeeds only
 * for a listener of the same user on this host.
 *
 *   active                passive
 *      -- request -->
 *      <-- reply or reject --
 *      -- ready -->          then the socket belongs to the link
 */
#ifndef SOFT_CM_H
#define SOFT_CM_H

#include <sys/un.h>

#include "dapl/ep.h"
#include "dapl/socket.h"
#include "soft/cm/mpa.h"

struct soft_connection {
	struct dapl_connection connection;
	struct dapl_device *device;
	bool is_local; /* on the Unix socket */
	struct dapl_watch watch;
	struct dapl_timer timer;
	int memfd;
	struct soft_link *link; /* once there is one, it owns the socket */

	/* What is being received; on the active side, first what is to be sent. */
	struct mpa_message message;
	size_t size;

	/* Active side. */
	union dapl_address listener_address;
	uint32_t refusals;

	/* Passive side. */
	struct dapl_listener *listener; /* until the request has arrived */
	struct dapl_caller caller;
	struct mpa_offer request;
	bool owes_answer, awaits_ready;
	LIST_ENTRY(soft_connection) link_in_unconfirmed;
};

static inline struct soft_connection *soft_connection_of(struct dapl_connection *connection)
{
	return container_of(connection, struct soft_connection, connection);
}

enum soft_input {
	SOFT_COMPLETE,
	SOFT_INCOMPLETE,
	SOFT_CLOSED,
	SOFT_NOT_MPA
};

/* connection.c */

socklen_t soft_local_name(const union dapl_address *address, struct sockaddr_un *name);
struct soft_connection *soft_connection_create(struct dapl_device *device, int fd);
void soft_connection_destroy(struct soft_connection *soft);
/* Returns 0 or an errno value. */
int soft_await(struct soft_connection *soft, uint32_t events,
	       void (*ready)(struct dapl_watch *watch));
/* Reads no further than the message, and keeps a descriptor that comes with it. */
enum soft_input soft_read_message(struct soft_connection *soft, bool is_reply,
				  struct mpa_offer *offer);
/* Passes memfd too, unless it is -1. */
bool soft_send_message(const struct soft_connection *soft, struct mpa_message *message, size_t size,
		       int memfd);
/* These report to the core, so each is a last act. */
void soft_establish(struct soft_connection *soft, struct dapl_private_data data);
void soft_give_up(struct soft_connection *soft, DAT_EVENT_NUMBER event);

/* passive.c */
void soft_send_reject(struct soft_connection *soft, struct dapl_private_data data);

#endif
