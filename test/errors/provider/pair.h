/* SPDX-License-Identifier: BSD-2-Clause */
/* Connects `client` and `server` for a scenario, in which any step may end the connection. */
#ifndef TEST_PAIR_H
#define TEST_PAIR_H

#include "test/errors/injector/sweep.h"

/* Moves the client to the server's IA, so that one EVD has every request and connection event. */
void share_ia(void);
/* An event, in time: a wait that finds it only at its deadline has missed a wake-up. */
DAT_EVENT await_event(DAT_EVD_HANDLE evd);

enum answer {
	ACCEPT,
	REJECT
};

/* The server's EP takes its receives from the SRQ, unless that is null. */
void make_pair(const DAT_EP_ATTR *attr, DAT_SRQ_HANDLE srq, DAT_PSP_FLAGS flags);
/* True if the answer came through. If not, each end that began has had its one last event. */
bool shake_hands(enum answer answer);
/* Each end that is connected must learn that it no longer is. */
void await_both_ends(void);
void free_pair(void);

/* What the client learnt of a datagram server. */
extern DAT_IB_ADDR_HANDLE server_handle;

/* Runs the body between the faults, on a new connection. */
bool while_connected(scenario *body, DAT_SRQ_HANDLE srq);

#endif
