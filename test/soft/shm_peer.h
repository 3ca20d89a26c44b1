/* SPDX-License-Identifier: BSD-2-Clause */
/* How a hand-made shared-memory peer connects. It shares no definition with the provider. */
#ifndef TEST_SOFT_SHM_PEER_H
#define TEST_SOFT_SHM_PEER_H

#include <fcntl.h>

#include "raw.h"

#define SEALED (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

int make_memfd(off_t size, int seals);
/* Dials a new victim, and sends a request with the descriptor, unless that is -1. Closes it. */
void send_descriptor(int descriptor);

/* Maps a sound segment, of which this peer is end 0. */
void *new_segment(void);
void connect_with_segment(void);
/* The doorbell. */
void ring(void);

#endif
