/* SPDX-License-Identifier: BSD-2-Clause */
/* The service points on which the server awaits one test's connections. */
#ifndef DAPLTEST_LISTENER_H
#define DAPLTEST_LISTENER_H

#include <pthread.h>

#include "dapltest/link.h"

/* The ports above the server's own, which its tests take in turn. */
struct port_range {
	pthread_mutex_t lock;
	uint32_t server_port;
	uint32_t offset;
};

struct listener {
	struct session *session;
	struct port_range *ports;
	struct link *control; /* a client that closes it will not connect */
	DAT_EVD_HANDLE evd;
	DAT_HANDLE points[MAX_ENDPOINTS];
	uint32_t count;
	bool reserved;
};

/*
 * Listens on @count consecutive free ports, and sets the session's first port. With @reserved,
 * each service point is an RSP for that endpoint.
 */
bool listener_open(struct listener *listener, uint32_t count, const DAT_EP_HANDLE *reserved);
/* Waits for a request, and gives the number of its service point. */
bool listener_wait(struct listener *listener, DAT_CR_HANDLE *request, uint32_t *point);
/* Accepts the next request on @link, for a listener with one public service point. */
bool listener_accept(struct listener *listener, struct link *link);
void listener_free_point(struct listener *listener, uint32_t point);
void listener_close(struct listener *listener);

/* An RSP if there is a @reserved endpoint, and otherwise a PSP. */
DAT_RETURN create_service_point(DAT_IA_HANDLE ia, DAT_CONN_QUAL port, DAT_EP_HANDLE reserved,
				DAT_EVD_HANDLE evd, DAT_HANDLE *point);
bool port_is_busy(DAT_RETURN status);
void reject_waiting_requests(DAT_EVD_HANDLE evd);

#endif
