/* SPDX-License-Identifier: BSD-2-Clause */
/* A verbs shared receive queue. */
#ifndef OPENIB_SRQ_H
#define OPENIB_SRQ_H

#include "openib_common/nic.h"

struct dapl_shared_queue {
	struct ibv_srq *srq;
	struct dapl_nic *nic;
	uint32_t capacity;
};

#endif
