/* SPDX-License-Identifier: BSD-2-Clause */
/* A UCM datagram, once it has been checked. */
#ifndef OPENIB_UCM_MESSAGE_H
#define OPENIB_UCM_MESSAGE_H

#include "openib_common/message.h"

enum {
	UCM_LARGEST_PORT = 0xffffff
};

/*
 * Our addition, at the start of the alternates of a repeated request. It asks for VERBS_WAIT while
 * the consumer has yet to answer, which DAPL 2.1.10 would take for a reject.
 */
#define UCM_WAIT_MARK "WAIT"

struct ucm_message {
	struct verbs_header header;
	uint8_t data[VERBS_PRIVATE_DATA];
};

/*
 * Takes any bytes, and looks at nothing else. On success the type is one of ours, private_data_size
 * counts only data that came, the rest of the data is zeros, and a field that the sender's version
 * lacks is 0.
 */
bool ucm_decode(const void *bytes, size_t length, struct ucm_message *message);

uint32_t ucm_source_port(const struct verbs_header *header);
uint32_t ucm_destination_port(const struct verbs_header *header);
bool ucm_asks_for_wait(const struct verbs_header *request);

#endif
