/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists and resolves IA names for DAT 1.2 consumers. */
#include "dat/v1.h"

#include <string.h>

#include "common/status.h"
#include "dat/cache.h"
#include "dat/conf/match.h"
#include "dat/conf/v1.h"
#include "dat/failure.h"
#include "dat/ia.h"
#include "dat/registry.h"
#include "dat/v1_listing.h"

static void collect_served(struct dat_conf *served)
{
	const struct dat_conf *conf = dat_registry_conf();

	for (size_t i = 0; i < conf->count; i++) {
		struct dat_conf_entry entry = *conf->entries[i];

		entry.library = dat_conf_v1_library(&entry);
		if (dat_conf_is_v1(&entry) && dat_conf_usable(&entry) && entry.library &&
		    entry.key.dapl_version_minor >= DAT_V1_MINOR)
			dat_conf_append(served, &entry);
	}
}

static const struct dat_conf *get_served(void)
{
	static struct dat_cache served = { .fill = collect_served };

	return dat_cache_get(&served);
}

static void choose_listing(struct dat_conf *listing)
{
	dat_v1_choose_listing(listing, get_served(), dat_registry_listing());
}

DAT_RETURN dat_v1_list_providers(DAT_COUNT capacity, DAT_COUNT *count, DAT_PROVIDER_INFO *list[])
{
	static struct dat_cache listing = { .fill = choose_listing };

	dat_forget_shortage();
	return dat_registry_list(dat_cache_get(&listing), capacity, count, list);
}

/* The name's entry for another vendor's DAT 1 provider, if it has no later one to fall back on. */
static const struct dat_conf_entry *find_unserved(const char *name)
{
	const struct dat_conf *conf = dat_registry_conf();
	const struct dat_conf_entry *found = NULL;

	for (size_t i = 0; i < conf->count; i++) {
		const struct dat_conf_entry *entry = conf->entries[i];

		if (!dat_conf_usable(entry) || strcmp(entry->key.ia_name, name) != 0)
			continue;
		if (!dat_conf_is_v1(entry))
			return NULL;
		found = entry;
	}
	return found;
}

static void explain_other_version(const DAT_PROVIDER_INFO *request, DAT_RETURN_SUBTYPE miss,
				  struct dat_fault *fault)
{
	dat_fault_set(fault, dat_error(DAT_PROVIDER_NOT_FOUND, miss), "api-version",
		      "the program asks for DAT %u.%u, but calls libdat.so.1, which is DAT 1.2",
		      request->dapl_version_major, request->dapl_version_minor);
	if (request->dapl_version_major == DAT_VERSION_MAJOR)
		dat_fault_advise(fault, "link it with -ldat2, or have it load libdat2.so.2");
	else
		dat_fault_advise(fault, "rebuild it with this library's <dat/udat.h>");
}

static DAT_RETURN acquire(const DAT_PROVIDER_INFO *request, struct dat_registration **registration)
{
	const struct dat_conf_entry *unserved = find_unserved(request->ia_name);
	struct dat_match match = dat_match_start(request);
	DAT_PROVIDER_INFO key = *request;
	struct dat_fault fault;

	/* No other version's structures would be understood, whatever dat.conf has. */
	key.dapl_version_major = DAT_V1_MAJOR;
	key.dapl_version_minor = DAT_V1_MINOR;
	dat_match_offer(&match, &key);
	if (match.miss != DAT_NO_SUBTYPE) {
		explain_other_version(request, match.miss, &fault);
		return dat_failure_report(&fault);
	}
	if (dat_conf_find(get_served(), request->ia_name))
		return dat_registry_acquire_from(get_served(), request, registration);
	if (unserved) {
		dat_explain_v1_library(unserved, &fault);
		return dat_failure_report(&fault);
	}
	key.dapl_version_major = DAT_VERSION_MAJOR;
	key.dapl_version_minor = DAT_VERSION_MINOR;
	return dat_registry_acquire(&key, registration);
}

DAT_RETURN dat_v1_ia_open(DAT_NAME_PTR name, DAT_COUNT async_evd_length, DAT_EVD_HANDLE *async_evd,
			  DAT_IA_HANDLE *ia, DAT_UINT32 major, DAT_UINT32 minor,
			  DAT_BOOLEAN thread_safe)
{
	return dat_open_through(acquire, name, async_evd_length, async_evd, ia, major, minor,
				thread_safe);
}
