/* SPDX-License-Identifier: BSD-2-Clause */
/* An endpoint's queue pair, as the verbs connection managers see it. */
#ifndef OPENIB_QP_H
#define OPENIB_QP_H

#include "openib_common/nic.h"

/* At least in the INIT state from its creation, so that receives can be posted. */
struct dapl_qp {
	struct ibv_qp *qp;
	uint64_t max_inline;
	uint64_t max_length;
	struct dapl_nic *nic;
	/* The manager sets this before the QP can first send or receive. */
	bool started;

	/* For datagrams: a tsearch() tree of address handles, and one of them once started. */
	void *routes;
	DAT_IB_ADDR_HANDLE any_destination;
};

unsigned int verbs_qp_access(const struct dapl_nic *nic);

/* The way to a peer, for a manager that exchanges it by itself. */
struct verbs_path {
	uint32_t qp_number;
	uint16_t lid;
	union ibv_gid gid;
	uint8_t own_gid_index;
	enum ibv_mtu mtu;
	uint8_t reads_in, reads_out;
};

struct ibv_ah_attr verbs_route(const struct dapl_nic *nic, const struct verbs_path *path);

/* Takes the QP to RTS. Returns 0 or an errno value. */
int verbs_qp_start(struct dapl_qp *qp, const struct verbs_path *path);

#endif
