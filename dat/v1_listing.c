/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the adapters that the user asked for, and then one for each other working port. */
#include "dat/v1_listing.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/host.h"
#include "dat/conf/convention.h"
#include "dat/conf/settings.h"
#include "dat/conf/v1.h"
#include "dat/loader.h"

/* OFED DAPL's provider for Xeon Phi, which fills much of a stock dat.conf. */
#define MCM_LIBRARY "libdaplomcm.so.2"

/* Tells ports apart: "device/number", or the interface of a software adapter. */
struct place {
	char text[DAT_NAME_MAX_LENGTH];
};

struct chooser {
	struct dat_conf *listing;
	struct dat_conf places; /* one entry for each that is taken, under the place as its name */
	struct dat_ports ports;
	struct ifaddrs *addresses;
};

/* Field 7 begins with an interface or with one of its addresses. Host names are not looked up. */
static const char *find_interface(const struct chooser *chooser, const char *word)
{
	for (const struct ifaddrs *one = chooser->addresses; one; one = one->ifa_next) {
		const struct sockaddr_in *own = (const void *)one->ifa_addr;
		struct in_addr address;

		if (!own || own->sin_family != AF_INET || !(one->ifa_flags & IFF_UP))
			continue;
		if (inet_aton(word, &address) ? address.s_addr == own->sin_addr.s_addr
					      : strcmp(word, one->ifa_name) == 0)
			return one->ifa_name;
	}
	return NULL;
}

/* Returns false if the entry's adapter is absent or down. */
static bool locate(const struct chooser *chooser, const struct dat_conf_entry *entry,
		   struct place *place)
{
	int length = (int)strcspn(entry->ia_params, " ");
	const struct dat_port *port;
	char word[DAT_DEVICE_NAME_SIZE];
	const char *interface;

	snprintf(word, sizeof(word), "%.*s", length, entry->ia_params);
	interface = find_interface(chooser, word);

	if (dat_conf_names_library(entry, DAT_SOFT_LIBRARY)) {
		snprintf(place->text, sizeof(place->text), "%s", interface ?: "");
		return interface;
	}
	if (dat_conf_names_library(entry, DAT_CMA_LIBRARY)) {
		port = interface ? dat_ports_find(&chooser->ports, interface) : NULL;
	} else if (dat_conf_v1_library(entry) || dat_conf_names_library(entry, MCM_LIBRARY)) {
		port = dat_ports_get(&chooser->ports, word,
				     strtoul(entry->ia_params + length, NULL, 0));
		if (port && port->fabric == DAT_FABRIC_IWARP)
			return false;
	} else {
		/* Only another vendor's provider knows what its field 7 means. */
		snprintf(place->text, sizeof(place->text), "%s %s", entry->library,
			 entry->ia_params);
		return true;
	}
	if (!port || port->state != DAT_PORT_ACTIVE)
		return false;
	snprintf(place->text, sizeof(place->text), "%s/%u", port->device, port->number);
	return true;
}

static void append(struct chooser *chooser, const struct dat_conf_entry *entry,
		   const struct place *place)
{
	struct dat_conf_entry copy = *entry;

	copy.role = DAT_CONF_LISTED;
	copy.key.dapl_version_major = DAT_V1_MAJOR;
	copy.key.dapl_version_minor = DAT_V1_MINOR;
	dat_conf_append(chooser->listing, &copy);
	memcpy(copy.key.ia_name, place->text, sizeof(copy.key.ia_name));
	dat_conf_append(&chooser->places, &copy);
}

static bool is_openable(const struct dat_conf_entry *entry)
{
	return dat_conf_usable(entry) &&
	       (dat_conf_is_v1(entry) ? entry->key.dapl_version_minor >= DAT_V1_MINOR
				      : entry->key.dapl_version_major == DAT_VERSION_MAJOR);
}

static void consider(struct chooser *chooser, const struct dat_conf_entry *entry)
{
	struct dat_library library;
	struct dat_fault fault;
	struct place place = { "" };

	/* Open MPI copies only 16 bytes of an address, which is too few for UCM. */
	if (!dat_shortage() && is_openable(entry) &&
	    !dat_conf_names_library(entry, DAT_UCM_LIBRARY) &&
	    !dat_conf_find(chooser->listing, entry->key.ia_name) &&
	    locate(chooser, entry, &place) && !dat_conf_find(&chooser->places, place.text) &&
	    dat_library_load(entry, &library, &fault))
		append(chooser, entry, &place);
}

/* Open MPI can only choose among what is listed. One that is absent will say so when opened. */
static void add_requested(struct chooser *chooser, const struct dat_conf *served,
			  const struct dat_conf *offered)
{
	char *names = strdup(dat_setting_value(DAT_SETTING_OPEN_MPI_ADAPTERS));
	char *rest = names;

	if (!names)
		dat_note_error(ENOMEM);
	for (const char *name; (name = strsep(&rest, ", "));) {
		const struct dat_conf_entry *entry =
			dat_conf_find(served, name) ?: dat_conf_find(offered, name);
		struct dat_convention convention;
		struct place place = { "" };

		if (!entry && dat_convention_resolve(name, &convention))
			entry = &convention.entry;
		if (entry && !dat_conf_find(chooser->listing, name)) {
			locate(chooser, entry, &place);
			append(chooser, entry, &place);
		}
	}
	free(names);
}

static void consider_offered(struct chooser *chooser, const struct dat_conf *served,
			     const struct dat_conf_entry *entry)
{
	/* Where a name has entries of both versions, it is the u1.2 one that opens. */
	if (!dat_conf_is_v1(entry) && !dat_conf_find(served, entry->key.ia_name))
		consider(chooser, entry);
}

void dat_v1_choose_listing(struct dat_conf *listing, const struct dat_conf *served,
			   const struct dat_conf *offered)
{
	struct chooser chooser = { .listing = listing,
				   .ports = dat_host_ports(),
				   .addresses = dat_host_addresses() };

	add_requested(&chooser, served, offered);
	for (size_t i = 0; i < served->count; i++)
		consider(&chooser, served->entries[i]);
	/* Open MPI pairs adapters by subnet, and only a CMA address is the port's own. */
	for (size_t i = 0; i < offered->count; i++) {
		const struct dat_conf_entry *entry = offered->entries[i];

		if (!entry->path && dat_conf_names_library(entry, DAT_CMA_LIBRARY))
			consider_offered(&chooser, served, entry);
	}
	for (size_t i = 0; i < offered->count; i++)
		consider_offered(&chooser, served, offered->entries[i]);

	freeifaddrs(chooser.addresses);
	free(chooser.ports.list);
	dat_conf_free(&chooser.places);
}
