/* SPDX-License-Identifier: BSD-2-Clause */
/* The protocol half of the socket-CM peer: its messages, its QP, and the usual sequences. */
#include <stdlib.h>

#include "socket_peer.h"

static struct ibv_context *device;
static struct ibv_port_attr port;
static uint8_t port_number;
static union ibv_gid gid;
static struct verbs_peer peer;
/* The provider's latest REQ or REP. */
static struct message heard;

static void open_device(void)
{
	struct ibv_device **list;

	if (device)
		return;
	list = ibv_get_device_list(NULL);
	for (size_t i = 0; list && list[i] && !device; i++)
		if (!strcmp(ibv_get_device_name(list[i]), harness_value("TEST_DEVICE")))
			device = ibv_open_device(list[i]);
	if (!device)
		fail_at(HERE, "cannot open TEST_DEVICE");
	ibv_free_device_list(list);
	port_number = (uint8_t)strtoul(harness_value("TEST_PORT"), NULL, 10);
	assert_int_equal(ibv_query_port(device, port_number, &port), 0);
	assert_int_equal(ibv_query_gid(device, port_number, 0, &gid), 0);
}

enum ibv_mtu port_mtu(void)
{
	open_device();
	return port.active_mtu;
}

static void release_peer(void)
{
	if (peer.qp)
		ibv_destroy_qp(peer.qp);
	release_verbs_peer(&peer);
}

static void renew_peer(void)
{
	struct ibv_qp_init_attr attr;

	release_peer();
	on_test_end(release_peer);
	attr = prepare_verbs_peer(&peer, device);
	peer.qp = ibv_create_qp(peer.pd, &attr);
	assert_non_null(peer.qp);
}

void put16(struct message *message, enum offset at, unsigned int value)
{
	message->bytes[at] = (uint8_t)(value >> 8);
	message->bytes[at + 1] = (uint8_t)value;
}

static struct message common_part(enum op op, const char *data)
{
	struct message message = { .size = HEADER_SIZE + strlen(data) };

	put16(&message, AT_VERSION, 9);
	put16(&message, AT_OP, op);
	put16(&message, AT_DATA_SIZE, (unsigned int)strlen(data));
	message.bytes[AT_READ_DEPTH] = 4;
	message.bytes[AT_MTU] = (uint8_t)port_mtu();
	put16(&message, AT_LID, port.lid);
	memcpy(message.bytes + AT_GID, gid.raw, sizeof(gid.raw));
	message.bytes[AT_QP_TYPE] = IBV_QPT_RC;
	memcpy(message.bytes + HEADER_SIZE, data, message.size - HEADER_SIZE);
	return message;
}

struct message compose(int socket, enum op op, const char *data)
{
	struct message message = common_part(op, data);
	socklen_t size = sizeof(struct sockaddr_in);
	uint32_t qpn;

	renew_peer();
	qpn = htonl(peer.qp->qp_num);
	memcpy(message.bytes + AT_QPN, &qpn, sizeof(qpn));
	assert_int_equal(
		getsockname(socket, (struct sockaddr *)(message.bytes + AT_SOCKET_ADDRESS), &size),
		0);
	return message;
}

struct message predict(int socket, enum op op, const char *data)
{
	struct message message = common_part(op, data);
	socklen_t size = sizeof(struct sockaddr_in);

	assert_int_equal(
		getpeername(socket, (struct sockaddr *)(message.bytes + AT_SOCKET_ADDRESS), &size),
		0);
	/* This peer proposes no GID, so only a request has one. */
	if (op == REQ && port.link_layer == IBV_LINK_LAYER_ETHERNET) {
		memcpy(message.bytes + AT_GID_OFFER, "GID\2\0\0\0\0\0\0\0\0\0\0\xff\xff", 16);
		memcpy(message.bytes + AT_GID_OFFER + 16,
		       message.bytes + AT_SOCKET_ADDRESS + offsetof(struct sockaddr_in, sin_addr),
		       4);
	}
	return message;
}

struct message receive_message(int socket)
{
	heard = receive(socket);
	return heard;
}

void expect_message(int socket, struct message expected)
{
	receive_message(socket);
	memcpy(expected.bytes + AT_QPN, heard.bytes + AT_QPN, sizeof(uint32_t));
	assert_int_equal(heard.size, expected.size);
	assert_memory_equal(heard.bytes, expected.bytes, expected.size);
}

static void modify(struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	assert_int_equal(ibv_modify_qp(peer.qp, attr, IBV_QP_STATE | mask), 0);
}

/* The protocol fixes both sequence numbers at 1, and the GID index at 0. */
void exchange_data(const struct side *side, enum ibv_mtu mtu)
{
	struct ibv_qp_attr attr = {
		.port_num = port_number,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.path_mtu = mtu,
		.rq_psn = 1,
		.sq_psn = 1,
		.min_rnr_timer = 12,
		.timeout = 18,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah_attr = { .dlid = port.lid,
			     .port_num = port_number,
			     .is_global = port.link_layer == IBV_LINK_LAYER_ETHERNET,
			     .grh = { .dgid = gid, .hop_limit = 255 } },
	};

	assert_int_equal(spy.rtr.path_mtu, mtu);
	assert_int_equal(spy.rtr.dest_qp_num, peer.qp->qp_num);
	memcpy(&attr.dest_qp_num, heard.bytes + AT_QPN, sizeof(uint32_t));
	attr.dest_qp_num = ntohl(attr.dest_qp_num);
	modify(&attr, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
	modify(&attr, IBV_QPS_RTR,
	       IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	modify(&attr, IBV_QPS_RTS,
	       IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
		       IBV_QP_MAX_QP_RD_ATOMIC);
	exchange_with_verbs_peer(&peer, side);
}

int send_request(const char *data)
{
	const int socket = dial(listen_on(&server));
	const struct message request = compose(socket, REQ, data);

	send_message(socket, &request);
	return socket;
}

DAT_CR_HANDLE expect_request(const char *data)
{
	DAT_CR_HANDLE cr = next_request(&server);
	const DAT_CR_PARAM param = query_cr(cr);

	assert_int_equal(param.private_data_size, strlen(data));
	if (*data)
		assert_memory_equal(param.private_data, data, strlen(data));
	expect_own_address(param.remote_ia_address_ptr);
	return cr;
}

void accept_with_reply(int socket, DAT_CR_HANDLE cr)
{
	assert_ok(dat_cr_accept(cr, server.ep, 5, "reply"));
	expect_message(socket, predict(socket, REP, "reply"));
}

void send_rtu(int socket)
{
	send_bytes(socket, RTU_BYTES, 4);
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
}

int connect_to_server(void)
{
	const int socket = send_request("");

	accept_with_reply(socket, expect_request(""));
	send_rtu(socket);
	return socket;
}

int receive_request(const char *data)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	const int listener = listen_for(qualifier);
	int socket;

	assert_ok(try_connect(&client, qualifier, DAT_TIMEOUT_INFINITE, (DAT_COUNT)strlen(data),
			      data));
	socket = answer(listener);
	hang_up(listener);
	expect_message(socket, predict(socket, REQ, data));
	return socket;
}

DAT_CONNECTION_EVENT_DATA expect_rtu(int socket)
{
	expect_bytes(socket, RTU_BYTES, 4);
	return expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
}

int connect_from_client(void)
{
	const int socket = receive_request("");
	const struct message reply = compose(socket, REP, "");

	send_message(socket, &reply);
	expect_rtu(socket);
	return socket;
}
