/* SPDX-License-Identifier: BSD-2-Clause */
/* DAPL's conventions on top of the RDMA CM, which the CMA provider and any iWARP peer share. */
#ifndef DAPL_RDMA_CM_H
#define DAPL_RDMA_CM_H

#include "dapl/base.h"

/* A consumer's reject starts with the DAT and provider versions. */
#define DAPL_REJECT_HEADER "\2\0\2\0"
enum {
	DAPL_REJECT_HEADER_SIZE = sizeof(DAPL_REJECT_HEADER) - 1
};

/* MPI derives qualifiers from process ids, so they are folded. 0 is no port. */
static inline uint16_t dapl_rdma_cm_port(DAT_CONN_QUAL qualifier)
{
	return (uint16_t)(qualifier <= UINT16_MAX ? qualifier : qualifier % 32001 + 33534);
}

#endif
