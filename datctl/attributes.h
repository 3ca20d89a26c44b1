/* SPDX-License-Identifier: BSD-2-Clause */
/* An open adapter's attributes, as JSON. */
#ifndef DATCTL_ATTRIBUTES_H
#define DATCTL_ATTRIBUTES_H

#include <dat2/udat.h>

#include "datctl/network.h"

/* Three objects: "adapter" and "provider", keyed by the members' names, and "named". */
json_t *describe_attributes(const DAT_IA_ATTR *ia, const DAT_PROVIDER_ATTR *provider);

/* The RDMA port that they name, or NULL. */
const struct dat_port *port_of_attributes(const struct network *network, const json_t *attributes);

#endif
