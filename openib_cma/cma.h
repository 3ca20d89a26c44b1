/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The CMA provider: connections through librdmacm.
 *
 * librdmacm does not own the queue pairs. They belong to a verbs context of our own, so that its
 * asynchronous events are ours alone, and they exist before any id does, as DAT requires.
 */
#ifndef OPENIB_CMA_H
#define OPENIB_CMA_H

#include <rdma/rdma_cma.h>

#include "dapl/ep.h"
#include "dapl/rdma_cm.h"
#include "openib_common/qp.h"

/* What InfiniBand's messages leave for the consumer. */
enum {
	CMA_CONNECT_DATA = 56,
	CMA_ACCEPT_DATA = 160,
	CMA_REJECT_DATA = 144
};

enum cma_state {
	CMA_CONNECTING,
	CMA_AWAITING_CONSUMER,
	CMA_ACCEPTED,
	CMA_CONNECTED,
	CMA_ENDED,
	/* Released by the core, until the peer answers our farewell, or our request on iWARP. */
	CMA_LINGERING,
};

struct dapl_cm {
	struct dapl_device *device;
	struct rdma_event_channel *channel;
	struct dapl_watch watch;
	LIST_HEAD(, cma_connection) lingering;
};

/* The context of every id. */
struct cma_handler {
	void (*handle)(struct cma_handler *handler, const struct rdma_cm_event *event);
};

struct dapl_listener {
	struct cma_handler handler;
	struct rdma_cm_id *id;
	struct dapl_cm *cm;
	struct dapl_sp *sp;
};

struct cma_iwarp_request {
	struct dapl_qp *qp; /* until the answer */
	bool calling;
	pthread_t thread;
	int error;
	struct dapl_task returned;
};

struct cma_connection {
	struct dapl_connection connection;
	struct cma_handler handler;
	struct dapl_cm *cm;
	struct rdma_cm_id *id;
	enum cma_state state;
	/* What to ask for on the active side; what was asked on the passive side. */
	struct rdma_conn_param parameters;

	/* Active side. */
	union dapl_address listener_address;
	uint32_t tries;
	uint8_t private_data[CMA_CONNECT_DATA];
	struct cma_iwarp_request iwarp;

	struct dapl_timer linger_timer;
	LIST_ENTRY(cma_connection) link;
};

static inline struct cma_connection *cma_connection_of(struct dapl_connection *connection)
{
	return container_of(connection, struct cma_connection, connection);
}

static inline struct dapl_private_data cma_private_data(const struct rdma_cm_event *event)
{
	const struct rdma_conn_param *const parameters = &event->param.conn;

	return (struct dapl_private_data){ parameters->private_data,
					   parameters->private_data ? parameters->private_data_len
								    : 0 };
}

/* connection.c */

void cma_connection_destroy(struct cma_connection *cma);
/* Names the EP's queue pair in the parameters. */
void cma_describe_qp(struct cma_connection *cma);
/* After a failed step of a handshake: errno, or ECONNREFUSED if the peer has withdrawn. */
int cma_handshake_error(void);
/* Takes the queue pair to RTS as the kernel says. Returns 0 or an errno value. */
int cma_start_qp(struct cma_connection *cma, uint8_t reads_in, uint8_t reads_out);
/* These report to the core, so each is a last act. */
void cma_establish(struct cma_connection *cma, struct dapl_private_data data);
void cma_end(struct cma_connection *cma, DAT_EVENT_NUMBER event);
/* For the events that follow an accept or an establishment. */
void cma_handle_event(struct cma_handler *handler, const struct rdma_cm_event *event);

/* iwarp.c */

/* In place of rdma_connect(). Returns 0 or an errno value. */
int cma_iwarp_request(struct cma_connection *cma);
/* For any event of an attempt. True if the core had given up, and the connection is now gone. */
bool cma_iwarp_take_answer(struct cma_connection *cma, const struct rdma_cm_event *event);
/* Destroys the queue pair that it has kept. Without an answer, that waits for the driver's timeout.
 */
void cma_iwarp_destroy(struct cma_connection *cma);

#endif
