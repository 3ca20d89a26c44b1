/* SPDX-License-Identifier: BSD-2-Clause */
/* Registers adapters with libdat2, and shares each one's device among its IAs. */
#include "dapl/adapter.h"

#include "common/cancellation.h"
#include "dapl/object.h"
#include "dapl/table.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, dapl_adapter) adapters;

/* The child has neither the reactors nor the right to touch its parent's connections. */
static void forget_devices_after_fork(void)
{
	struct dapl_adapter *adapter;

	pthread_mutex_init(&mutex, NULL);
	dapl_objects_disown();
	LIST_FOREACH(adapter, &adapters, link) {
		adapter->device = NULL;
		adapter->users = 0;
	}
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
	pthread_atfork(NULL, NULL, forget_devices_after_fork);
}

static void free_adapter(struct dapl_adapter *adapter)
{
	free(adapter->parameters);
	free(adapter);
}

void dat_provider_init(const DAT_PROVIDER_INFO *info, const char *parameters)
{
	struct dapl_adapter *const adapter = calloc(1, sizeof(*adapter));

	if (!adapter)
		return;
	adapter->info = *info;
	adapter->table = dapl_table;
	adapter->table.device_name = adapter->info.ia_name;
	adapter->parameters = strdup(parameters ?: "");
	if (!adapter->parameters || dat_registry_add_provider(&adapter->table, &adapter->info)) {
		free_adapter(adapter);
		return;
	}
	pthread_mutex_lock(&mutex);
	LIST_INSERT_HEAD(&adapters, adapter, link);
	pthread_mutex_unlock(&mutex);
}

static bool same_entry(const DAT_PROVIDER_INFO *one, const DAT_PROVIDER_INFO *other)
{
	return strcmp(one->ia_name, other->ia_name) == 0 &&
	       one->dapl_version_major == other->dapl_version_major &&
	       one->dapl_version_minor == other->dapl_version_minor &&
	       one->is_thread_safe == other->is_thread_safe;
}

/* DAPL 2.1.10's libdat2 also calls this at exit, when threads may still be using an IA. */
void dat_provider_fini(const DAT_PROVIDER_INFO *info)
{
	struct dapl_adapter *adapter;

	pthread_mutex_lock(&mutex);
	LIST_FOREACH(adapter, &adapters, link)
		if (!adapter->users && same_entry(&adapter->info, info))
			break;
	if (adapter)
		LIST_REMOVE(adapter, link);
	pthread_mutex_unlock(&mutex);

	if (adapter && dat_registry_remove_provider(&adapter->table, &adapter->info) == DAT_SUCCESS)
		free_adapter(adapter);
}

/* Entries may share a name. Our libdat2 tells them apart by passing the table's own string. */
static struct dapl_adapter *find(const char *name)
{
	struct dapl_adapter *adapter, *namesake = NULL;

	LIST_FOREACH(adapter, &adapters, link) {
		if (adapter->table.device_name == name)
			return adapter;
		if (!namesake && strcmp(adapter->info.ia_name, name) == 0)
			namesake = adapter;
	}
	return namesake;
}

DAT_RETURN dapl_adapter_get(const char *name, struct dapl_adapter **found)
{
	DAT_RETURN status = DAPL_ERROR(DAT_PROVIDER_NOT_FOUND, DAT_NAME_NOT_REGISTERED);

	const struct dat_cancellation cancellation = dat_cancellation_suspend();

	pthread_mutex_lock(&mutex);
	struct dapl_adapter *const adapter = find(name);

	if (adapter)
		status = adapter->users ? DAT_SUCCESS
					: dapl_device_open(adapter->parameters, &adapter->device);
	if (status == DAT_SUCCESS) {
		adapter->users++;
		*found = adapter;
	}
	pthread_mutex_unlock(&mutex);
	dat_cancellation_resume(cancellation);
	return status;
}

void dapl_adapter_put(struct dapl_adapter *adapter)
{
	pthread_mutex_lock(&mutex);
	struct dapl_device *const unused = --adapter->users ? NULL : adapter->device;

	pthread_mutex_unlock(&mutex);
	if (!unused)
		return;

	const struct dat_cancellation cancellation = dat_cancellation_suspend();

	dapl_device_close(unused);
	dat_cancellation_resume(cancellation);
}
