/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens a software adapter, which is no more than an address of this host. */
#include "dapl/log.h"
#include "soft/cm/cm.h"
#include "soft/monitor.h"

const struct dapl_manager dapl_manager = {
	.name = "SOFT",
	.connect_data = MPA_REJECT_DATA,
	.accept_data = MPA_REJECT_DATA,
	.reject_data = MPA_REJECT_DATA,
	.lists_datagrams = true,
};

static DAT_RETURN check_address(const union dapl_address *address, const char *name)
{
	const int fd = dapl_socket_open(address->any.sa_family);

	if (fd < 0)
		return dapl_fail_errno(errno, "cannot open a socket");

	const int error = bind(fd, &address->any, dapl_address_size(address)) ? errno : 0;

	dapl_socket_close(fd);
	/* The second is for a link-local address without its interface. */
	if (error == EADDRNOTAVAIL || error == EINVAL)
		return dapl_fail(DAPL_ABSENT, "%s is not an address of this host", name);
	return error ? dapl_fail_errno(error, "cannot bind a socket to %s", name) : DAT_SUCCESS;
}

/* A careful engine takes no leases. */
static bool needs_monitor(const struct dapl_device *device)
{
	return !device->settings.soft_careful;
}

static DAT_RETURN open_engine(struct dapl_device *device, const char *name)
{
	const int error = needs_monitor(device) ? soft_monitor_get() : 0;

	if (error)
		return dapl_fail_errno(error, "cannot monitor registered memory");

	const DAT_RETURN status = soft_nic_open(device, name);

	if (status && needs_monitor(device))
		soft_monitor_put();
	return status;
}

/* The port is ignored: the address decides. */
DAT_RETURN dapl_cm_open(struct dapl_device *device, const char *name,
			DAPL_UNUSED unsigned long port)
{
	return dapl_address_of_adapter(name, &device->address)
		       ?: check_address(&device->address, name)
		       ?: open_engine(device, name);
}

void dapl_cm_close(struct dapl_device *device)
{
	soft_nic_close(device->nic);
	if (needs_monitor(device))
		soft_monitor_put();
}
