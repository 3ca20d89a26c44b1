/* SPDX-License-Identifier: BSD-2-Clause */
/* A port's GIDs. On RoCE there is one of each type for each address of its VLANs and bonds. */
#ifndef OPENIB_GID_H
#define OPENIB_GID_H

#include "openib_common/nic.h"

/* Keeps the old table on failure. Returns 0 or an errno value. */
int verbs_read_gids(struct dapl_nic *nic);

/*
 * The GID that DAPL_GID_INDEX names, or else the RoCE v2 one of this address. Null if there is
 * none. The pointer is good while the device's mutex is held.
 */
const struct ibv_gid_entry *verbs_preferred_gid(const struct dapl_nic *nic,
						const union dapl_address *address);

/* Whether packets of this type can go between the two. */
bool verbs_gids_match(const struct ibv_gid_entry *own, const uint8_t peers[16], uint32_t type);

bool verbs_port_carries(const struct dapl_nic *nic, unsigned int interface_index);

#endif
