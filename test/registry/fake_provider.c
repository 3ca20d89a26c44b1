/* SPDX-License-Identifier: BSD-2-Clause */
/* See fake_provider.h. Like OFED DAPL's providers, it does not link to libdat2. */
#include "test/registry/fake_provider.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include <dat2/dat_ib_extensions.h>

struct adapter {
	DAT_PROVIDER table;
	DAT_PROVIDER_INFO info;
	char params[DAT_NAME_MAX_LENGTH];
	LIST_ENTRY(adapter) link;
};

struct ia {
	DAT_PROVIDER *table;
	DAT_CONTEXT context;
};

/* Held while calling the registry and across a fork, as a real provider's is. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, adapter) adapters;

static void lock(void)
{
	pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
	pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(lock, unlock, unlock);
}

static struct adapter *find(const char *name)
{
	struct adapter *adapter;

	LIST_FOREACH(adapter, &adapters, link) {
		if (strcmp(adapter->info.ia_name, name) == 0)
			return adapter;
	}
	abort();
}

static DAT_RETURN ia_open(DAT_NAME_PTR name, DAT_COUNT length, DAT_EVD_HANDLE *evd,
			  DAT_IA_HANDLE *handle)
{
	struct adapter *adapter;
	struct ia *ia;

	(void)length;
	lock();
	adapter = find(name);
	unlock();
	if (strcmp(adapter->params, "broken 0") == 0)
		return FAKE_OPEN_FAILURE;
	ia = calloc(1, sizeof(*ia));
	ia->table = &adapter->table;
	*handle = *evd = ia;
	return DAT_SUCCESS;
}

static DAT_RETURN ia_close(DAT_IA_HANDLE handle, DAT_CLOSE_FLAGS flags)
{
	struct ia *ia = handle;

	if (flags == DAT_CLOSE_GRACEFUL_FLAG && ia->context.as_64)
		return DAT_INVALID_STATE;
	free(ia);
	return DAT_SUCCESS;
}

/* In place of the EVD, it returns the consumer's handle as the registry tells it. */
static DAT_RETURN ia_query(DAT_IA_HANDLE handle, DAT_EVD_HANDLE *evd, DAT_IA_ATTR_MASK mask,
			   DAT_IA_ATTR *attr, DAT_PROVIDER_ATTR_MASK provider_mask,
			   DAT_PROVIDER_ATTR *provider_attr)
{
	const struct adapter *adapter = DAT_HANDLE_TO_PROVIDER(handle)->extension;
	DAT_RETURN status;
	Dl_info self;

	if (mask && dladdr(&adapters, &self)) {
		snprintf(attr->adapter_name, DAT_NAME_MAX_LENGTH, "%s", adapter->params);
		snprintf(attr->vendor_name, DAT_NAME_MAX_LENGTH, "%s", self.dli_fname);
	}
	if (provider_mask)
		provider_attr->is_thread_safe = DAT_FALSE; /* whatever the entry says */
	lock();
	status = evd ? dats_get_ia_handle(handle, evd) : DAT_SUCCESS;
	unlock();
	return status;
}

static DAT_RETURN ia_ha_related(DAT_IA_HANDLE handle, DAT_NAME_PTR other, DAT_BOOLEAN *related)
{
	const struct adapter *adapter = DAT_HANDLE_TO_PROVIDER(handle)->extension;

	if (strcmp(adapter->params, "plain 0") == 0)
		return DAT_MODEL_NOT_SUPPORTED;
	*related = strncmp(adapter->params, other, strlen(other)) == 0;
	return DAT_SUCCESS;
}

static DAT_RETURN set_consumer_context(DAT_HANDLE handle, DAT_CONTEXT context)
{
	((struct ia *)handle)->context = context;
	return DAT_SUCCESS;
}

static DAT_RETURN extension_op(DAT_HANDLE handle, DAT_EXTENDED_OP op, va_list args)
{
	DAT_IA_ATTR_MASK mask;
	DAT_EVD_HANDLE evd;
	DAT_HANDLE *result;
	DAT_RETURN status;

	if (op == DAT_IB_CLOSE_QUERY_OP)
		return ia_close(handle, DAT_CLOSE_GRACEFUL_FLAG);
	result = va_arg(args, DAT_HANDLE *);
	if (op == FAKE_ECHO_OP) {
		*result = handle;
		return DAT_SUCCESS;
	}
	status = ia_open(handle, 0, &evd, result);
	if (status != DAT_SUCCESS)
		return status;
	mask = va_arg(args, DAT_IA_ATTR_MASK);
	return ia_query(*result, NULL, mask, va_arg(args, DAT_IA_ATTR *), 0, NULL);
}

void dat_provider_init(const DAT_PROVIDER_INFO *info, const char *params)
{
	struct adapter *adapter;

	if (strcmp(params, "absent 0") == 0)
		return;
	lock();
	adapter = calloc(1, sizeof(*adapter));
	adapter->info = *info;
	snprintf(adapter->params, sizeof(adapter->params), "%s", params);
	adapter->table = (DAT_PROVIDER){
		.device_name = adapter->info.ia_name,
		.extension = adapter,
		.ia_open_func = ia_open,
		.ia_query_func = ia_query,
		.ia_close_func = ia_close,
		.ia_ha_related_func = ia_ha_related,
		.set_consumer_context_func = set_consumer_context,
		.handle_extendedop_func = extension_op,
	};
	LIST_INSERT_HEAD(&adapters, adapter, link);
	if (dat_registry_add_provider(&adapter->table, info) != DAT_SUCCESS)
		abort();
	unlock();
}

void dat_provider_fini(const DAT_PROVIDER_INFO *info)
{
	struct adapter *adapter;

	lock();
	adapter = find(info->ia_name);
	if (dat_registry_remove_provider(&adapter->table, info) != DAT_SUCCESS)
		abort();
	LIST_REMOVE(adapter, link);
	free(adapter);
	unlock();
}

int fake_running(void)
{
	struct adapter *adapter;
	int count = 0;

	lock();
	LIST_FOREACH(adapter, &adapters, link)
		count++;
	unlock();
	return count;
}
