/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens the port, writes the common part of a message, and connects the peer's data QP. */
#include <stdlib.h>

#include "port.h"

static struct verbs_peer peer;

const struct port *test_port(void)
{
	static struct port port;
	struct ibv_device **list;

	if (port.device)
		return &port;
	list = ibv_get_device_list(NULL);
	for (size_t i = 0; list && list[i] && !port.device; i++)
		if (!strcmp(ibv_get_device_name(list[i]), harness_value("TEST_DEVICE")))
			port.device = ibv_open_device(list[i]);
	if (!port.device)
		fail_at(HERE, "cannot open TEST_DEVICE");
	ibv_free_device_list(list);
	port.number = (uint8_t)strtoul(harness_value("TEST_PORT"), NULL, 10);
	assert_int_equal(ibv_query_port(port.device, port.number, &port.attr), 0);
	return &port;
}

enum ibv_mtu port_mtu(void)
{
	return test_port()->attr.active_mtu;
}

/* It is asked of the kernel only when the index changes, because a storm needs thousands. */
static union ibv_gid gid_at(uint8_t index)
{
	static int known = -1;
	static union ibv_gid gid;

	if (known != index)
		assert_int_equal(
			ibv_query_gid(test_port()->device, test_port()->number, index, &gid), 0);
	known = index;
	return gid;
}

struct ibv_ah_attr route_to_self(uint8_t gid_index)
{
	const struct port *port = test_port();

	return (struct ibv_ah_attr){
		.dlid = port->attr.lid,
		.port_num = port->number,
		.is_global = port->attr.link_layer == IBV_LINK_LAYER_ETHERNET,
		.grh = { .dgid = gid_at(gid_index), .sgid_index = gid_index, .hop_limit = 255 },
	};
}

void put16(struct message *message, enum offset at, unsigned int value)
{
	message->bytes[at] = (uint8_t)(value >> 8);
	message->bytes[at + 1] = (uint8_t)value;
}

void put32(struct message *message, enum offset at, uint32_t value)
{
	put16(message, at, value >> 16);
	put16(message, at + 2, value);
}

uint32_t get32(const struct message *message, enum offset at)
{
	uint32_t value;

	memcpy(&value, message->bytes + at, sizeof(value));
	return ntohl(value);
}

struct message basic_message(enum op op, const char *data, uint8_t gid_index)
{
	struct message message = { .size = HEADER_SIZE + strlen(data) };
	const union ibv_gid gid = gid_at(gid_index);

	put16(&message, AT_VERSION, 9);
	put16(&message, AT_OP, op);
	put16(&message, AT_DATA_SIZE, (unsigned int)strlen(data));
	message.bytes[AT_READ_DEPTH] = 4;
	message.bytes[AT_MTU] = (uint8_t)port_mtu();
	put16(&message, AT_LID, test_port()->attr.lid);
	memcpy(message.bytes + AT_GID, gid.raw, sizeof(gid.raw));
	message.bytes[AT_QP_TYPE] = IBV_QPT_RC;
	memcpy(message.bytes + HEADER_SIZE, data, message.size - HEADER_SIZE);
	return message;
}

static void release_peer(void)
{
	if (peer.qp)
		ibv_destroy_qp(peer.qp);
	release_verbs_peer(&peer);
}

uint32_t renew_data_qp(void)
{
	struct ibv_qp_init_attr attr;

	release_peer();
	on_test_end(release_peer);
	attr = prepare_verbs_peer(&peer, test_port()->device);
	peer.qp = ibv_create_qp(peer.pd, &attr);
	if (!peer.qp)
		fail_at(HERE, "cannot create a QP");
	return peer.qp->qp_num;
}

static void modify(struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	assert_int_equal(ibv_modify_qp(peer.qp, attr, IBV_QP_STATE | mask), 0);
}

/* The protocol fixes both sequence numbers at 1. */
void exchange_with_qp(const struct side *side, uint32_t qpn, enum ibv_mtu mtu, uint8_t gid_index)
{
	struct ibv_qp_attr attr = {
		.port_num = test_port()->number,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.path_mtu = mtu,
		.dest_qp_num = qpn,
		.rq_psn = 1,
		.sq_psn = 1,
		.min_rnr_timer = 12,
		.timeout = 18,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah_attr = route_to_self(gid_index),
	};

	assert_int_equal(spy.rtr.path_mtu, mtu);
	assert_int_equal(spy.rtr.dest_qp_num, peer.qp->qp_num);
	modify(&attr, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
	modify(&attr, IBV_QPS_RTR,
	       IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	modify(&attr, IBV_QPS_RTS,
	       IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
		       IBV_QP_MAX_QP_RD_ATOMIC);
	exchange_with_verbs_peer(&peer, side);
}
