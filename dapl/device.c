/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes a device. */
#include "dapl/device.h"

#include <unistd.h>

#include "dapl/attributes.h"
#include "dapl/log.h"
#include "dapl/sleep.h"

#define BLANKS " \t"

static DAT_RETURN refuse_parameters(const char *parameters, const char *fault)
{
	return dapl_fail_because(DAPL_ERROR(DAT_INVALID_PARAMETER, DAT_NO_SUBTYPE),
				 "bad-parameters",
				 "put a device and a port in field 7, as in \"ib0 0\"",
				 "dat.conf gives \"%.80s\"%s", parameters, fault);
}

static DAT_RETURN parse_parameters(const char *parameters, char name[DAT_NAME_MAX_LENGTH],
				   unsigned long *port)
{
	const char *const start = parameters + strspn(parameters, BLANKS);
	const size_t length = strcspn(start, BLANKS);
	const char *const after = start + length;
	char *rest;

	*port = strtoul(after, &rest, 0);
	if (!length || length >= DAT_NAME_MAX_LENGTH)
		return refuse_parameters(parameters, " where a device and a port are expected");
	if (rest == after && after[strspn(after, BLANKS)])
		return refuse_parameters(parameters, ", whose port is not a number");
	/* Files that OFED DAPL accepts must still open. */
	if (rest[strspn(rest, BLANKS)])
		dapl_log(DAPL_LOG_WARNING,
			 "dat.conf: \"%s\" is read as port %lu, and \"%s\" is ignored", parameters,
			 *port, rest);
	memcpy(name, start, length);
	name[length] = '\0';
	return DAT_SUCCESS;
}

static DAT_RETURN open_manager(struct dapl_device *device, const char *name, unsigned long port)
{
	DAPL_DEVICE_GUARD(device);
	const DAT_RETURN status = dapl_cm_open(device, name, port);

	if (status)
		return status;
	dapl_attributes_complete(device);
	dapl_log(DAPL_LOG_DEVICE, "opened %s port %u, address %s",
		 device->capabilities.limits.adapter_name, device->capabilities.port,
		 dapl_address_text(&device->address).text);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_device_open(const char *parameters, struct dapl_device **opened)
{
	struct dapl_settings settings;
	char name[DAT_NAME_MAX_LENGTH];
	unsigned long port = 0;
	DAT_RETURN status = dapl_settings_read(&settings);

	if (status)
		return status;
	dapl_log_configure(settings.log_topics | settings.more_log_topics,
			   settings.log_destinations);
	status = parse_parameters(parameters, name, &port);
	if (status)
		return status;

	struct dapl_device *const device = calloc(1, sizeof(*device));

	if (!device)
		return DAPL_NO_MEMORY;
	device->settings = settings;

	const int error = dapl_reactor_start(&device->reactor);

	if (error) {
		status = dapl_fail_errno(error, "cannot start the event thread for %s", name);
		goto err_free;
	}
	status = open_manager(device, name, port);
	if (status)
		goto err_stop_reactor;

	/* So that a lone waiter never needs a descriptor, which may be short by then. */
	const int bell = dapl_bell_open();

	if (bell >= 0)
		dapl_device_return_bell(device, bell);
	*opened = device;
	return DAT_SUCCESS;

err_stop_reactor:
	dapl_reactor_stop(&device->reactor);
err_free:
	free(device);
	return status;
}

void dapl_device_close(struct dapl_device *device)
{
	dapl_reactor_lock(&device->reactor);
	dapl_cm_close(device);
	dapl_reactor_unlock(&device->reactor);
	dapl_reactor_stop(&device->reactor);

	while (device->spare_bell_count)
		close(device->spare_bells[--device->spare_bell_count]);
	free(device);
}

int dapl_device_borrow_bell(struct dapl_device *device)
{
	DAPL_GUARD(&device->bells_lock);

	if (device->spare_bell_count)
		return device->spare_bells[--device->spare_bell_count];
	return dapl_bell_open();
}

void dapl_device_return_bell(struct dapl_device *device, int bell)
{
	DAPL_GUARD(&device->bells_lock);

	if (device->spare_bell_count < DAPL_SPARE_BELLS)
		device->spare_bells[device->spare_bell_count++] = bell;
	else
		close(bell);
}
