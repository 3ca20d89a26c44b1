/* SPDX-License-Identifier: BSD-2-Clause */
/* A dat.conf entry for which libdat2 has initialised this library. */
#ifndef DAPL_ADAPTER_H
#define DAPL_ADAPTER_H

#include "dapl/device.h"

struct dapl_adapter {
	DAT_PROVIDER table;
	DAT_PROVIDER_INFO info;
	char *parameters;
	/* These are guarded by the mutex of the list of adapters. */
	struct dapl_device *device;
	size_t users;
	LIST_ENTRY(dapl_adapter) link;
};

/* Opens the device for the first user, and closes it after the last. */
DAT_RETURN dapl_adapter_get(const char *name, struct dapl_adapter **found);
void dapl_adapter_put(struct dapl_adapter *adapter);

/* The library's exports, with dapl_extensions. */
void dat_provider_init(const DAT_PROVIDER_INFO *info, const char *parameters);
void dat_provider_fini(const DAT_PROVIDER_INFO *info);

#endif
