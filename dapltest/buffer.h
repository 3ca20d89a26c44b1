/* SPDX-License-Identifier: BSD-2-Clause */
/* Registered memory, which starts zeroed. */
#ifndef DAPLTEST_BUFFER_H
#define DAPLTEST_BUFFER_H

#include "dapltest/session.h"

struct buffer {
	uint8_t *bytes;
	size_t size;
	DAT_LMR_HANDLE lmr;
	DAT_LMR_CONTEXT lmr_context;
	DAT_RMR_CONTEXT rmr_context;
};

bool buffer_open(struct buffer *buffer, struct session *session, size_t size);
void buffer_close(struct buffer *buffer);
DAT_RETURN buffer_register(struct buffer *buffer, DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz);
struct descriptor buffer_describe(const struct buffer *buffer, size_t offset);

#endif
