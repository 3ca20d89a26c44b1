/* SPDX-License-Identifier: BSD-2-Clause */
/* Says why dat.conf does not give a consumer what it asks for. */
#ifndef DAT_CONF_FAULT_H
#define DAT_CONF_FAULT_H

#include "common/fault.h"
#include "dat/conf/conf.h"

/* The listed name that is the fewest keystrokes from this one, or NULL if none is listed. */
const char *dat_conf_nearest(const struct dat_conf *conf, const char *name);

/* Each of these returns the fault's status. path is what dat_conf_search() returned. */
DAT_RETURN dat_explain_unknown_name(const struct dat_conf *listed, const char *path,
				    const char *name, struct dat_fault *fault);
DAT_RETURN dat_explain_unusable(const struct dat_conf_entry *entry, struct dat_fault *fault);
DAT_RETURN dat_explain_mismatch(const DAT_PROVIDER_INFO *offer, const DAT_PROVIDER_INFO *request,
				DAT_RETURN_SUBTYPE miss, struct dat_fault *fault);

#endif
