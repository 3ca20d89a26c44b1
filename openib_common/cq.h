/* SPDX-License-Identifier: BSD-2-Clause */
/* A verbs completion queue, with the batch that was last polled from it. */
#ifndef OPENIB_CQ_H
#define OPENIB_CQ_H

#include "openib_common/nic.h"

enum {
	VERBS_POLL_BATCH = 16
};

struct dapl_cq {
	struct ibv_cq *cq;
	const struct ibv_wc *next, *end;
	struct verbs_channel *channel;
	struct dapl_nic *nic;
	struct ibv_wc batch[VERBS_POLL_BATCH];
};

#endif
