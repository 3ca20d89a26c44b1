/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds and prints IA addresses. */
#include "dapl/address.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "dapl/log.h"
#include "dapl/manager.h"

static void describe_ib(const struct dapl_ib_address *address, char *text, size_t size)
{
	char gid[INET6_ADDRSTRLEN];

	snprintf(text, size, "%s LID %#x QP %#x",
		 inet_ntop(AF_INET6, address->gid, gid, sizeof(gid)), ntohs(address->lid),
		 ntohl(address->qp_number));
}

struct dapl_address_text dapl_address_text(const union dapl_address *address)
{
	const uint16_t port = dapl_address_port(address);
	struct dapl_address_text result;
	char host[sizeof(result.text) - sizeof("[]:65535") + 1] = "?";

	if (dapl_manager.has_ib_addresses && address->any.sa_family == AF_INET6)
		describe_ib(&address->ib, host, sizeof(host));
	else
		getnameinfo(&address->any, dapl_address_size(address), host, sizeof(host), NULL, 0,
			    NI_NUMERICHOST);
	if (port)
		snprintf(result.text, sizeof(result.text),
			 address->any.sa_family == AF_INET6 ? "[%s]:%u" : "%s:%u", host, port);
	else
		snprintf(result.text, sizeof(result.text), "%s", host);
	return result;
}

socklen_t dapl_address_size(const union dapl_address *address)
{
	return address->any.sa_family == AF_INET6 ? sizeof(address->in6) : sizeof(address->in);
}

_Static_assert(offsetof(struct sockaddr_in, sin_port) == offsetof(struct sockaddr_in6, sin6_port),
	       "both families keep the port in one place");

size_t dapl_address_port_offset(void)
{
	return dapl_manager.has_ib_addresses ? offsetof(struct dapl_ib_address, port)
					     : offsetof(struct sockaddr_in, sin_port);
}

uint16_t dapl_address_port(const union dapl_address *address)
{
	return ntohs(dapl_manager.has_ib_addresses ? address->ib.port : address->in.sin_port);
}

union dapl_address dapl_address_with_port(const union dapl_address *address, uint16_t port)
{
	union dapl_address result = *address;

	*(dapl_manager.has_ib_addresses ? &result.ib.port : &result.in.sin_port) = htons(port);
	return result;
}

static bool import_ip(const struct sockaddr *given, union dapl_address *address)
{
	const char *ipv4 = (const char *)given + offsetof(struct sockaddr_in, sin_addr);
	struct sockaddr_in6 ipv6;

	memset(address, 0, sizeof(*address));
	if (given->sa_family == AF_INET6) {
		memcpy(&ipv6, given, sizeof(ipv6));
		if (!IN6_IS_ADDR_V4MAPPED(&ipv6.sin6_addr)) {
			address->in6 = (struct sockaddr_in6){ .sin6_family = AF_INET6,
							      .sin6_addr = ipv6.sin6_addr,
							      .sin6_scope_id = ipv6.sin6_scope_id };
			return true;
		}
		ipv4 = (const char *)&ipv6.sin6_addr.s6_addr32[3];
	} else if (given->sa_family != AF_INET && given->sa_family != AF_UNSPEC) {
		/* DAPL 2.1.10's CMA provider never looked at the family, so consumers may leave it
		 * 0. */
		return false;
	}
	address->in.sin_family = AF_INET;
	memcpy(&address->in.sin_addr, ipv4, sizeof(address->in.sin_addr));
	return true;
}

/* Any other family may have fewer bytes than would be read. */
static bool import_ib(const struct sockaddr *given, union dapl_address *address)
{
	if (given->sa_family != AF_INET6) {
		dapl_report(
			0,
			"UCM needs all %zu bytes of the peer's IA address, and cannot use an IP "
			"address",
			sizeof(address->ib));
		return false;
	}
	memcpy(&address->ib, given, sizeof(address->ib));
	address->ib.port = 0;
	return true;
}

bool dapl_address_import(const struct sockaddr *given, union dapl_address *address)
{
	return dapl_manager.has_ib_addresses ? import_ib(given, address)
					     : import_ip(given, address);
}

struct in6_addr dapl_address_as_ipv6(const union dapl_address *address)
{
	if (address->any.sa_family == AF_INET6)
		return address->in6.sin6_addr;
	return (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff),
						 address->in.sin_addr.s_addr } };
}

/* MPI copies only 16 bytes of an address, so IPv4 comes first. A link-local one does not travel. */
static uint64_t weigh(const union dapl_address *address, unsigned int rank)
{
	if (address->any.sa_family == AF_INET)
		return (uint64_t)rank << 32;
	return IN6_IS_ADDR_LINKLOCAL(&address->in6.sin6_addr) ? 0 : rank;
}

int dapl_address_choose(unsigned int (*rank)(const char *netdev, unsigned int flags,
					     const void *context),
			const void *context, union dapl_address *address)
{
	struct ifaddrs *all;
	uint64_t best = 0;

	if (getifaddrs(&all))
		return errno;
	for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
		union dapl_address candidate;

		if (!one->ifa_addr || !one->ifa_addr->sa_family ||
		    !import_ip(one->ifa_addr, &candidate))
			continue;

		const uint64_t score =
			weigh(&candidate, rank(one->ifa_name, one->ifa_flags, context));

		if (score > best) {
			best = score;
			*address = candidate;
		}
	}
	freeifaddrs(all);
	return best ? 0 : EADDRNOTAVAIL;
}

static unsigned int has_name(const char *netdev, DAPL_UNUSED unsigned int flags, const void *name)
{
	return strcmp(netdev, name) == 0;
}

int dapl_address_of_netdev(const char *netdev, union dapl_address *address)
{
	const int error = dapl_address_choose(has_name, netdev, address);

	return error == EADDRNOTAVAIL && !if_nametoindex(netdev) ? ENODEV : error;
}

static bool is_this_host(const char *name)
{
	struct utsname host;

	return uname(&host) == 0 && strcasecmp(host.nodename, name) == 0;
}

static DAT_RETURN refuse_unaddressed(const char *netdev)
{
	char remedy[128];

	snprintf(remedy, sizeof(remedy), "as root, run `ip address add ADDRESS/PREFIX dev %s`",
		 netdev);
	return dapl_fail_because(DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_UNREACHABLE),
				 "no-address", remedy, "interface %s has no IP address", netdev);
}

DAT_RETURN dapl_address_of_adapter(const char *name, union dapl_address *address)
{
	const int error = dapl_address_of_netdev(name, address);

	if (!error)
		return DAT_SUCCESS;
	if (error == EADDRNOTAVAIL)
		return refuse_unaddressed(name);
	if (error != ENODEV)
		return dapl_fail_errno(error, "cannot list the network interfaces");

	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM,
					.ai_flags = is_this_host(name) ? 0 : AI_NUMERICHOST };
	struct addrinfo *found;
	const int failure = getaddrinfo(name, NULL, &hints, &found);

	if (failure == EAI_MEMORY || failure == EAI_SYSTEM)
		return dapl_fail_errno(failure == EAI_MEMORY ? ENOMEM : errno, "cannot look up %s",
				       name);
	if (failure)
		return dapl_fail_because(DAPL_ABSENT, "no-such-device",
					 "`datctl generate` prints the adapters that this host has",
					 "this host has no interface named %s", name);
	import_ip(found->ai_addr, address);
	for (const struct addrinfo *other = found->ai_next; other; other = other->ai_next)
		if (other->ai_family == AF_INET && address->any.sa_family != AF_INET)
			import_ip(other->ai_addr, address);
	freeaddrinfo(found);
	return DAT_SUCCESS;
}
