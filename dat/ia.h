/* SPDX-License-Identifier: BSD-2-Clause */
/* The opening of an adapter, which DAT 2.0 and DAT 1.2 share. */
#ifndef DAT_IA_H
#define DAT_IA_H

#include "dat/registry.h"

/* dat_ia_openv() with another way to find the provider. */
DAT_RETURN dat_open_through(__typeof__(dat_registry_acquire) *acquire, DAT_NAME_PTR name,
			    DAT_COUNT async_evd_length, DAT_EVD_HANDLE *async_evd,
			    DAT_IA_HANDLE *ia, DAT_UINT32 major, DAT_UINT32 minor,
			    DAT_BOOLEAN thread_safe);

#endif
