/* SPDX-License-Identifier: BSD-2-Clause */
/* Asks RDMA netlink for the devices, and then for each one's ports. */
#include "datctl/links.h"

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>

#include "datctl/text.h"

struct device {
	uint32_t index;
	bool is_iwarp;
};

struct listing {
	struct device *devices;
	size_t device_count;
	const struct device *current;
	struct dat_ports ports;
};

static struct nlattr *find(struct nl_msg *message, enum rdma_nldev_attr type)
{
	return nlmsg_find_attr(nlmsg_hdr(message), 0, (int)type);
}

static int add_device(struct nl_msg *message, void *context)
{
	const struct nlattr *index = find(message, RDMA_NLDEV_ATTR_DEV_INDEX);
	const struct nlattr *protocol = find(message, RDMA_NLDEV_ATTR_DEV_PROTOCOL);
	struct listing *listing = context;

	if (!index)
		return NL_SKIP;
	listing->devices = must(reallocarray(listing->devices, listing->device_count + 1,
					     sizeof(*listing->devices)));
	listing->devices[listing->device_count++] = (struct device){
		.index = nla_get_u32(index),
		.is_iwarp = protocol && nla_strcmp(protocol, "iw") == 0,
	};
	return NL_OK;
}

static int add_port(struct nl_msg *message, void *context)
{
	const struct nlattr *device = find(message, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *number = find(message, RDMA_NLDEV_ATTR_PORT_INDEX);
	const struct nlattr *state = find(message, RDMA_NLDEV_ATTR_PORT_STATE);
	const struct nlattr *netdev = find(message, RDMA_NLDEV_ATTR_NDEV_NAME);
	struct listing *listing = context;
	struct dat_ports *ports = &listing->ports;
	struct dat_port port = { .fabric = DAT_FABRIC_INFINIBAND };

	if (!device || !number || !state)
		return NL_SKIP;
	nla_strlcpy(port.device, device, sizeof(port.device));
	port.number = nla_get_u32(number);
	port.state = nla_get_u8(state);
	/* One card can have ports of both kinds, and only those on InfiniBand have a LID. */
	if (!find(message, RDMA_NLDEV_ATTR_LID)) {
		port.fabric = listing->current->is_iwarp ? DAT_FABRIC_IWARP : DAT_FABRIC_ROCE;
		if (netdev)
			nla_strlcpy(port.netdev, netdev, sizeof(port.netdev));
	}
	ports->list = must(reallocarray(ports->list, ports->count + 1, sizeof(port)));
	ports->list[ports->count++] = port;
	return NL_OK;
}

static void dump(struct nl_sock *socket, enum rdma_nldev_command command, nl_recvmsg_msg_cb_t take,
		 struct listing *listing)
{
	struct nl_msg *request =
		must(nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, (int)command), NLM_F_DUMP));
	int result;

	if (listing->current)
		nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, listing->current->index);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take, listing);
	result = nl_send_auto(socket, request);
	if (result >= 0)
		result = nl_recvmsgs_default(socket);
	if (result < 0)
		complain("cannot list the RDMA links: %s", nl_geterror(result));
	nlmsg_free(request);
}

struct dat_ports links_read(void)
{
	struct nl_sock *socket = must(nl_socket_alloc());
	struct listing listing = { 0 };

	nl_socket_disable_auto_ack(socket);
	if (nl_connect(socket, NETLINK_RDMA) == 0)
		dump(socket, RDMA_NLDEV_CMD_GET, add_device, &listing);
	for (size_t i = 0; i < listing.device_count; i++) {
		listing.current = &listing.devices[i];
		dump(socket, RDMA_NLDEV_CMD_PORT_GET, add_port, &listing);
	}
	free(listing.devices);
	nl_socket_free(socket);
	dat_ports_sort(&listing.ports);
	return listing.ports;
}
