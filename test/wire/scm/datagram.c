/* SPDX-License-Identifier: BSD-2-Clause */
/* The handshake of datagram endpoints: it names queue pairs of type 4, and has no farewell. */
#include <arpa/inet.h>

#include "socket_peer.h"

static struct message for_datagrams(struct message message)
{
	message.bytes[AT_QP_TYPE] = IBV_QPT_UD;
	return message;
}

static void expect_destination(const struct side *side, const struct message *sent)
{
	const DAT_EVENT event =
		expect_event(side->connect_evd, DAT_IB_UD_CONNECTION_EVENT_ESTABLISHED);
	DAT_IB_EXTENSION_EVENT_DATA extension;
	uint32_t qpn;

	memcpy(&extension, event.event_extension_data, sizeof(extension));
	memcpy(&qpn, sent->bytes + AT_QPN, sizeof(qpn));
	assert_int_equal(extension.remote_ah.qpn, ntohl(qpn));
	expect_own_address((const DAT_SOCK_ADDR *)&extension.remote_ah.ia_addr);
}

static int receive_datagram_request(void)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	const int listener = listen_for(qualifier);

	use_datagram_ep(&client);
	assert_ok(try_connect(&client, qualifier, DEADLINE, 3, "abc"));

	const int socket = answer(listener);

	expect_message(socket, for_datagrams(predict(socket, REQ, "abc")));
	return socket;
}

TEST(the_active_side_confirms_and_hangs_up)
{
	const int socket = receive_datagram_request();
	const struct message reply = for_datagrams(compose(socket, REP, ""));

	send_message(socket, &reply);
	expect_destination(&client, &reply);

	const struct message confirmation = receive(socket);

	assert_int_equal(confirmation.size, 4);
	assert_memory_equal(confirmation.bytes, RTU_BYTES, 4);
	expect_eof(socket);
}

TEST(a_reply_for_a_connection_resolves_nothing)
{
	const int socket = receive_datagram_request();
	const struct message reply = compose(socket, REP, "");

	send_message(socket, &reply);
	expect_event(client.connect_evd, DAT_IB_UD_CONNECTION_REJECT_EVENT);
	expect_eof(socket);
}

TEST(the_passive_side_hangs_up_when_confirmed)
{
	const int socket = dial(listen_on(&server));
	const struct message request = for_datagrams(compose(socket, REQ, ""));

	use_datagram_ep(&server);
	send_message(socket, &request);

	const DAT_EVENT event = expect_event(server.cr_evd, DAT_IB_UD_CONNECTION_REQUEST_EVENT);

	assert_ok(dat_cr_accept(event.event_data.cr_arrival_event_data.cr_handle, server.ep, 5,
				"reply"));
	expect_message(socket, for_datagrams(predict(socket, REP, "reply")));
	send_bytes(socket, RTU_BYTES, 4);
	expect_destination(&server, &request);
	expect_eof(socket);
}
