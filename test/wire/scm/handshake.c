/* SPDX-License-Identifier: BSD-2-Clause */
/* The protocol half of the socket-CM peer: its messages, its QP, and the usual sequences. */
#include "socket_peer.h"

/* The provider's latest REQ or REP. */
static struct message heard;

struct message compose(int socket, enum op op, const char *data)
{
	struct message message = basic_message(op, data, 0);
	socklen_t size = sizeof(struct sockaddr_in);

	put32(&message, AT_QPN, renew_data_qp());
	assert_int_equal(
		getsockname(socket, (struct sockaddr *)(message.bytes + AT_SOCKET_ADDRESS), &size),
		0);
	return message;
}

struct message predict(int socket, enum op op, const char *data)
{
	struct message message = basic_message(op, data, 0);
	socklen_t size = sizeof(struct sockaddr_in);

	assert_int_equal(
		getpeername(socket, (struct sockaddr *)(message.bytes + AT_SOCKET_ADDRESS), &size),
		0);
	/* This peer proposes no GID, so only a request has one. */
	if (op == REQ && test_port()->attr.link_layer == IBV_LINK_LAYER_ETHERNET) {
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

/* The protocol fixes the GID index at 0. */
void exchange_data(const struct side *side, enum ibv_mtu mtu)
{
	exchange_with_qp(side, get32(&heard, AT_QPN), mtu, 0);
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
