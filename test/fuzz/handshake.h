/* SPDX-License-Identifier: BSD-2-Clause */
/* What a target for a connection manager supplies to handshake.c, which plays the core. */
#ifndef TEST_FUZZ_HANDSHAKE_H
#define TEST_FUZZ_HANDSHAKE_H

#include "dapl/ep.h"
#include "device.h"

/* These two begin and end each input. The first sets the nic and the EP's queue pair. What the
 * variant is, is up to the target. */
void manager_begin(struct dapl_ep *ep, bool variant);
void manager_end(void);
void manager_retire_qp(struct dapl_qp *qp);

/* verbs_port.c: sets the nic and the queue pair, for a manager on verbs. */
void verbs_port_begin(struct dapl_ep *ep, bool for_datagrams);

/* The wire. stream.c has these for a manager that uses a socket. */

void wire_call_listener(void);
void wire_send(struct input bytes);
/* Returns how much the manager has sent since the last call. */
size_t wire_receive(uint8_t *bytes, size_t room);
void wire_hang_up(void);

#endif
