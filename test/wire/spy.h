/* SPDX-License-Identifier: BSD-2-Clause */
/* What the provider asked of rdma-core, for the settings that no peer can see. */
#ifndef TEST_WIRE_SPY_H
#define TEST_WIRE_SPY_H

#include <infiniband/verbs.h>

struct spy {
	/* Of the latest QP that was created. */
	uint32_t max_inline;
	struct ibv_qp *datagram_qp; /* the latest */
	/* Of the latest transitions to these states. */
	struct ibv_qp_attr init, rtr, rts;
	int address_timeout_ms, route_timeout_ms;
};

extern struct spy spy;

#endif
