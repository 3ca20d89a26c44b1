/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a port's GID table, and chooses from it. */
#include "openib_common/gid.h"

int verbs_read_gids(struct dapl_nic *nic)
{
	const size_t capacity =
		(size_t)MAX(nic->port_attributes.gid_tbl_len, 1) * nic->attributes.phys_port_cnt;
	struct ibv_gid_entry *const gids = calloc(capacity, sizeof(*gids));

	if (!gids)
		return ENOMEM;

	const ssize_t count = ibv_query_gid_table(nic->context, gids, capacity, 0);

	if (count < 0) {
		free(gids);
		return (int)-count;
	}
	free(nic->gids);
	nic->gids = gids;
	nic->gid_count = 0;
	for (ssize_t i = 0; i < count; i++)
		if (gids[i].port_num == nic->port)
			gids[nic->gid_count++] = gids[i];
	return 0;
}

const struct ibv_gid_entry *verbs_preferred_gid(const struct dapl_nic *nic,
						const union dapl_address *address)
{
	const uint32_t index = nic->device->settings.gid_index;
	const struct in6_addr wanted = dapl_address_as_ipv6(address);

	for (const struct ibv_gid_entry *gid = nic->gids; gid < nic->gids + nic->gid_count; gid++)
		if (index != DAPL_UNSET ? gid->gid_index == index
					: gid->gid_type == IBV_GID_TYPE_ROCE_V2 &&
						  !memcmp(gid->gid.raw, &wanted, sizeof(wanted)))
			return gid;
	return NULL;
}

static bool is_ipv4(const uint8_t gid[16])
{
	struct in6_addr address;

	memcpy(&address, gid, sizeof(address));
	return IN6_IS_ADDR_V4MAPPED(&address);
}

bool verbs_gids_match(const struct ibv_gid_entry *own, const uint8_t peers[16], uint32_t type)
{
	return own->gid_type == type && is_ipv4(own->gid.raw) == is_ipv4(peers);
}

bool verbs_port_carries(const struct dapl_nic *nic, unsigned int interface_index)
{
	for (size_t i = 0; interface_index && i < nic->gid_count; i++)
		if (nic->gids[i].ndev_ifindex == interface_index)
			return true;
	return false;
}
