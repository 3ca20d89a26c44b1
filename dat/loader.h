/* SPDX-License-Identifier: BSD-2-Clause */
/* Loads provider libraries. They are never unloaded, because a thread may still be inside. */
#ifndef DAT_LOADER_H
#define DAT_LOADER_H

#include <stdbool.h>

#include <dat2/dat_registry.h>

#include "common/fault.h"
#include "dat/conf/conf.h"

/* Either may be null: a provider can also register from its constructor. */
struct dat_library {
	DAT_PROVIDER_INIT_FUNC init;
	DAT_PROVIDER_FINI_FUNC fini;
};

/* Fills in the library or the fault. Hold no lock: this takes the dynamic loader's. */
bool dat_library_load(const struct dat_conf_entry *entry, struct dat_library *library,
		      struct dat_fault *fault);

#endif
