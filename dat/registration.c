/* SPDX-License-Identifier: BSD-2-Clause */
/* The list of registered providers, and the calls of their init and fini. */
#include "dat/registration.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/fault.h"
#include "common/status.h"
#include "dat/conf/conf.h"
#include "dat/lock.h"
#include "dat/log.h"

static LIST_HEAD(, dat_registration) registrations;

/* Under the table lock. */
static struct dat_registration *find(const DAT_PROVIDER_INFO *key)
{
	struct dat_registration *registration;

	LIST_FOREACH(registration, &registrations, link) {
		if (dat_conf_same_key(&registration->key, key))
			break;
	}
	return registration;
}

static DAT_RETURN check_arguments(const DAT_PROVIDER *provider, const DAT_PROVIDER_INFO *info)
{
	if (!provider)
		return dat_bad_parameter(DAT_INVALID_ARG1);
	if (!info || !memchr(info->ia_name, '\0', sizeof(info->ia_name)))
		return dat_bad_parameter(DAT_INVALID_ARG2);
	return DAT_SUCCESS;
}

DAT_RETURN dat_registry_add_provider(const DAT_PROVIDER *provider, const DAT_PROVIDER_INFO *info)
{
	DAT_RETURN status = check_arguments(provider, info);
	struct dat_registration *registration;
	bool repeated;

	if (status != DAT_SUCCESS)
		return status;
	registration = malloc(sizeof(*registration));
	if (!registration)
		return dat_no_memory();
	*registration = (struct dat_registration){ .key = *info, .table = provider };

	dat_lock_tables();
	repeated = find(info);
	if (!repeated)
		LIST_INSERT_HEAD(&registrations, registration, link);
	dat_unlock_tables();

	if (repeated) {
		free(registration);
		return dat_error(DAT_PROVIDER_ALREADY_REGISTERED, DAT_NO_SUBTYPE);
	}
	dat_log(DAT_LOG_PROVIDERS, "%s: provider added", info->ia_name);
	return DAT_SUCCESS;
}

DAT_RETURN dat_registry_remove_provider(const DAT_PROVIDER *provider, const DAT_PROVIDER_INFO *info)
{
	DAT_RETURN status = check_arguments(provider, info);
	struct dat_registration *registration;

	if (status != DAT_SUCCESS)
		return status;

	dat_lock_tables();
	registration = find(info);
	if (!registration)
		status = dat_error(DAT_PROVIDER_NOT_FOUND, DAT_NAME_NOT_REGISTERED);
	else if (registration->users > 0)
		status = dat_error(DAT_PROVIDER_IN_USE, DAT_NO_SUBTYPE);
	else
		LIST_REMOVE(registration, link);
	dat_unlock_tables();

	if (status == DAT_SUCCESS) {
		dat_log(DAT_LOG_PROVIDERS, "%s: provider removed", info->ia_name);
		free(registration);
	}
	return status;
}

void dat_registration_offer_all(struct dat_match *match)
{
	struct dat_registration *registration;

	dat_lock_tables();
	LIST_FOREACH(registration, &registrations, link)
		dat_match_offer(match, &registration->key);
	dat_unlock_tables();
}

/* Under the lifecycle lock, so that no registration is taken while its fini runs. */
static struct dat_registration *claim(const DAT_PROVIDER_INFO *key, DAT_PROVIDER_FINI_FUNC fini)
{
	struct dat_registration *registration;

	dat_lock_tables();
	registration = find(key);
	if (registration) {
		registration->users++;
		if (fini)
			registration->fini = fini;
	}
	dat_unlock_tables();
	return registration;
}

struct dat_registration *dat_registration_start(const DAT_PROVIDER_INFO *key,
						const struct dat_library *library,
						const char *ia_params)
{
	struct dat_registration *registration;
	int error;

	dat_lock_lifecycle();
	registration = claim(key, NULL);
	if (!registration && library->init) {
		/* It returns nothing, so only errno tells a shortage from an absent device. */
		errno = 0;
		library->init(key, ia_params);
		error = errno;
		registration = claim(key, library->fini);
		if (!registration)
			dat_note_error(error);
	}
	dat_unlock_lifecycle();
	return registration;
}

struct dat_registration *dat_registration_get(const DAT_PROVIDER_INFO *key)
{
	static const struct dat_library no_library;

	return dat_registration_start(key, &no_library, NULL);
}

void dat_registration_put(struct dat_registration *registration)
{
	/* A copy, because fini frees the registration. */
	DAT_PROVIDER_INFO key = registration->key;
	DAT_PROVIDER_FINI_FUNC fini = NULL;

	dat_lock_lifecycle();
	dat_lock_tables();
	if (--registration->users == 0) {
		fini = registration->fini;
		registration->fini = NULL;
	}
	dat_unlock_tables();
	if (fini)
		fini(&key);
	dat_unlock_lifecycle();
}
