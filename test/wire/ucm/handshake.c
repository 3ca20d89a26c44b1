/* SPDX-License-Identifier: BSD-2-Clause */
/* The protocol half of the UCM peer: its messages, and the usual sequences. */
#include "datagram_peer.h"

#define AT_DESTINATION_QPN (AT_DESTINATION + AT_QPN - AT_SOURCE)
struct end peer, provider;

static struct message between(struct end from, struct end to, enum op op, const char *data)
{
	struct message message = basic_message(op, data, gid_index);

	/* Both ends are on one port. */
	memcpy(message.bytes + AT_DESTINATION, message.bytes + AT_SOURCE, ADDRESS_SIZE);
	/* Until the other end has answered, all that is known of it is its IA address. */
	if (op == REQ || !to.id) {
		memcpy(message.bytes + AT_DESTINATION, &(sa_family_t){ AF_INET6 },
		       sizeof(sa_family_t));
		message.bytes[AT_DESTINATION_QP_TYPE] = IBV_QPT_UD;
		to.id = to.data_qpn = 0;
	}
	put16(&message, AT_SOURCE_PORT, from.port);
	put16(&message, AT_DESTINATION_PORT, to.port);
	message.bytes[AT_SOURCE_PORT_HIGH] = (uint8_t)(from.port >> 16);
	message.bytes[AT_DESTINATION_PORT_HIGH] = (uint8_t)(to.port >> 16);
	put32(&message, AT_SOURCE_CM_QPN, from.cm_qpn);
	put32(&message, AT_DESTINATION_CM_QPN, to.cm_qpn);
	put32(&message, AT_SOURCE_ID, from.id);
	put32(&message, AT_DESTINATION_ID, to.id);
	put32(&message, AT_QPN, from.data_qpn);
	put32(&message, AT_DESTINATION_QPN, to.data_qpn);
	return message;
}

struct message compose(enum op op, const char *data)
{
	if (op == REP && !peer.id) {
		peer.id = PEER_ID;
		peer.data_qpn = renew_data_qp();
	}
	return between(peer, provider, op, data);
}

struct message predict(enum op op, const char *data)
{
	return between(provider, peer, op, data);
}

struct message with_byte(struct message message, enum offset at, uint8_t value)
{
	message.bytes[at] = value;
	return message;
}

struct message with_size_field(struct message message, unsigned int size)
{
	put16(&message, AT_DATA_SIZE, size);
	return message;
}

struct message repeated(struct message message, uint8_t n)
{
	return with_byte(message, AT_RETRIES, n);
}

struct message predict_repeated_request(uint8_t n)
{
	struct message message = repeated(predict(REQ, ""), n);

	memcpy(message.bytes + AT_ALTERNATES, "WAIT", 4);
	return message;
}

static void swap(struct message *to, const struct message *from, enum offset one, enum offset other,
		 size_t size)
{
	memcpy(to->bytes + one, from->bytes + other, size);
	memcpy(to->bytes + other, from->bytes + one, size);
}

struct message no_listener_reject(const struct message *request)
{
	struct message reject = { .bytes = { 0, 9, 0, REJ_CM }, .size = HEADER_SIZE };

	swap(&reject, request, AT_SOURCE_PORT, AT_DESTINATION_PORT, 2);
	swap(&reject, request, AT_SOURCE_PORT_HIGH, AT_DESTINATION_PORT_HIGH, 1);
	swap(&reject, request, AT_SOURCE_CM_QPN, AT_DESTINATION_CM_QPN, 4);
	swap(&reject, request, AT_SOURCE, AT_DESTINATION, ADDRESS_SIZE);
	return reject;
}

static void expect_same(struct place place, const struct message *got, const struct message *wanted)
{
	for (size_t i = 0; i < wanted->size; i++)
		if (got->bytes[i] != wanted->bytes[i])
			fail_at(place, "byte %zu of op %u is %#x, not %#x", i,
				got->bytes[AT_OP + 1], got->bytes[i], wanted->bytes[i]);
	if (got->size != wanted->size)
		fail_at(place, "the message has %zu bytes, not %zu", got->size, wanted->size);
}

void expect_message_at(struct place place, struct message expected)
{
	const struct message message = receive();

	expect_same(place, &message, &expected);
}

/* The provider answers in order, and must answer this. */
void expect_silence_at(struct place place)
{
	const struct end from = { peer.cm_qpn, 0xfff0, 0xfff0, 2 };
	const struct end to = { .cm_qpn = provider.cm_qpn, .port = 1 };
	const struct message request = between(from, to, REQ, "");

	send_message(request);
	expect_message_at(place, with_byte(no_listener_reject(&request), AT_QP_TYPE, IBV_QPT_RC));
}

void exchange_data(const struct side *side, enum ibv_mtu mtu)
{
	assert_int_equal(spy.rtr.ah_attr.grh.sgid_index, gid_index);
	exchange_with_qp(side, provider.data_qpn, mtu, gid_index);
}

void begin_as_active(void)
{
	const uint32_t id = peer.id ? peer.id + 1 : PEER_ID;

	peer = (struct end){ peer.cm_qpn, id, id, renew_data_qp() };
	provider = (struct end){ .cm_qpn = provider.cm_qpn, .port = (uint32_t)listen_on(&server) };
}

DAT_CR_HANDLE expect_request(const char *data)
{
	DAT_CR_HANDLE cr = next_request(&server);
	const DAT_CR_PARAM param = query_cr(cr);

	assert_int_equal(param.private_data_size, strlen(data));
	assert_memory_equal(param.private_data, data, strlen(data) + 1);
	assert_memory_equal(param.remote_ia_address_ptr, peer_address(), ADDRESS_SIZE);
	return cr;
}

DAT_CR_HANDLE send_request(const char *data)
{
	begin_as_active();
	send_message(compose(REQ, data));
	return expect_request(data);
}

struct message receive_answer(void)
{
	const struct message answer = receive();

	provider.id = get32(&answer, AT_SOURCE_ID);
	provider.data_qpn = get32(&answer, AT_QPN);
	assert_int_not_equal(provider.id, 0);
	return answer;
}

void accept_with_reply(DAT_CR_HANDLE cr)
{
	struct message reply, expected;

	assert_ok(dat_cr_accept(cr, server.ep, 5, "reply"));
	reply = receive_answer();
	expected = predict(REP, "reply");
	expect_same(HERE, &reply, &expected);
}

void send_rtu(void)
{
	send_message(compose(RTU, ""));
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
}

void connect_to_server(void)
{
	accept_with_reply(send_request(""));
	send_rtu();
}

DAT_RETURN try_connect_to(const void *address, DAT_CONN_QUAL qualifier, const char *data)
{
	return dat_ep_connect(client.ep, (DAT_SOCK_ADDR *)address, qualifier, DAT_TIMEOUT_INFINITE,
			      (DAT_COUNT)strlen(data), (void *)data, DAT_QOS_BEST_EFFORT,
			      DAT_CONNECT_DEFAULT_FLAG);
}

struct message receive_request(const char *data)
{
	struct message request, expected;

	assert_ok(dat_ep_reset(client.ep));
	assert_ok(try_connect_to(peer_address(), 0x70000 + SERVICE, data));
	request = receive_answer();
	peer = (struct end){ .cm_qpn = peer.cm_qpn, .port = SERVICE };
	provider.port = provider.id;
	expected = predict(REQ, data);
	expect_same(HERE, &request, &expected);
	return request;
}

DAT_CONNECTION_EVENT_DATA expect_rtu(enum ibv_mtu mtu)
{
	expect_message(with_byte(predict(RTU, ""), AT_MTU, (uint8_t)mtu));
	return expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
}

void connect_from_client(void)
{
	receive_request("");
	send_message(compose(REP, ""));
	expect_rtu(port_mtu());
}
