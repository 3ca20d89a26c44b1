/* SPDX-License-Identifier: BSD-2-Clause */
/* The interface adapter that a run uses. */
#ifndef DAPLTEST_ADAPTER_H
#define DAPLTEST_ADAPTER_H

#include <dat2/udat.h>

#include "dapltest/command.h"

struct adapter {
	char name[MAX_NAME + 1];
	char provider[MAX_NAME + 1];
	DAT_IA_HANDLE ia;
	DAT_EVD_HANDLE async_evd;
	DAT_IA_ATTR limits;
};

DAT_RETURN adapter_try(struct adapter *adapter, const char *name);
/* An empty @name takes the first adapter that opens. */
bool adapter_choose(struct adapter *adapter, const char *name, char reason[REASON_SIZE]);
void adapter_announce(const struct adapter *adapter);
/* Chooses, and then prints either which adapter it is or why there is none. */
bool adapter_open(struct adapter *adapter, const char *name);
/* Frees all of the adapter's objects too. */
DAT_RETURN adapter_close(struct adapter *adapter);

/* Prints the asynchronous errors that have come, such as a port going down. */
void adapter_report_events(const struct adapter *adapter);

/* The value of @name among @attributes, or null. */
const char *find_attribute(const DAT_NAMED_ATTR *attributes, DAT_COUNT count, const char *name);

#endif
