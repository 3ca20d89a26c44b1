/* SPDX-License-Identifier: BSD-2-Clause */
/* Listing and opening adapters, and the calls that providers make. */
#include <dlfcn.h>

#include <dat2/dat_registry.h>

#include "common/status.h"
#include "dat/compat/compat.h"
#include "dat/v1.h"

/* This library depends on libdat2, so it is loaded, and it has every name that is asked for. */
void *dat1_find_in_libdat2(const char *name)
{
	static void *libdat2;

	if (!libdat2)
		libdat2 = dlopen("libdat2.so.2", RTLD_NOW | RTLD_NOLOAD);
	return dlsym(libdat2, name);
}

DAT1_CALL(dat_registry_list_providers, DAT_COUNT capacity, DAT_COUNT *count,
	  DAT_PROVIDER_INFO *list[])
{
	return dat1_status(dat_v1_list_providers(capacity, count, list));
}

DAT1_CALL(dat_ia_openv, DAT_NAME_PTR name, DAT_COUNT async_evd_length, DAT_EVD_HANDLE *async_evd,
	  DAT_IA_HANDLE *ia, DAT_UINT32 major, DAT_UINT32 minor, DAT_BOOLEAN thread_safe)
{
	return dat1_status(
		dat_v1_ia_open(name, async_evd_length, async_evd, ia, major, minor, thread_safe));
}

/*
 * OFED DAPL's 2.0 providers import the next three without a version, so they arrive here if this
 * library was loaded first. They are passed on. A provider for DAT 1.2 would misread every call.
 */
static bool is_too_old(const DAT_PROVIDER_INFO *info)
{
	return info && info->dapl_version_major < DAT_VERSION_MAJOR;
}

DAT1_CALL(dat_registry_add_provider, const DAT_PROVIDER *provider, const DAT_PROVIDER_INFO *info)
{
	if (is_too_old(info))
		return dat_error(DAT_MODEL_NOT_SUPPORTED, DAT_NO_SUBTYPE);
	return dat1_status(v2_dat_registry_add_provider(provider, info));
}

DAT1_CALL(dat_registry_remove_provider, const DAT_PROVIDER *provider, const DAT_PROVIDER_INFO *info)
{
	if (is_too_old(info))
		return dat_error(DAT_MODEL_NOT_SUPPORTED, DAT_NO_SUBTYPE);
	return dat1_status(v2_dat_registry_remove_provider(provider, info));
}

DAT1_CALL(dats_get_ia_handle, unsigned long handle, DAT_IA_HANDLE *object)
{
	return dat1_status(v2_dats_get_ia_handle(DAT_UL_TO_IA_HANDLE(handle), object));
}
