/* SPDX-License-Identifier: BSD-2-Clause */
/* For providers: how libdat2 starts and stops them, and how they register. */
#ifndef _DAT_REGISTRY_H_
#define _DAT_REGISTRY_H_

#include <dat2/udat_redirection.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A provider exports these two. Init is called before the first open of a dat.conf entry, with
 * the entry's IA parameters, and adds a table. Fini is called after the last close, and removes it.
 */
#define DAT_PROVIDER_INIT_FUNC_NAME dat_provider_init
#define DAT_PROVIDER_INIT_FUNC_STR "dat_provider_init"
typedef void (*DAT_PROVIDER_INIT_FUNC)(const DAT_PROVIDER_INFO *info, const char *ia_params);

#define DAT_PROVIDER_FINI_FUNC_NAME dat_provider_fini
#define DAT_PROVIDER_FINI_FUNC_STR "dat_provider_fini"
typedef void (*DAT_PROVIDER_FINI_FUNC)(const DAT_PROVIDER_INFO *info);

/* The table must stay valid until it is removed, which fails while an IA is open on it. */
DAT_RETURN dat_registry_add_provider(const DAT_PROVIDER *provider, const DAT_PROVIDER_INFO *info);
DAT_RETURN dat_registry_remove_provider(const DAT_PROVIDER *provider,
					const DAT_PROVIDER_INFO *info);

/*
 * Sets what dat_failure_reason() gives this thread. The strings are copied. OFED DAPL lacks this
 * function, so a provider finds it with dlsym().
 */
void dat_registry_set_failure(const char *cause, const char *reason, const char *remedy);

/* Turns a consumer's IA handle into the provider's object, or the reverse. It takes no lock. */
DAT_RETURN dats_get_ia_handle(DAT_IA_HANDLE handle, DAT_IA_HANDLE *counterpart);

typedef enum dat_ha_relationship {
	DAT_HA_FALSE,
	DAT_HA_TRUE,
	DAT_HA_UNKNOWN,
	DAT_HA_CONFLICTING,
	DAT_HA_EXTENSION_BASE,
} DAT_HA_RELATIONSHIP;

/*
 * Whether two adapters stand in for each other when one fails. Both are opened and asked, and the
 * relationship is unknown if neither provider can tell. OFED DAPL's libdat2 lacks this function.
 */
DAT_RETURN dat_registry_providers_related(DAT_NAME_PTR first, DAT_NAME_PTR second,
					  DAT_HA_RELATIONSHIP *relationship);

#ifdef __cplusplus
}
#endif

#endif
