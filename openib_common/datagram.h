/* SPDX-License-Identifier: BSD-2-Clause */
/* The queue pair of a datagram endpoint, and its address handles. */
#ifndef OPENIB_DATAGRAM_H
#define OPENIB_DATAGRAM_H

#include "openib_common/qp.h"

/* DAPL 2.1.10's, for every datagram queue pair. */
enum {
	VERBS_QKEY = 0x78654321
};

/* Takes a new datagram queue pair to RTS. Returns 0 or an errno value. */
int verbs_datagram_start(const struct dapl_nic *nic, struct ibv_qp *qp);

/* A handle serves all peers on one port, and lasts as long as the queue pair. */
int verbs_datagram_resolve(struct dapl_qp *qp, const struct verbs_path *path,
			   DAT_IB_ADDR_HANDLE *destination);
void verbs_datagram_forget_all(struct dapl_qp *qp);

#endif
