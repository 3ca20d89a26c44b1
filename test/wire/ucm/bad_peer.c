/* SPDX-License-Identifier: BSD-2-Clause */
/* UCM drops what is malformed or meant for another connection, and is none the worse. */
#include "datagram_peer.h"

static struct message cut_to(struct message message, size_t size)
{
	message.size = size;
	return message;
}

static struct message flipped(struct message message, enum offset at)
{
	return with_byte(message, at, message.bytes[at] ^ 0x40);
}

static void expect_all_dropped(void)
{
	expect_silence();
	expect_no_event(server.cr_evd);
	expect_no_event(server.connect_evd);
	expect_no_event(client.connect_evd);
	expect_no_event(server.async_evd);
}

UCM_TEST(short_long_old_and_unknown_messages, "")
{
	static const size_t sizes[] = {
		0, 1, 4, HEADER_SIZE - 1, HEADER_SIZE + MAX_DATA + 1, 1024
	};
	static const uint8_t ops[] = { 0, 8, 15, 17, 255 };

	begin_as_active();
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		send_message(cut_to(compose(REQ, LONGEST_DATA), sizes[i]));
	send_message(with_byte(compose(REQ, ""), AT_VERSION + 1, 0));
	send_message(with_byte(compose(REQ, ""), AT_VERSION + 1, 5));
	send_message(with_byte(compose(REQ, ""), AT_OP, 1));
	expect_all_dropped();

	receive_request("");
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		send_message(with_byte(compose(REP, ""), AT_OP + 1, ops[i]));
	expect_all_dropped();
	send_message(compose(REP, ""));
	expect_rtu(port_mtu());
}

/* With one buffer, a message lands on the bytes of the one before. */
UCM_TEST(only_data_that_came_is_delivered, "DAPL_UCM_QP_SIZE=1")
{
	static const struct {
		const char *sent;
		unsigned int size_field;
		const char *delivered;
	} cases[] = { { LONGEST_DATA, 0xffff, LONGEST_DATA },
		      { "abc", MAX_DATA, "abc" },
		      { "", 69, "" },
		      { "abcdef", 2, "ab" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		begin_as_active();
		send_message(with_size_field(compose(REQ, cases[i].sent), cases[i].size_field));
		expect_request(cases[i].delivered);
	}
}

UCM_TEST(every_part_of_the_routing_must_match, "")
{
	static const enum offset parts[] = { AT_SOURCE_PORT,
					     AT_DESTINATION_PORT,
					     AT_SOURCE_CM_QPN + 2,
					     AT_DESTINATION_CM_QPN + 2,
					     AT_SOURCE_ID + 3,
					     AT_DESTINATION_ID,
					     AT_DESTINATION_ID + 1,
					     AT_DESTINATION_ID + 3,
					     AT_LID };

	connect_to_server();
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		send_message(flipped(compose(DREQ, ""), parts[i]));
	if (route_to_self(0).is_global)
		send_message(flipped(compose(DREQ, ""), AT_GID + 15));
	expect_all_dropped();

	/* But for the ports' upper bytes. */
	send_message(
		flipped(flipped(compose(DREQ, ""), AT_SOURCE_PORT_HIGH), AT_DESTINATION_PORT_HIGH));
	expect_message(predict(DREP, ""));
	expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
}

UCM_TEST(without_our_id_the_ports_find_the_connection, "")
{
	struct message message;

	accept_with_reply(send_request(""));
	message = compose(RTU, "");
	put32(&message, AT_DESTINATION_ID, 0);
	send_message(message);
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);

	receive_request("");
	message = compose(REP, "");
	put32(&message, AT_DESTINATION_ID, 0);
	send_message(message);
	expect_rtu(port_mtu());
}

UCM_TEST(messages_for_no_connection_get_no_answer, "")
{
	begin_as_active();
	for (provider.id = 0; provider.id < 2; provider.id++)
		for (enum op op = REP; op <= DREP; op++)
			send_message(compose(op, ""));
	expect_all_dropped();
}

UCM_TEST(requests_that_differ_only_above_16_bits_are_two, "")
{
	send_request("one");
	peer.id = peer.port += 0x10000;
	send_message(repeated(compose(REQ, "two"), 1));
	expect_request("two");
}

UCM_TEST(an_old_peers_request_has_no_upper_port_byte_or_mtu, "")
{
	struct message reply;

	begin_as_active();
	send_message(with_byte(with_byte(compose(REQ, "old"), AT_VERSION + 1, 7), AT_MTU, 0xee));
	assert_ok(dat_cr_accept(expect_request("old"), server.ep, 0, NULL));
	reply = receive_answer();
	assert_int_equal(reply.bytes[AT_DESTINATION_PORT_HIGH], 0);
	assert_int_equal(reply.bytes[AT_MTU],
			 port_mtu() < IBV_MTU_2048 ? port_mtu() : IBV_MTU_2048);
	send_rtu();
}

UCM_TEST(a_request_for_an_impossible_qp_is_rejected, "")
{
	static const enum offset parts[] = { AT_MTU, AT_QPN, AT_QP_TYPE };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		begin_as_active();
		send_message(flipped(compose(REQ, ""), parts[i]));
		assert_int_equal(receive_answer().bytes[AT_OP + 1], REJ_CM);
	}
	expect_all_dropped();
}

UCM_TEST(a_request_from_no_port_is_dropped, "")
{
	struct message request;

	begin_as_active();
	request = compose(REQ, "");
	memset(request.bytes + AT_GID, 0, sizeof(union ibv_gid));
	put16(&request, AT_LID, 0xffff);
	send_message(request);
	expect_all_dropped();
}
