/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads RDMA ports, and the interfaces on them, from sysfs. */
#include "common/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/fault.h"

#define DEVICES "/sys/class/infiniband"
#define NETDEVS "/sys/class/net"
#define LOWER_PREFIX "lower_"

enum {
	NODE_TYPE_RNIC = 4,
	GUID_DIGITS = 16,
	IPOIB_ADDRESS_DIGITS = 40,
};

bool dat_sysfs_read(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	ssize_t length;
	va_list args;
	int fd;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? -1 : read(fd, text, size - 1);
	if (length < 0)
		dat_note_error(errno);
	if (fd >= 0)
		close(fd);
	text[length > 0 ? length : 0] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return *text;
}

static bool has_entry(const char *folder, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/uevent", folder, name);
	if (!*name || strchr(name, '/'))
		return false;
	if (access(path, F_OK) == 0)
		return true;
	dat_note_error(errno);
	return false;
}

static int note_and_go_on(const char *path, int error)
{
	(void)path;
	dat_note_error(error);
	return 0;
}

/* The caller frees the paths, whatever the result. */
static bool find_paths(const char *pattern, glob_t *found)
{
	int result;

	*found = (glob_t){ 0 };
	result = glob(pattern, GLOB_NOSORT, note_and_go_on, found);
	if (result == GLOB_NOSPACE)
		dat_note_error(ENOMEM);
	return result == 0;
}

bool dat_host_has_device(const char *name)
{
	return has_entry(DEVICES, name);
}

bool dat_host_has_netdev(const char *name)
{
	return has_entry(NETDEVS, name);
}

bool dat_host_has_rdma(void)
{
	glob_t found;
	bool any = find_paths(DEVICES "/*", &found);

	globfree(&found);
	return any;
}

/* The folder is DEVICES/<device>/ports/<number>. */
static bool read_port(const char *folder, struct dat_port *port)
{
	const char *device = folder + strlen(DEVICES "/");
	char text[32];

	snprintf(port->device, sizeof(port->device), "%.*s", (int)strcspn(device, "/"), device);
	port->number = (unsigned int)strtoul(strrchr(folder, '/') + 1, NULL, 10);
	dat_sysfs_read(text, sizeof(text), "%s/state", folder);
	port->state = (enum dat_port_state)strtoul(text, NULL, 10);
	dat_sysfs_read(port->netdev, sizeof(port->netdev), "%s/gid_attrs/ndevs/0", folder);

	dat_sysfs_read(text, sizeof(text), "%s/link_layer", folder);
	port->fabric = strcmp(text, "Ethernet") == 0 ? DAT_FABRIC_ROCE : DAT_FABRIC_INFINIBAND;
	dat_sysfs_read(text, sizeof(text), DEVICES "/%s/node_type", port->device);
	if (strtoul(text, NULL, 10) == NODE_TYPE_RNIC)
		port->fabric = DAT_FABRIC_IWARP;
	return port->number > 0; /* port 0 manages a switch */
}

static int compare_ports(const void *first, const void *second)
{
	const struct dat_port *a = first, *b = second;

	return (b->state == DAT_PORT_ACTIVE) - (a->state == DAT_PORT_ACTIVE)
		       ?: strverscmp(a->device, b->device) ?: (int)a->number - (int)b->number;
}

void dat_ports_sort(struct dat_ports *ports)
{
	if (ports->count > 0)
		qsort(ports->list, ports->count, sizeof(*ports->list), compare_ports);
}

struct dat_ports dat_host_ports(void)
{
	struct dat_ports ports = { 0 };
	glob_t found;

	if (find_paths(DEVICES "/*/ports/*", &found)) {
		ports.list = calloc(found.gl_pathc, sizeof(*ports.list));
		if (!ports.list)
			dat_note_error(ENOMEM);
	}
	for (size_t i = 0; ports.list && i < found.gl_pathc; i++)
		ports.count += read_port(found.gl_pathv[i], &ports.list[ports.count]);
	globfree(&found);
	dat_ports_sort(&ports);
	return ports;
}

/* Returns how many digits are left. */
static size_t drop_colons(char *text)
{
	size_t length = 0;

	for (const char *in = text; *in; in++) {
		if (*in != ':')
			text[length++] = *in;
	}
	text[length] = '\0';
	return length;
}

/* An IPoIB address ends with its port's GUID, as does the port's first GID. */
static bool is_ipoib_on(const struct dat_port *port, const char *netdev)
{
	char address[64], gid[64];
	size_t gid_digits;

	dat_sysfs_read(address, sizeof(address), NETDEVS "/%s/address", netdev);
	if (drop_colons(address) != IPOIB_ADDRESS_DIGITS)
		return false;
	dat_sysfs_read(gid, sizeof(gid), DEVICES "/%s/ports/%u/gids/0", port->device, port->number);
	gid_digits = drop_colons(gid);
	return gid_digits >= GUID_DIGITS && strcmp(address + IPOIB_ADDRESS_DIGITS - GUID_DIGITS,
						   gid + gid_digits - GUID_DIGITS) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the kernel stacks interfaces at most eight deep */
static bool is_stacked_on(const char *base, const char *netdev)
{
	bool stacked = strcmp(netdev, base) == 0;
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *folder;

	snprintf(path, sizeof(path), NETDEVS "/%s", netdev);
	if (stacked)
		return true;
	folder = opendir(path);
	if (!folder) {
		dat_note_error(errno);
		return false;
	}
	while (!stacked && (entry = readdir(folder))) {
		if (strncmp(entry->d_name, LOWER_PREFIX, strlen(LOWER_PREFIX)) == 0)
			stacked = is_stacked_on(base, entry->d_name + strlen(LOWER_PREFIX));
	}
	closedir(folder);
	return stacked;
}

bool dat_port_carries(const struct dat_port *port, const char *netdev)
{
	char name[IF_NAMESIZE];

	/* "ib0:1" labels an address of ib0. */
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(netdev, ":"), netdev);
	if (!dat_host_has_netdev(name))
		return false;
	if (port->fabric == DAT_FABRIC_INFINIBAND)
		return is_ipoib_on(port, name);
	return is_stacked_on(port->netdev, name);
}

const struct dat_port *dat_ports_get(const struct dat_ports *ports, const char *device,
				     unsigned long number)
{
	for (size_t i = 0; i < ports->count; i++) {
		const struct dat_port *port = &ports->list[i];

		if (port->number == (number ?: 1) && strcmp(port->device, device) == 0)
			return port;
	}
	return NULL;
}

const struct dat_port *dat_ports_find(const struct dat_ports *ports, const char *netdev)
{
	for (size_t i = 0; i < ports->count; i++) {
		if (dat_port_carries(&ports->list[i], netdev))
			return &ports->list[i];
	}
	return NULL;
}

bool dat_host_port_of(const char *netdev, struct dat_port *port)
{
	struct dat_ports ports = dat_host_ports();
	const struct dat_port *found = dat_ports_find(&ports, netdev);
	bool exists = found;

	if (found)
		*port = *found;
	free(ports.list);
	return exists;
}

struct ifaddrs *dat_host_addresses(void)
{
	struct ifaddrs *all;

	if (getifaddrs(&all) == 0)
		return all;
	dat_note_error(errno);
	return NULL;
}

bool dat_host_port_at(struct in_addr address, struct dat_port *port)
{
	struct ifaddrs *all = dat_host_addresses();
	bool found = false;

	for (const struct ifaddrs *one = all; one && !found; one = one->ifa_next) {
		const struct sockaddr_in *own = (const void *)one->ifa_addr;

		found = own && own->sin_family == AF_INET &&
			own->sin_addr.s_addr == address.s_addr &&
			dat_host_port_of(one->ifa_name, port);
	}
	freeifaddrs(all);
	return found;
}

const char *dat_port_state_name(enum dat_port_state state)
{
	static const char *const names[] = { "NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "DEFER" };

	return state <= DAT_PORT_ACTIVE_DEFER ? names[state] : "UNKNOWN";
}
