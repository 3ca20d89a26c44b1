/* SPDX-License-Identifier: BSD-2-Clause */
/* From an IA name to a running provider. */
#ifndef DAT_REGISTRY_H
#define DAT_REGISTRY_H

#include "dat/registration.h"

/* The host's dat.conf, and what is listed: the same, or else the adapters that were found. */
const struct dat_conf *dat_registry_conf(void);
const struct dat_conf *dat_registry_listing(void);

/* dat_registry_list_providers() for any entries. */
DAT_RETURN dat_registry_list(const struct dat_conf *conf, DAT_COUNT capacity, DAT_COUNT *count,
			     DAT_PROVIDER_INFO *list[]);

/* Fills in a request. Returns false if the name is null or too long. */
bool dat_request_init(DAT_PROVIDER_INFO *request, const char *name, DAT_UINT32 major,
		      DAT_UINT32 minor, DAT_BOOLEAN thread_safe);

/* Finds the provider that suits, starting it if need be. Undo with dat_registration_put(). */
DAT_RETURN dat_registry_acquire(const DAT_PROVIDER_INFO *request,
				struct dat_registration **registration);
DAT_RETURN dat_registry_acquire_from(const struct dat_conf *conf, const DAT_PROVIDER_INFO *request,
				     struct dat_registration **registration);

#endif
