/* SPDX-License-Identifier: BSD-2-Clause */
/* The host's RDMA ports, interfaces and addresses. */
#ifndef DATCTL_NETWORK_H
#define DATCTL_NETWORK_H

#include "common/host.h"
#include "datctl/text.h"

struct network {
	struct dat_ports ports;
	json_t *interfaces; /* each name, with its first IPv4 address or null */
	json_t *owners;	    /* each IPv4 address, with its interface's name */
};

void network_read(struct network *network);
void network_free(struct network *network);

/* Sets "device", "port", "state" and "link_layer". */
void network_describe_port(const struct dat_port *port, json_t *object);

/* An array of those, with "interfaces". It has no addresses, so that hosts compare equal. */
json_t *network_describe(const struct network *network);

#endif
