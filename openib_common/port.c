/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens a port with its partition and its GIDs. */
#include "openib_common/port.h"

#include <endian.h>
#include <stdio.h>

#include "dapl/log.h"
#include "openib_common/gid.h"

enum {
	PKEY_FULL_MEMBER = 0x8000
};

static DAT_RETURN choose_partition(struct dapl_nic *nic, const char *name)
{
	const uint16_t pkey = (uint16_t)nic->device->settings.pkey;

	if (!pkey)
		return DAT_SUCCESS;

	int index = ibv_get_pkey_index(nic->context, nic->port, htobe16(pkey));

	if (index < 0)
		index = ibv_get_pkey_index(nic->context, nic->port,
					   htobe16(pkey ^ PKEY_FULL_MEMBER));
	if (index < 0)
		return dapl_fail_because(
			DAPL_ERROR(DAT_INVALID_PARAMETER, DAT_NO_SUBTYPE), "bad-setting",
			"unset it, or take a key from /sys/class/infiniband/*/ports/*/pkeys",
			"DAPL_IB_PKEY=%#x: %s port %u is not in that partition", pkey, name,
			nic->port);
	nic->pkey_index = (uint16_t)index;
	return DAT_SUCCESS;
}

static DAT_RETURN read_gids(struct dapl_nic *nic, const char *name)
{
	const uint32_t index = nic->device->settings.gid_index;
	const int error = verbs_read_gids(nic);

	/* Without the table there is still the first GID. */
	if (error && index != DAPL_UNSET)
		return dapl_fail_errno(error, "cannot read the GIDs of %s", name);
	if (index == DAPL_UNSET || verbs_preferred_gid(nic, &nic->device->address))
		return DAT_SUCCESS;
	return dapl_fail_because(DAPL_ERROR(DAT_INVALID_PARAMETER, DAT_NO_SUBTYPE), "bad-setting",
				 "unset it, or take an index from `ibv_devinfo -v`",
				 "DAPL_GID_INDEX=%u: %s port %u has no such GID", index, name,
				 nic->port);
}

DAT_RETURN verbs_port_open(struct dapl_device *device, const char *name, unsigned long port,
			   uint32_t default_inline)
{
	DAT_RETURN status = verbs_nic_open(device, name, port, default_inline);

	if (status)
		return status;
	if (verbs_is_iwarp(device->nic))
		status = dapl_fail_because(DAPL_NOT_SUPPORTED, "wrong-provider",
					   "open it by its interface, as ofa-v2-INTERFACE",
					   "%s is an iWARP device, which needs libdaplofa.so.2",
					   name);
	else
		status = choose_partition(device->nic, name) ?: read_gids(device->nic, name);
	if (status)
		verbs_nic_close(device->nic);
	return status;
}

DAT_RETURN verbs_require_active_port(const struct dapl_nic *nic, const char *name)
{
	if (nic->port_attributes.state >= IBV_PORT_ACTIVE)
		return DAT_SUCCESS;

	const struct dat_ports ports = dat_host_ports();
	struct dat_port port = { .number = nic->port };
	struct dat_fault fault;

	snprintf(port.device, sizeof(port.device), "%s", name);
	for (size_t i = 0; i < ports.count; i++)
		if (ports.list[i].number == nic->port && strcmp(ports.list[i].device, name) == 0)
			port = ports.list[i];
	free(ports.list);
	port.state = (enum dat_port_state)nic->port_attributes.state;
	dat_diagnose_port(&port, &fault);
	return verbs_fail(&fault);
}
