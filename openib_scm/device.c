/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens a socket-CM adapter: a verbs port, and an IP address to listen on. */
#include "dapl/log.h"
#include "openib_common/gid.h"
#include "openib_common/port.h"
#include "openib_scm/scm.h"

enum {
	DEFAULT_INLINE = 200
};

const struct dapl_manager dapl_manager = {
	.name = "SCM",
	.connect_data = VERBS_PRIVATE_DATA,
	.accept_data = VERBS_PRIVATE_DATA,
	.reject_data = VERBS_PRIVATE_DATA,
	.lists_datagrams = true,
	.port_offset = 1000,
};

/* One of a RoCE port's own interfaces, or else DAPL 2.1.10's choice, which sites' firewalls expect.
 */
static unsigned int rank_netdev(const char *netdev, unsigned int flags, const void *nic)
{
	if (verbs_port_carries(nic, if_nametoindex(netdev)))
		return 3;
	if (flags & IFF_LOOPBACK)
		return 0;
	return strstr(netdev, "ib") ? 1 : 2;
}

static DAT_RETURN choose_address(struct dapl_device *device)
{
	const char *const wanted = device->settings.scm_netdev;

	if (*wanted) {
		const int error = dapl_address_of_netdev(wanted, &device->address);

		if (error == ENODEV || error == EADDRNOTAVAIL)
			return dapl_fail_because(DAT_INVALID_ADDRESS, "bad-setting",
						 "unset it, or take one from `ip address`",
						 "DAPL_SCM_NETDEV=%s: %s", wanted,
						 error == ENODEV
							 ? "no such interface"
							 : "the interface has no IP address");
		return error ? dapl_fail_errno(error, "cannot list the network interfaces") : 0;
	}

	const int error = dapl_address_choose(rank_netdev, device->nic, &device->address);

	if (error == EADDRNOTAVAIL)
		return dapl_fail_because(DAT_INVALID_ADDRESS, "no-address",
					 "add one with `ip address add`, or set DAPL_SCM_NETDEV=lo "
					 "for this host alone",
					 "no interface has an IP address to listen on");
	return error ? dapl_fail_errno(error, "cannot list the network interfaces") : 0;
}

DAT_RETURN dapl_cm_open(struct dapl_device *device, const char *name, unsigned long port)
{
	DAT_RETURN status = verbs_port_open(device, name, port, DEFAULT_INLINE);

	if (status)
		return status;
	status = choose_address(device);
	if (status)
		verbs_nic_close(device->nic);
	device->capabilities.datagrams = true;
	return status;
}

void dapl_cm_close(struct dapl_device *device)
{
	verbs_nic_close(device->nic);
}
