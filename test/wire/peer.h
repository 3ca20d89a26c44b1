/* SPDX-License-Identifier: BSD-2-Clause */
/* The data half of a peer that knows verbs and nothing of DAT. */
#ifndef TEST_WIRE_PEER_H
#define TEST_WIRE_PEER_H

#include <infiniband/verbs.h>

#include "test/conformance/fixture/fixture.h"

struct verbs_peer {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
};

/* A variable that the harness sets. */
const char *harness_value(const char *name);
bool becomes_readable(int descriptor, unsigned int microseconds);

/* Makes all but the QP, and returns what to make that from. */
struct ibv_qp_init_attr prepare_verbs_peer(struct verbs_peer *peer, struct ibv_context *device);
void release_verbs_peer(struct verbs_peer *peer);
/* Messages pass both ways with no framing, and an immediate with its bytes as they were. */
void exchange_with_verbs_peer(const struct verbs_peer *peer, const struct side *side);

#endif
