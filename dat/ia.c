/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes interface adapters. */
#include "dat/ia.h"

#include <stdint.h>
#include <string.h>

#include "common/cancellation.h"
#include "common/status.h"
#include "dat/failure.h"
#include "dat/handle.h"
#include "dat/log.h"

static DAT_RETURN refuse_one_more(void)
{
	struct dat_fault fault;

	dat_fault_set(&fault, dat_error(DAT_INSUFFICIENT_RESOURCES, DAT_RESOURCE_DEVICE),
		      "too-many-adapters", "a process can have at most %d adapters open",
		      DAT_MAX_OPEN_IAS);
	dat_fault_advise(&fault, "close those that it no longer uses");
	return dat_failure_report(&fault);
}

/* On success the new handle takes over the registration. The outputs change only then. */
static DAT_RETURN open_on(struct dat_registration *registration, DAT_NAME_PTR name,
			  DAT_COUNT async_evd_length, DAT_EVD_HANDLE *async_evd, DAT_IA_HANDLE *ia)
{
	DAT_EVD_HANDLE evd = *async_evd;
	DAT_IA_HANDLE object = NULL;
	DAT_IA_HANDLE handle;
	DAT_RETURN status;

	/* Entries may share a name, and our providers tell them apart by this pointer. */
	if (registration->table->device_name && strcmp(registration->table->device_name, name) == 0)
		name = (DAT_NAME_PTR)(uintptr_t)registration->table->device_name;
	status = registration->table->ia_open_func(name, async_evd_length, &evd, &object);
	if (dat_failure_conclude(name, status) != DAT_SUCCESS)
		return status;

	handle = dat_handle_add(object, registration);
	if (!handle) {
		registration->table->ia_close_func(object, DAT_CLOSE_ABRUPT_FLAG);
		return refuse_one_more();
	}
	*async_evd = evd;
	*ia = handle;
	return DAT_SUCCESS;
}

DAT_RETURN dat_open_through(__typeof__(dat_registry_acquire) *acquire, DAT_NAME_PTR name,
			    DAT_COUNT async_evd_length, DAT_EVD_HANDLE *async_evd,
			    DAT_IA_HANDLE *ia, DAT_UINT32 major, DAT_UINT32 minor,
			    DAT_BOOLEAN thread_safe)
{
	DAT_UNCANCELLABLE;
	struct dat_registration *registration;
	DAT_PROVIDER_INFO request;
	DAT_RETURN status;

	dat_failure_forget();
	if (!dat_request_init(&request, name, major, minor, thread_safe))
		return dat_bad_parameter(DAT_INVALID_ARG1);
	if (!async_evd)
		return dat_bad_parameter(DAT_INVALID_ARG3);
	if (!ia)
		return dat_bad_handle(DAT_INVALID_HANDLE_IA);

	status = acquire(&request, &registration);
	if (status == DAT_SUCCESS) {
		status = open_on(registration, name, async_evd_length, async_evd, ia);
		if (status != DAT_SUCCESS)
			dat_registration_put(registration);
	}
	dat_log(DAT_LOG_CALLS, "dat_ia_open(%s): %#x", name, status);
	return status;
}

DAT_RETURN dat_ia_openv(DAT_NAME_PTR name, DAT_COUNT async_evd_length, DAT_EVD_HANDLE *async_evd,
			DAT_IA_HANDLE *ia, DAT_UINT32 major, DAT_UINT32 minor,
			DAT_BOOLEAN thread_safe)
{
	return dat_open_through(dat_registry_acquire, name, async_evd_length, async_evd, ia, major,
				minor, thread_safe);
}

DAT_RETURN dat_ia_close(DAT_IA_HANDLE ia, DAT_CLOSE_FLAGS flags)
{
	DAT_UNCANCELLABLE;
	DAT_RETURN status = dat_handle_close(ia, flags);

	dat_log(DAT_LOG_CALLS, "dat_ia_close(%p): %#x", ia, status);
	return status;
}
