/* SPDX-License-Identifier: BSD-2-Clause */
/* A device whose reactor the fuzzer turns by hand, and whose sockets are ends of socket pairs. */
#ifndef TEST_FUZZ_DEVICE_H
#define TEST_FUZZ_DEVICE_H

#include "dapl/device.h"
#include "dapl/socket.h"
#include "fuzz.h"

extern struct dapl_device device;
/* The other end of the latest socket, or -1. */
extern int peer_fd;
/* The latest to be opened. */
extern struct dapl_acceptor *open_acceptor;

void device_start(void);
/* Runs handlers until none is ready, or for a bounded number of turns. */
void device_turn(void);
/* Lets the earliest timer expire. False if none is running. */
bool device_expire_timer(void);
/* Closes the peer's end, and checks that no socket, timer or task is left. */
void device_check_idle(void);

void peer_send(struct input bytes);

#endif
