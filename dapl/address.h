/* SPDX-License-Identifier: BSD-2-Clause */
/* IA addresses: finding this host's, and printing any. */
#ifndef DAPL_ADDRESS_H
#define DAPL_ADDRESS_H

#include <linux/types.h>

#include "dapl/base.h"

/* Laid over a sockaddr_in6. UCM's IA address claims that family, and names the manager's QP. */
struct dapl_ib_address {
	sa_family_t family;
	__be16 lid;
	__be32 qp_number;
	uint8_t gid[16];
	__be16 port;
	uint8_t service_level;
	uint8_t qp_type;
};

union dapl_address {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct dapl_ib_address ib;
};

struct dapl_address_text {
	char text[INET6_ADDRSTRLEN + sizeof("[ LID 0xffff QP 0xffffffff]:65535")];
};

/* With the port, unless that is 0. */
struct dapl_address_text dapl_address_text(const union dapl_address *address);

socklen_t dapl_address_size(const union dapl_address *address);
/* Where the port is, in network order, in any IA address of this provider. */
size_t dapl_address_port_offset(void);
uint16_t dapl_address_port(const union dapl_address *address);
union dapl_address dapl_address_with_port(const union dapl_address *address, uint16_t port);

/* Copies a consumer's address, without its port. False if the family is not supported. */
bool dapl_address_import(const struct sockaddr *given, union dapl_address *address);

/* An IPv4 address is mapped, which is also how RoCE writes it as a GID. */
struct in6_addr dapl_address_as_ipv6(const union dapl_address *address);

/*
 * The address of the interface that rank() scores highest, IPv4 if any has one. The first wins a
 * tie, and a score of 0 rules an interface out. Returns 0, EADDRNOTAVAIL if none is left, or
 * another errno value.
 */
int dapl_address_choose(unsigned int (*rank)(const char *netdev, unsigned int flags,
					     const void *context),
			const void *context, union dapl_address *address);

/* Returns 0, ENODEV, EADDRNOTAVAIL if the interface has no address, or another errno value. */
int dapl_address_of_netdev(const char *netdev, union dapl_address *address);

/*
 * The address that a dat.conf line means by an interface, a numeric address or this host's name.
 * No other name is looked up: stock files list many interfaces that a host lacks.
 */
DAT_RETURN dapl_address_of_adapter(const char *name, union dapl_address *address);

#endif
