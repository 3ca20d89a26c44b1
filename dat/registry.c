/* SPDX-License-Identifier: BSD-2-Clause */
/* Holds the host's dat.conf, lists it, and resolves IA names against it. */
#include "dat/registry.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "common/cancellation.h"
#include "common/status.h"
#include "dat/cache.h"
#include "dat/conf/convention.h"
#include "dat/conf/discovery.h"
#include "dat/conf/fault.h"
#include "dat/conf/search.h"
#include "dat/failure.h"
#include "dat/loader_fault.h"
#include "dat/log.h"

/* Some other kind of file would otherwise flood the terminal. */
#define MAX_ERRORS_SHOWN 20

static char host_conf_path[PATH_MAX]; /* empty if the host's adapters stand in for the file */

static void log_diagnostic(const struct dat_conf_diagnostic *diagnostic, void *context)
{
	enum dat_log_type type = DAT_LOG_CONF;
	unsigned int *errors = context;

	if (diagnostic->severity == DAT_CONF_ERROR && ++*errors <= MAX_ERRORS_SHOWN)
		type = DAT_LOG_ERROR;
	if (diagnostic->line)
		dat_log(type, "%s:%u: %s", diagnostic->path, diagnostic->line, diagnostic->cause);
	else
		dat_log(type, "%s: %s", diagnostic->path, diagnostic->cause);
}

static void read_host_conf(struct dat_conf *conf)
{
	unsigned int errors = 0;

	snprintf(host_conf_path, sizeof(host_conf_path), "%s",
		 dat_conf_search(conf, log_diagnostic, &errors) ?: "");
	if (errors > MAX_ERRORS_SHOWN)
		dat_log(DAT_LOG_ERROR, "%u more errors; DAT_DBG_TYPE=5 shows them all",
			errors - MAX_ERRORS_SHOWN);
	if (conf->count > 0)
		dat_log(DAT_LOG_CONF, "%s: %zu entries", host_conf_path, conf->count);
}

const struct dat_conf *dat_registry_conf(void)
{
	static struct dat_cache host_conf = { .fill = read_host_conf };

	return dat_cache_get(&host_conf);
}

/* An open needs none of it, because these names are conventional. */
static void discover(struct dat_conf *conf)
{
	dat_discover(conf);
	dat_log(DAT_LOG_CONF, "no dat.conf has entries; found %zu adapters", conf->count);
}

const struct dat_conf *dat_registry_listing(void)
{
	static struct dat_cache discovered = { .fill = discover };
	const struct dat_conf *conf = dat_registry_conf();

	return dat_shortage() || *host_conf_path ? conf : dat_cache_get(&discovered);
}

DAT_RETURN dat_registry_list(const struct dat_conf *conf, DAT_COUNT capacity, DAT_COUNT *count,
			     DAT_PROVIDER_INFO *list[])
{
	DAT_UNCANCELLABLE;
	DAT_RETURN status = DAT_SUCCESS;
	DAT_COUNT listed = 0;

	if (!count)
		return dat_bad_parameter(DAT_INVALID_ARG2);
	if (dat_shortage())
		status = dat_failure_of_shortage();
	else if (capacity <= 0)
		status = dat_bad_parameter(DAT_INVALID_ARG1);
	else if (!list)
		status = dat_bad_parameter(DAT_INVALID_ARG3);

	/* After a fault, go on counting: the total tells the caller how much room to make. */
	for (size_t i = 0; i < conf->count; i++) {
		if (conf->entries[i]->role != DAT_CONF_LISTED)
			continue;
		if (status == DAT_SUCCESS) {
			if (listed == capacity)
				break;
			if (list[listed])
				*list[listed] = conf->entries[i]->key;
			else
				status = dat_bad_parameter(DAT_INVALID_ARG3);
		}
		listed++;
	}
	*count = listed;
	return status;
}

DAT_RETURN dat_registry_list_providers(DAT_COUNT capacity, DAT_COUNT *count,
				       DAT_PROVIDER_INFO *list[])
{
	dat_forget_shortage();
	return dat_registry_list(dat_registry_listing(), capacity, count, list);
}

bool dat_request_init(DAT_PROVIDER_INFO *request, const char *name, DAT_UINT32 major,
		      DAT_UINT32 minor, DAT_BOOLEAN thread_safe)
{
	*request = (DAT_PROVIDER_INFO){ "", major, minor, thread_safe };
	return name && memccpy(request->ia_name, name, '\0', sizeof(request->ia_name));
}

static DAT_RETURN refuse_request(const struct dat_conf *conf, const struct dat_match *match)
{
	const char *name = match->request->ia_name;
	const struct dat_conf_entry *entry = dat_conf_find(conf, name);
	struct dat_fault fault;

	if (match->miss != DAT_NAME_NOT_REGISTERED)
		dat_explain_mismatch(&match->best, match->request, match->miss, &fault);
	else if (entry)
		dat_explain_unusable(entry, &fault);
	else
		dat_explain_unknown_name(dat_registry_listing(),
					 *host_conf_path ? host_conf_path : NULL, name, &fault);
	return dat_failure_report(&fault);
}

/* Starts the first of the key's entries whose library loads. */
static DAT_RETURN start_provider(const struct dat_conf *conf, const DAT_PROVIDER_INFO *key,
				 struct dat_registration **registration)
{
	struct dat_fault first = { .status = DAT_SUCCESS }, later;
	struct dat_library library;

	for (size_t i = 0; i < conf->count; i++) {
		const struct dat_conf_entry *entry = conf->entries[i];
		struct dat_fault *fault = first.status ? &later : &first;

		if (dat_shortage() || !dat_conf_usable(entry) ||
		    !dat_conf_same_key(&entry->key, key) ||
		    !dat_library_load(entry, &library, fault))
			continue;
		*registration = dat_registration_start(key, &library, entry->ia_params);
		if (*registration)
			return DAT_SUCCESS;
		/* This is how a provider says that the device is absent. */
		if (library.init) {
			first.status = DAT_SUCCESS;
			break;
		}
		dat_explain_not_provider(entry, fault);
	}
	if (first.status || dat_shortage())
		return dat_failure_report(&first);
	dat_registry_set_failure("no-such-device", "the provider declined the entry",
				 "check the device in field 7 of dat.conf");
	return dat_error(DAT_PROVIDER_NOT_FOUND, DAT_NAME_NOT_REGISTERED);
}

DAT_RETURN dat_registry_acquire(const DAT_PROVIDER_INFO *request,
				struct dat_registration **registration)
{
	DAT_UNCANCELLABLE;
	const struct dat_conf *conf = dat_registry_conf();
	struct dat_convention convention;
	struct dat_conf_entry *implied_entry = &convention.entry;
	const struct dat_conf implied_conf = { &implied_entry, 1 };

	if (!dat_conf_find(conf, request->ia_name) &&
	    dat_convention_resolve(request->ia_name, &convention))
		conf = &implied_conf;
	return dat_registry_acquire_from(conf, request, registration);
}

DAT_RETURN dat_registry_acquire_from(const struct dat_conf *conf, const DAT_PROVIDER_INFO *request,
				     struct dat_registration **registration)
{
	struct dat_match match = dat_match_start(request);

	/* A line that could not be read might have given the name another meaning. */
	if (dat_shortage())
		return dat_failure_of_shortage();
	for (size_t i = 0; i < conf->count; i++) {
		if (dat_conf_usable(conf->entries[i]))
			dat_match_offer(&match, &conf->entries[i]->key);
	}
	dat_registration_offer_all(&match);
	if (match.miss != DAT_NO_SUBTYPE)
		return refuse_request(conf, &match);

	*registration = dat_registration_get(&match.best);
	return *registration ? DAT_SUCCESS : start_provider(conf, &match.best, registration);
}
