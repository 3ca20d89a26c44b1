/* SPDX-License-Identifier: BSD-2-Clause */
/* From an IA name to a running provider. */
#ifndef DAT_REGISTRY_H
#define DAT_REGISTRY_H

#include "dat/registration.h"

/* Fills in a request. Returns false if the name is null or too long. */
bool dat_request_init(DAT_PROVIDER_INFO *request, const char *name, DAT_UINT32 major,
		      DAT_UINT32 minor, DAT_BOOLEAN thread_safe);

/* Finds the provider that suits, starting it if need be. Undo with dat_registration_put(). */
DAT_RETURN dat_registry_acquire(const DAT_PROVIDER_INFO *request,
				struct dat_registration **registration);

#endif
