/* SPDX-License-Identifier: BSD-2-Clause */
/* Putting a consumer's thread to sleep and waking it, with control over where it can be cancelled.
 */
#ifndef DAPL_SLEEP_H
#define DAPL_SLEEP_H

#include <poll.h>

#include "dapl/base.h"

/* None of these is a cancellation point, so they may be called with a lock held. */
int dapl_bell_open(void);
void dapl_bell_ring(int bell);
void dapl_bell_silence(int bell);
void dapl_nap(uint64_t nanoseconds);

/*
 * poll() until a deadline. The caller has suspended cancellation and pushed its cleanup handler;
 * cancel_state, its own caller's state, is in force only during the sleep. Returns 0 or EINTR.
 */
int dapl_sleep(struct pollfd *descriptors, nfds_t count, uint64_t deadline, int cancel_state);

#endif
