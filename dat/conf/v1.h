/* SPDX-License-Identifier: BSD-2-Clause */
/* Which of our providers serves a DAT 1.2 entry of dat.conf. */
#ifndef DAT_CONF_V1_H
#define DAT_CONF_V1_H

#include "common/fault.h"
#include "dat/conf/conf.h"

#define DAT_V1_MAJOR 1
#define DAT_V1_MINOR 2

static inline bool dat_conf_is_v1(const struct dat_conf_entry *entry)
{
	return entry->key.dapl_version_major == DAT_V1_MAJOR;
}

/* Whether field 5 is the library of that soname, in any folder and under any version. */
bool dat_conf_names_library(const struct dat_conf_entry *entry, const char *soname);

/* The library to load for such an entry, or NULL: no provider built for DAT 1.2 can be used. */
const char *dat_conf_v1_library(const struct dat_conf_entry *entry);
void dat_explain_v1_library(const struct dat_conf_entry *entry, struct dat_fault *fault);

#endif
