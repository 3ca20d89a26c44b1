/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider as the passive side of socket-CM, before a peer that keeps to the protocol. */
#include <sys/param.h>

#include "socket_peer.h"

TEST(req_rep_and_rtu)
{
	const int socket = send_request(LONGEST_DATA);
	DAT_CR_HANDLE cr = expect_request(LONGEST_DATA);

	expect_silence(socket);
	assert_ok(dat_cr_accept(cr, server.ep, MAX_DATA, LONGEST_DATA));
	expect_message(socket, predict(socket, REP, LONGEST_DATA));
	expect_no_event(server.connect_evd);
	send_rtu(socket);
	exchange_data(&server, port_mtu());
	expect_silence(socket);
}

TEST(the_port_is_the_qualifier_plus_1000_in_16_bits)
{
	DAT_PSP_HANDLE psp;

	assert_error(dat_psp_create(server.ia, 65536 - PORT_OFFSET, server.cr_evd,
				    DAT_PSP_CONSUMER_FLAG, &psp),
		     DAT_INVALID_PARAMETER);
	server.qualifier = unused_qualifier() + 61 * 65536ULL;
	assert_ok(dat_psp_create(server.ia, server.qualifier, server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				 &server.psp));
	connect_to_server();
}

TEST(a_port_of_another_program_is_in_use)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	DAT_PSP_HANDLE psp;

	listen_for(qualifier);
	assert_code(
		dat_psp_create(server.ia, qualifier, server.cr_evd, DAT_PSP_CONSUMER_FLAG, &psp),
		DAT_CONN_QUAL_IN_USE);
}

TEST(the_smaller_mtu_and_read_depth_win)
{
	const int socket = dial(listen_on(&server));
	struct message request = compose(socket, REQ, ""), reply = predict(socket, REP, "");

	request.bytes[AT_MTU] = reply.bytes[AT_MTU] = IBV_MTU_512;
	request.bytes[AT_READ_DEPTH] = 2;
	send_message(socket, &request);
	assert_ok(dat_cr_accept(expect_request(""), server.ep, 0, NULL));
	expect_message(socket, reply);
	send_rtu(socket);
	assert_int_equal(spy.rts.max_rd_atomic, 2);
	assert_int_equal(spy.rtr.max_dest_rd_atomic, 4);
	assert_int_equal(query_ep(server.ep).ep_attr.max_rdma_read_out, 2);
	exchange_data(&server, IBV_MTU_512);
}

/* A byte that no field uses shows that a reject echoes the request. */
static struct message send_marked_request(int socket, enum op answer_op)
{
	struct message message = compose(socket, REQ, "abc");

	message.bytes[100] = 0x77;
	send_message(socket, &message);
	put16(&message, AT_OP, answer_op);
	return message;
}

TEST(a_reject_echoes_the_request)
{
	const int socket = dial(listen_on(&server));
	struct message reject = send_marked_request(socket, REJ_USER);

	put16(&reject, AT_DATA_SIZE, 2);
	memcpy(reject.bytes + HEADER_SIZE, "no", 2);
	assert_ok(dat_cr_reject(expect_request("abc"), 2, "no"));
	expect_bytes(socket, reject.bytes, HEADER_SIZE + 2);
	expect_eof(socket);
}

TEST(a_full_evd_gives_rej_cm)
{
	struct message reject;
	int socket;

	server.cr_evd = new_evd(&server, 1, DAT_EVD_CR_FLAG | DAT_EVD_SOFTWARE_FLAG);
	eventually(try_signal(server.cr_evd, 0) != DAT_SUCCESS);
	socket = dial(listen_on(&server));
	reject = send_marked_request(socket, REJ_CM);
	put16(&reject, AT_DATA_SIZE, 0);
	expect_bytes(socket, reject.bytes, HEADER_SIZE);
	expect_eof(socket);
}

TEST(split_segments_are_reassembled)
{
	const int socket = dial(listen_on(&server));
	const struct message request = compose(socket, REQ, "in pieces");

	send_in_pieces(socket, request.bytes, request.size);
	accept_with_reply(socket, expect_request("in pieces"));
	send_in_pieces(socket, RTU_BYTES, 4);
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
	exchange_data(&server, port_mtu());
}

/* The two more header bytes are a copy of the start of the private data. */
static void lengthen_header(struct message *message)
{
	memmove(message->bytes + OLD_HEADER_SIZE, message->bytes + HEADER_SIZE, MAX_DATA);
	message->size += OLD_HEADER_SIZE - HEADER_SIZE;
}

TEST(the_second_attempt_of_the_original_is_understood)
{
	static const char *const samples[] = { "", "a", "abc", LONGEST_DATA };

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		const int socket = dial(listen_on(&server));
		struct message request = compose(socket, REQ, samples[i]);

		lengthen_header(&request);
		send_message(socket, &request);
		server = with_new_ep(&server);
		accept_with_reply(socket, expect_request(samples[i]));
		send_rtu(socket);
		exchange_data(&server, port_mtu());
	}
}

/* Version 7 brought the read depth, 8 the shorter header, and 9 the MTU. */
static void connect_as_version(unsigned int version)
{
	const int socket = dial(listen_on(&server));
	const size_t header_size = version < 8 ? OLD_HEADER_SIZE : HEADER_SIZE;
	struct message request = compose(socket, REQ, "old"), reply;

	put16(&request, AT_VERSION, version);
	if (version < 9)
		request.bytes[AT_MTU] = 0;
	if (version < 8)
		lengthen_header(&request);
	if (version < 7)
		request.bytes[AT_READ_DEPTH] = 0;
	send_message(socket, &request);
	server = with_new_ep(&server);
	assert_ok(dat_cr_accept(expect_request("old"), server.ep, 3, "new"));

	reply = receive_message(socket);
	assert_int_equal(reply.size, header_size + 3);
	assert_int_equal(reply.bytes[AT_OP + 1], REP);
	assert_memory_equal(reply.bytes + header_size, "new", 3);
	send_rtu(socket);
	assert_int_equal(spy.rts.max_rd_atomic, 4);
	exchange_data(&server, version < 9 ? MIN(IBV_MTU_2048, port_mtu()) : port_mtu());
}

TEST(versions_from_6_up_are_served)
{
	for (unsigned int version = 6; version <= 10; version++)
		connect_as_version(version);
}

TEST(the_peer_address_is_the_sockets_not_the_messages)
{
	const int socket = dial(listen_on(&server));
	struct message request = compose(socket, REQ, "");

	request.bytes[AT_SOCKET_ADDRESS + 7] ^= 0x40;
	send_message(socket, &request);
	accept_with_reply(socket, expect_request(""));
	send_rtu(socket);
	expect_own_address(query_ep(server.ep).remote_ia_address_ptr);
}

TEST(a_disconnect_is_a_marker_and_a_close)
{
	for (int flags = DAT_CLOSE_ABRUPT_FLAG; flags <= DAT_CLOSE_GRACEFUL_FLAG; flags++) {
		const int socket = connect_to_server();

		assert_ok(dat_ep_disconnect(server.ep, (DAT_CLOSE_FLAGS)flags));
		expect_bytes(socket, DISCONNECT_BYTES, 4);
		expect_eof(socket);
		expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
		assert_ok(dat_ep_reset(server.ep));
	}
}

TEST(an_rtu_and_a_marker_may_share_a_segment)
{
	const int socket = send_request("");

	accept_with_reply(socket, expect_request(""));
	send_bytes(socket, RTU_BYTES DISCONNECT_BYTES, 8);
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
}
