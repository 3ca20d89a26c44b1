/* SPDX-License-Identifier: BSD-2-Clause */
/* What an IA says about its device and its provider. */
#ifndef DAPL_ATTRIBUTES_H
#define DAPL_ATTRIBUTES_H

#include "dapl/device.h"

/* Adds to the transport's findings what follows from them and from the settings. */
void dapl_attributes_complete(struct dapl_device *device);

/* Whether one EVD can take all these streams. */
bool dapl_streams_merge(DAT_EVD_FLAGS flags);

DAT_RETURN dapl_ia_query(DAT_IA_HANDLE handle, DAT_EVD_HANDLE *async_evd, DAT_IA_ATTR_MASK ia_mask,
			 DAT_IA_ATTR *ia_attributes, DAT_PROVIDER_ATTR_MASK provider_mask,
			 DAT_PROVIDER_ATTR *provider_attributes);
DAT_RETURN dapl_ia_ha_related(DAT_IA_HANDLE handle, DAT_NAME_PTR other, DAT_BOOLEAN *related);

#endif
