/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads interfaces and addresses through route netlink, and relates them to RDMA ports. */
#include "datctl/network.h"

#include <arpa/inet.h>
#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <stdlib.h>
#include <string.h>

#include "datctl/links.h"

static void add_interface(struct nl_object *link, void *context)
{
	struct network *network = context;

	json_object_set_new_nocheck(network->interfaces,
				    rtnl_link_get_name((struct rtnl_link *)link), json_null());
}

static void add_address(struct nl_object *object, void *context)
{
	struct rtnl_addr *address = (struct rtnl_addr *)object;
	const char *label = rtnl_addr_get_label(address);
	struct network *network = context;
	char dotted[INET_ADDRSTRLEN];

	if (rtnl_addr_get_family(address) != AF_INET || !label)
		return;
	inet_ntop(AF_INET, nl_addr_get_binary_addr(rtnl_addr_get_local(address)), dotted,
		  sizeof(dotted));
	if (!get_text(network->interfaces, label))
		json_object_set_new_nocheck(network->interfaces, label, text(dotted));
	set_text(network->owners, dotted, label);
}

void network_read(struct network *network)
{
	struct nl_sock *socket = must(nl_socket_alloc());
	struct nl_cache *links = NULL, *addresses = NULL;
	int error = nl_connect(socket, NETLINK_ROUTE)
			    ?: rtnl_link_alloc_cache(socket, AF_UNSPEC, &links)
			       ?: rtnl_addr_alloc_cache(socket, &addresses);

	*network = (struct network){ links_read(), json_object(), json_object() };
	if (error) {
		complain("cannot list the network interfaces: %s", nl_geterror(error));
	} else {
		nl_cache_foreach(links, add_interface, network);
		nl_cache_foreach(addresses, add_address, network);
	}
	nl_cache_free(addresses);
	nl_cache_free(links);
	nl_socket_free(socket);
}

void network_free(struct network *network)
{
	free(network->ports.list);
	json_decref(network->interfaces);
	json_decref(network->owners);
}

void network_describe_port(const struct dat_port *port, json_t *object)
{
	static const char *const layers[] = {
		[DAT_FABRIC_INFINIBAND] = "InfiniBand",
		[DAT_FABRIC_ROCE] = "RoCE",
		[DAT_FABRIC_IWARP] = "iWARP",
	};

	set_text(object, "device", port->device);
	json_object_set_new(object, "port", json_integer(port->number));
	set_text(object, "state", dat_port_state_name(port->state));
	set_text(object, "link_layer", layers[port->fabric]);
}

json_t *network_describe(const struct network *network)
{
	json_t *links = json_array();

	for (size_t i = 0; i < network->ports.count; i++) {
		json_t *netdevs = json_array(), *link = json_pack("{so}", "interfaces", netdevs);
		const char *name;
		json_t *address;

		network_describe_port(&network->ports.list[i], link);
		json_object_foreach(network->interfaces, name, address) {
			if (dat_port_carries(&network->ports.list[i], name))
				json_array_append_new(netdevs, text(name));
		}
		json_array_append_new(links, link);
	}
	return links;
}
