/* SPDX-License-Identifier: BSD-2-Clause */
/* A plain librdmacm program as the peer of the CMA provider. */
#ifndef TEST_WIRE_CM_PEER_H
#define TEST_WIRE_CM_PEER_H

#include <rdma/rdma_cma.h>

#include "test/wire/peer.h"
#include "test/wire/spy.h"

/* A copy of an event, which stays good after the event is acknowledged. */
struct cm_event {
	struct rdma_cm_id *id;
	int status;
	struct rdma_conn_param param;
	uint8_t data[256];
};

/* One connection at a time, freed when the next begins or the test ends. */
extern struct rdma_cm_id *connection;
extern struct verbs_peer verbs;

struct cm_event expect_cm_event(enum rdma_cm_event_type type);
/* Resolves the IA's own address and connects to that port. */
void cm_connect(uint16_t port, struct rdma_conn_param param);
void cm_listen(uint16_t port);
/* Makes it `connection`. */
struct cm_event cm_take_request(void);

#endif
