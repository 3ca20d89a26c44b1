/* SPDX-License-Identifier: BSD-2-Clause */
/* Stands our providers in for those of DAT 1.2. */
#include "dat/conf/v1.h"

#include <string.h>

#include "common/status.h"
#include "dat/conf/convention.h"

#define V1_CMA_LIBRARY "libdaplcma.so.1"
#define V1_SCM_LIBRARY "libdaplscm.so.1"

bool dat_conf_names_library(const struct dat_conf_entry *entry, const char *soname)
{
	const char *slash = strrchr(entry->library, '/');

	return strncmp(slash ? slash + 1 : entry->library, soname,
		       strcspn(soname, ".") + strlen(".so")) == 0;
}

const char *dat_conf_v1_library(const struct dat_conf_entry *entry)
{
	if (dat_conf_names_library(entry, V1_CMA_LIBRARY))
		return DAT_CMA_LIBRARY;
	if (dat_conf_names_library(entry, V1_SCM_LIBRARY))
		return DAT_SCM_LIBRARY;
	if (dat_conf_names_library(entry, DAT_CMA_LIBRARY) ||
	    dat_conf_names_library(entry, DAT_SCM_LIBRARY) ||
	    dat_conf_names_library(entry, DAT_UCM_LIBRARY) ||
	    dat_conf_names_library(entry, DAT_SOFT_LIBRARY))
		return entry->library;
	return NULL;
}

void dat_explain_v1_library(const struct dat_conf_entry *entry, struct dat_fault *fault)
{
	dat_fault_set(fault, dat_error(DAT_PROVIDER_NOT_FOUND, DAT_NAME_NOT_REGISTERED),
		      "api-version", "%s names %s, a DAT 1 provider that none of ours replaces",
		      entry->key.ia_name, entry->library);
	dat_fault_advise(fault, "name " V1_CMA_LIBRARY " or " V1_SCM_LIBRARY
				" in field 5, or give the adapter a u2.0 entry");
}
