/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The host's RDMA ports, as sysfs shows them. Unlike libibverbs, it also shows a device that lacks
 * a driver or a device node.
 */
#ifndef COMMON_HOST_H
#define COMMON_HOST_H

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/macros.h"

#define DAT_DEVICE_NAME_SIZE 64

enum dat_fabric {
	DAT_FABRIC_INFINIBAND,
	DAT_FABRIC_ROCE,
	DAT_FABRIC_IWARP,
};

/* InfiniBand's numbers. */
enum dat_port_state {
	DAT_PORT_DOWN = 1,
	DAT_PORT_INIT,
	DAT_PORT_ARMED,
	DAT_PORT_ACTIVE,
	DAT_PORT_ACTIVE_DEFER,
};

struct dat_port {
	char device[DAT_DEVICE_NAME_SIZE];
	unsigned int number;
	enum dat_port_state state;
	enum dat_fabric fabric;
	char netdev[IF_NAMESIZE]; /* the Ethernet interface that the port shares, or empty */
};

struct dat_ports {
	struct dat_port *list; /* the caller frees it */
	size_t count;
};

/* Active ports first, and otherwise by name and number. */
struct dat_ports dat_host_ports(void);
void dat_ports_sort(struct dat_ports *ports);

/* Whether the interface is the port's own, its IPoIB interface, or stacked on one of them. */
bool dat_port_carries(const struct dat_port *port, const char *netdev);

/* By number, where 0 means 1 as in dat.conf, or by an interface on it. NULL if there is none. */
const struct dat_port *dat_ports_get(const struct dat_ports *ports, const char *device,
				     unsigned long number);
const struct dat_port *dat_ports_find(const struct dat_ports *ports, const char *netdev);

/* For freeifaddrs(). Null on failure. */
struct ifaddrs *dat_host_addresses(void);

/* These find the port that carries an interface, or the interface that has an address. */
bool dat_host_port_of(const char *netdev, struct dat_port *port);
bool dat_host_port_at(struct in_addr address, struct dat_port *port);

const char *dat_port_state_name(enum dat_port_state state);

bool dat_host_has_rdma(void);
bool dat_host_has_device(const char *name);
bool dat_host_has_netdev(const char *name);

/* Reads an attribute's first line. On failure the text is empty. */
PRINTF_LIKE(3) bool dat_sysfs_read(char *text, size_t size, const char *path_format, ...);

#endif
