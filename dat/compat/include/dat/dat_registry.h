/* SPDX-License-Identifier: BSD-2-Clause */
/* The calls for providers. Only DAT 2.0 providers can register: see <dat2/dat_registry.h>. */
#ifndef _DAT_REGISTRY_H_
#define _DAT_REGISTRY_H_

#include <dat/udat.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dat_provider DAT_PROVIDER;

/* Both give DAT_MODEL_NOT_SUPPORTED if info's version is below 2.0. */
DAT_RETURN dat_registry_add_provider(const DAT_PROVIDER *provider, const DAT_PROVIDER_INFO *info);
DAT_RETURN dat_registry_remove_provider(const DAT_PROVIDER *provider,
					const DAT_PROVIDER_INFO *info);

/* Turns a consumer's IA handle into the provider's object. */
DAT_RETURN dats_get_ia_handle(unsigned long handle, DAT_IA_HANDLE *object);

#ifdef __cplusplus
}
#endif

#endif
