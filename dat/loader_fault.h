/* SPDX-License-Identifier: BSD-2-Clause */
/* Says why a provider's library did not load. */
#ifndef DAT_LOADER_FAULT_H
#define DAT_LOADER_FAULT_H

#include "common/fault.h"
#include "dat/conf/conf.h"

/*
 * Call it right after dlopen(file) has failed. The text leaves out the IA name, so that a library
 * with many entries is reported once.
 */
void dat_explain_dlopen(const struct dat_conf_entry *entry, const char *file,
			struct dat_fault *fault);

void dat_explain_not_provider(const struct dat_conf_entry *entry, struct dat_fault *fault);

#endif
