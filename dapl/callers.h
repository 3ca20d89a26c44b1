/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Those who have reached a listener's socket, but whose request has not arrived. The core knows
 * nothing of them. All calls hold the device's mutex.
 */
#ifndef DAPL_CALLERS_H
#define DAPL_CALLERS_H

#include "dapl/device.h"

struct dapl_callers {
	struct dapl_device *device;
	LIST_HEAD(, dapl_caller) list;
};

/* Embedded in the manager's record of a connection. */
struct dapl_caller {
	struct dapl_callers *callers;
	struct dapl_connection *connection;
	struct dapl_timer timer;
	uint64_t arrival;
	LIST_ENTRY(dapl_caller) link;
};

/* It is dropped unless it is removed within the handshake's timeout. */
void dapl_caller_add(struct dapl_callers *callers, struct dapl_caller *caller,
		     struct dapl_connection *connection);
void dapl_caller_remove(struct dapl_caller *caller);

/* These release the connections. */
void dapl_caller_drop(struct dapl_caller *caller, const char *reason);
void dapl_callers_drop_slow(struct dapl_callers *callers);
void dapl_callers_drop_all(struct dapl_callers *callers);

#endif
