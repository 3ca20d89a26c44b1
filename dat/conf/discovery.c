/* SPDX-License-Identifier: BSD-2-Clause */
/* Names the host's ports, and the interfaces on them. */
#include "dat/conf/discovery.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/host.h"
#include "dat/conf/convention.h"

/* Leaves out a name that would open something else, such as that of an interface called "soft". */
static void add(struct dat_conf *conf, const char *stem, const char *library)
{
	struct dat_convention convention;
	char name[DAT_NAME_MAX_LENGTH];

	snprintf(name, sizeof(name), DAT_CONVENTION_PREFIX "%s", stem);
	if (!dat_conf_find(conf, name) && dat_convention_resolve(name, &convention) &&
	    strcmp(convention.entry.library, library) == 0)
		dat_conf_append(conf, &convention.entry);
}

/* For the managers that only InfiniBand and RoCE have. */
static void add_by_number(struct dat_conf *conf, const struct dat_port *port, const char *suffix,
			  const char *library)
{
	char stem[sizeof(port->device) + sizeof("-4294967295u")];

	snprintf(stem, sizeof(stem), "%s-%u%s", port->device, port->number, suffix);
	if (port->fabric != DAT_FABRIC_IWARP)
		add(conf, stem, library);
}

static void add_port(struct dat_conf *conf, const struct dat_port *port,
		     const struct ifaddrs *addresses)
{
	size_t count_before = conf->count;

	add_by_number(conf, port, "", DAT_SCM_LIBRARY);
	for (const struct ifaddrs *one = addresses; one; one = one->ifa_next) {
		if (one->ifa_addr && one->ifa_addr->sa_family == AF_INET &&
		    dat_port_carries(port, one->ifa_name))
			add(conf, one->ifa_name, DAT_CMA_LIBRARY);
	}
	/* An iWARP port without an address has no name that opens. This one will say why. */
	if (conf->count == count_before)
		add(conf, port->netdev, DAT_CMA_LIBRARY);
}

void dat_discover(struct dat_conf *conf)
{
	struct dat_ports ports = dat_host_ports();
	struct ifaddrs *addresses = ports.count > 0 ? dat_host_addresses() : NULL;

	if (!dat_host_has_rdma())
		add(conf, "soft", DAT_SOFT_LIBRARY);
	for (size_t i = 0; i < ports.count; i++)
		add_port(conf, &ports.list[i], addresses);
	/* Last, because a consumer that takes the first names may expect IP addresses. */
	for (size_t i = 0; i < ports.count; i++)
		add_by_number(conf, &ports.list[i], "u", DAT_UCM_LIBRARY);
	freeifaddrs(addresses);
	free(ports.list);
}
