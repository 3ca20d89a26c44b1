/* SPDX-License-Identifier: BSD-2-Clause */
/* The software engine with one queue pair, as the core would set it up. */
#ifndef TEST_FUZZ_SOFT_QP_H
#define TEST_FUZZ_SOFT_QP_H

#include "device.h"
#include "soft/qp.h"

enum {
	QUEUE_DEPTH = 32
};

struct dapl_qp_shape engine_open(void);
void engine_close(const struct dapl_qp_shape *shape);

#endif
