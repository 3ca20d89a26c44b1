/* SPDX-License-Identifier: BSD-2-Clause */
/* A requester that is malformed, slow or gone costs the listener that one connection. */
#include "socket_peer.h"

static void expect_listener_unharmed(void)
{
	expect_no_event(server.cr_evd);
	server = with_new_ep(&server);
	connect_sides(&client, &server);
	exchange(&client, &server);
}

TEST(a_malformed_request_never_reaches_the_consumer)
{
	static const struct {
		enum offset at;
		unsigned int value;
	} faults[] = {
		{ AT_VERSION, 0 },
		{ AT_VERSION, 5 },
		{ AT_OP, 0 },
		{ AT_OP, REP },
		{ AT_OP, REJ_USER },
		{ AT_OP, RTU },
		{ AT_OP, 0x0101 },
		{ AT_DATA_SIZE, MAX_DATA + 1 },
		{ AT_DATA_SIZE, 0xffff },
		{ AT_MTU, 0x0600 },
		{ AT_MTU, 0xff00 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		const int socket = dial(listen_on(&server));
		struct message request = compose(socket, REQ, LONGEST_DATA);

		put16(&request, faults[i].at, faults[i].value);
		send_message(socket, &request);
		expect_dropped(socket);
	}
	expect_listener_unharmed();
}

TEST(a_truncated_request_never_reaches_the_consumer)
{
	static const size_t sizes[] = { 0, 1, HEADER_SIZE - 1, HEADER_SIZE, HEADER_SIZE + 2 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		const int socket = dial(listen_on(&server));

		send_bytes(socket, compose(socket, REQ, "abc").bytes, sizes[i]);
		assert_int_equal(shutdown(socket, SHUT_WR), 0);
		expect_dropped(socket);
	}
	expect_listener_unharmed();
}

/* One peer stops at each stage of the handshake. */
static void stall_everywhere(int sockets[static 4])
{
	for (size_t i = 0; i < 3; i++) {
		static const size_t sizes[] = { 0, 20, HEADER_SIZE };

		sockets[i] = dial(listen_on(&server));
		send_bytes(sockets[i], compose(sockets[i], REQ, "never sent").bytes, sizes[i]);
	}
	sockets[3] = send_request("");
	accept_with_reply(sockets[3], expect_request(""));
	send_bytes(sockets[3], RTU_BYTES, 2);
}

TEST(stalled_and_silent_peers_hold_up_no_other)
{
	int sockets[4];

	stall_everywhere(sockets);
	for (int i = 0; i < 50; i++)
		dial(server.qualifier);
	expect_listener_unharmed();
	expect_idle();
	close_ia(&server, DAT_CLOSE_ABRUPT_FLAG);
	for (size_t i = 0; i < ARRAY_SIZE(sockets); i++)
		expect_dropped(sockets[i]);
}

TEST(a_handshake_has_a_deadline_and_a_connection_has_none,
     .settings = "DAPL_HANDSHAKE_TIMEOUT_MS=1000")
{
	const int connected = connect_to_server();
	int sockets[4];

	server = with_new_ep(&server);
	stall_everywhere(sockets);
	for (size_t i = 0; i < ARRAY_SIZE(sockets); i++)
		expect_dropped(sockets[i]);
	expect_connection(&server, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
	expect_state(&server, DAT_EP_STATE_DISCONNECTED);
	expect_silence(connected);
	expect_listener_unharmed();
}

TEST(anything_but_an_rtu_fails_the_accept)
{
	static const char *const endings[] = { NULL, "\x00\x09\x00\x01", DISCONNECT_BYTES };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		const int socket = send_request("");

		post(&server, DAT_DTO_RECEIVE, i, 8);
		accept_with_reply(socket, expect_request(""));
		if (endings[i])
			send_bytes(socket, endings[i], 4);
		else
			assert_int_equal(shutdown(socket, SHUT_WR), 0);
		expect_connection(&server, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
		expect_status(server.recv_evd, i, DAT_DTO_ERR_FLUSHED);
		expect_dropped(socket);
		assert_ok(dat_ep_reset(server.ep));
	}
	expect_listener_unharmed();
}

/* Writing to such a socket raises SIGPIPE unless the provider prevents it. */
TEST(a_peer_may_vanish_before_the_answer)
{
	DAT_CR_HANDLE requests[2];

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		const int socket = send_request("");

		requests[i] = expect_request("");
		hang_up_with_reset(socket);
	}
	expect_idle();
	assert_ok(dat_cr_reject(requests[0], 2, "no"));
	if (dat_cr_accept(requests[1], server.ep, 0, NULL) == DAT_SUCCESS)
		expect_connection(&server, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
	expect_listener_unharmed();
}

TEST(a_datagram_request_makes_no_reliable_connection)
{
	const int socket = dial(listen_on(&server));
	struct message request = compose(socket, REQ, "");
	DAT_EVENT event;

	request.bytes[AT_QP_TYPE] = IBV_QPT_UD;
	send_message(socket, &request);
	event = expect_event(server.cr_evd, DAT_IB_UD_CONNECTION_REQUEST_EVENT);
	assert_error(
		dat_cr_accept(event.event_data.cr_arrival_event_data.cr_handle, server.ep, 0, NULL),
		DAT_INVALID_HANDLE);
	expect_listener_unharmed();
}
