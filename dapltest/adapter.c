/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses, opens and describes the interface adapter. */
#include "dapltest/adapter.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dapltest/names.h"
#include "dapltest/report.h"

#define SOFTWARE_ADAPTER "ofa-v2-soft"
#define ASYNC_EVENTS 256

const char *find_attribute(const DAT_NAMED_ATTR *attributes, DAT_COUNT count, const char *name)
{
	for (DAT_COUNT i = 0; attributes && i < count; i++)
		if (attributes[i].name && !strcmp(attributes[i].name, name))
			return attributes[i].value;
	return NULL;
}

DAT_RETURN adapter_try(struct adapter *adapter, const char *name)
{
	DAT_PROVIDER_ATTR attributes = { 0 };
	const char *provider;
	DAT_RETURN status;

	*adapter = (struct adapter){ 0 };
	snprintf(adapter->name, sizeof(adapter->name), "%s", name);
	status = dat_ia_open(adapter->name, ASYNC_EVENTS, &adapter->async_evd, &adapter->ia);
	if (status != DAT_SUCCESS) {
		adapter->ia = DAT_HANDLE_NULL;
		debug("cannot open %s: %s", name, return_name(status).text);
		return status;
	}

	status = dat_ia_query(adapter->ia, NULL, DAT_IA_FIELD_ALL, &adapter->limits,
			      DAT_PROVIDER_FIELD_ALL, &attributes);
	if (status != DAT_SUCCESS) {
		dat_ia_close(adapter->ia, DAT_CLOSE_ABRUPT_FLAG);
		adapter->ia = DAT_HANDLE_NULL;
		return status;
	}
	provider = find_attribute(attributes.provider_specific_attr,
				  attributes.num_provider_specific_attr, "DAT_IB_PROVIDER_NAME");
	snprintf(adapter->provider, sizeof(adapter->provider), "%s",
		 provider ? provider : "unknown");
	return DAT_SUCCESS;
}

static bool open_first_listed(struct adapter *adapter)
{
	DAT_PROVIDER_INFO *entries;
	DAT_PROVIDER_INFO **list;
	DAT_COUNT count = 0;
	bool opened = false;

	/* Asking for none fails, but gives the number there are. */
	dat_registry_list_providers(0, &count, NULL);
	if (count <= 0)
		return false;

	entries = calloc((size_t)count, sizeof(*entries));
	list = calloc((size_t)count, sizeof(DAT_PROVIDER_INFO *));
	if (entries && list) {
		for (DAT_COUNT i = 0; i < count; i++)
			list[i] = &entries[i];
		if (dat_registry_list_providers(count, &count, list) == DAT_SUCCESS)
			for (DAT_COUNT i = 0; i < count && !opened; i++)
				opened = adapter_try(adapter, entries[i].ia_name) == DAT_SUCCESS;
	}
	free(list);
	free(entries);
	return opened;
}

/* Looked up at run time, so that this program also runs on OFED DAPL's libdat2, which lacks it. */
static const char *explain_failed_open(void)
{
	const char *(*failure_reason)(const char **cause, const char **remedy) =
		dlsym(RTLD_DEFAULT, "dat_failure_reason");

	return failure_reason ? failure_reason(NULL, NULL) : "";
}

bool adapter_choose(struct adapter *adapter, const char *name, char reason[REASON_SIZE])
{
	DAT_RETURN status;
	const char *why;

	if (!*name && open_first_listed(adapter))
		return true;
	status = adapter_try(adapter, *name ? name : SOFTWARE_ADAPTER);
	if (status == DAT_SUCCESS)
		return true;
	why = explain_failed_open();
	return refuse(reason, "Could not open %s%s (%s)%s%s",
		      *name ? "" : "any adapter of dat.conf, nor ", adapter->name,
		      return_name(status).text, *why ? ": " : "", why);
}

void adapter_announce(const struct adapter *adapter)
{
	struct name address = address_name(adapter->limits.ia_address_ptr);

	say("Adapter: %s (provider %s, address %s)", adapter->name, adapter->provider,
	    address.text);
	report_set("adapter", json_text(adapter->name));
	report_set("provider", json_text(adapter->provider));
	report_set("address", json_text(address.text));
}

bool adapter_open(struct adapter *adapter, const char *name)
{
	char reason[REASON_SIZE];

	if (!adapter_choose(adapter, name, reason))
		return test_error("%s", reason);
	adapter_announce(adapter);
	return true;
}

void adapter_report_events(const struct adapter *adapter)
{
	DAT_EVENT event;

	while (dat_evd_dequeue(adapter->async_evd, &event) == DAT_SUCCESS)
		complain("%s reports %s", adapter->name, event_name(event.event_number).text);
}

DAT_RETURN adapter_close(struct adapter *adapter)
{
	adapter_report_events(adapter);
	return dat_ia_close(adapter->ia, DAT_CLOSE_ABRUPT_FLAG);
}
