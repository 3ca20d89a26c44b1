/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider as the active side of socket-CM. */
#include <netinet/tcp.h>
#include <sys/param.h>

#include "socket_peer.h"

/* The true size, in a buffer as long as the original always claimed. */
static void expect_data(DAT_CONNECTION_EVENT_DATA event, const char *data)
{
	const size_t size = strlen(data);

	assert_int_equal(event.private_data_size, size);
	assert_memory_equal(event.private_data, data, size);
	expect_zeros((const char *)event.private_data + size, MAX_DATA - size);
}

static void expect_failure(int socket, DAT_EVENT_NUMBER number)
{
	expect_connection(&client, number);
	expect_dropped(socket);
	assert_ok(dat_ep_reset(client.ep));
}

TEST(req_rep_and_rtu)
{
	static const char *const samples[] = { LONGEST_DATA, "abc" };

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		const int socket = receive_request(samples[i]);
		const struct message reply = compose(socket, REP, samples[i]);

		expect_silence(socket);
		send_message(socket, &reply);
		expect_data(expect_rtu(socket), samples[i]);
		exchange_data(&client, port_mtu());

		assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
		expect_bytes(socket, DISCONNECT_BYTES, 4);
		expect_failure(socket, DAT_CONNECTION_EVENT_DISCONNECTED);
	}
}

TEST(a_split_reply_lowers_the_mtu_and_read_depth)
{
	const int socket = receive_request("");
	struct message reply = compose(socket, REP, "in pieces");

	reply.bytes[AT_MTU] = IBV_MTU_256;
	reply.bytes[AT_READ_DEPTH] = 1;
	send_in_pieces(socket, reply.bytes, reply.size);
	expect_data(expect_rtu(socket), "in pieces");
	assert_int_equal(spy.rts.max_rd_atomic, 1);
	assert_int_equal(query_ep(client.ep).ep_attr.max_rdma_read_out, 1);
	exchange_data(&client, IBV_MTU_256);
}

TEST(a_version_8_reply_has_no_mtu_and_gets_its_version_back)
{
	const int socket = receive_request("");
	struct message reply = compose(socket, REP, "");

	put16(&reply, AT_VERSION, 8);
	reply.bytes[AT_MTU] = 0;
	send_message(socket, &reply);
	expect_bytes(socket, "\x00\x08\x00\x05", 4);
	expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
	exchange_data(&client, MIN(IBV_MTU_2048, port_mtu()));
}

TEST(rej_user_carries_data)
{
	const int socket = receive_request("abc");
	const struct message reject = compose(socket, REJ_USER, "no");

	send_message(socket, &reject);
	hang_up(socket);
	expect_data(expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED), "no");
}

TEST(any_other_op_is_a_non_peer_reject)
{
	static const enum op ops[] = { REJ_CM, REQ, RTU, 0, 0x0102 };

	for (size_t i = 0; i < ARRAY_SIZE(ops); i++) {
		const int socket = receive_request("");
		const struct message reply = compose(socket, ops[i], "");

		send_message(socket, &reply);
		expect_failure(socket, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	}
}

TEST(a_malformed_reply_fails_the_attempt)
{
	static const struct {
		enum offset at;
		unsigned int value;
	} faults[] = { { AT_VERSION, 5 },
		       { AT_DATA_SIZE, MAX_DATA + 1 },
		       { AT_DATA_SIZE, 0xffff },
		       { AT_MTU, 0x0600 } };

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		const int socket = receive_request("");
		struct message reply = compose(socket, REP, LONGEST_DATA "!");
		DAT_EVENT_NUMBER number;

		put16(&reply, AT_DATA_SIZE, MAX_DATA);
		put16(&reply, faults[i].at, faults[i].value);
		send_message(socket, &reply);
		number = next_event(client.connect_evd).event_number;
		if (number != DAT_CONNECTION_EVENT_BROKEN)
			assert_int_equal(number, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
		expect_dropped(socket);
		assert_ok(dat_ep_reset(client.ep));
	}
	connect_from_client();
}

TEST(eof_in_place_of_a_reply_is_broken)
{
	for (size_t sent = 0; sent <= 100; sent += 100) {
		const int socket = receive_request("");

		send_bytes(socket, compose(socket, REP, "").bytes, sent);
		hang_up(socket);
		expect_connection(&client, DAT_CONNECTION_EVENT_BROKEN);
		assert_ok(dat_ep_reset(client.ep));
	}
}

/* The original's retry has two bytes too many. */
TEST(a_listener_that_starts_late_gets_a_clean_request)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	int socket;

	assert_ok(try_connect(&client, qualifier, DAT_TIMEOUT_INFINITE, 3, "abc"));
	sleep_for(QUIET);
	socket = answer(listen_for(qualifier));
	expect_message(socket, predict(socket, REQ, "abc"));
}

TEST(a_stalled_listener_times_out_and_holds_up_no_other)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	const int listener = listen_for(qualifier);
	struct side other = client;
	int socket;

	other.connect_evd = new_evd(&client, 4, DAT_EVD_CONNECTION_FLAG);
	other = with_new_ep(&other);
	assert_ok(try_connect(&client, qualifier, SECONDS, 0, NULL));
	socket = answer(listener);
	expect_message(socket, predict(socket, REQ, ""));
	send_bytes(socket, compose(socket, REP, "never sent").bytes, HEADER_SIZE);
	connect_sides(&other, &server);
	expect_failure(socket, DAT_CONNECTION_EVENT_TIMED_OUT);
}

TEST(a_withdrawn_attempt_closes_the_socket)
{
	const int socket = receive_request("");

	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_failure(socket, DAT_CONNECTION_EVENT_DISCONNECTED);
}

TEST(once_connected_anything_is_a_disconnect)
{
	int socket = connect_from_client();

	send_bytes(socket, DISCONNECT_BYTES, 4);
	expect_bytes(socket, DISCONNECT_BYTES, 4);
	expect_failure(socket, DAT_CONNECTION_EVENT_DISCONNECTED);

	socket = connect_from_client();
	send_bytes(socket, "x", 1);
	expect_failure(socket, DAT_CONNECTION_EVENT_DISCONNECTED);

	hang_up(connect_from_client());
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	assert_ok(dat_ep_reset(client.ep));

	hang_up_with_reset(connect_from_client());
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
}

/* The provider's end of a connection is in this process too. */
static int other_end(int socket)
{
	struct sockaddr_in own = { 0 }, far = { 0 };
	socklen_t size = sizeof(own);

	assert_int_equal(getsockname(socket, (struct sockaddr *)&own, &size), 0);
	for (int candidate = 0; candidate < 1024; candidate++) {
		size = sizeof(far);
		if (!getpeername(candidate, (struct sockaddr *)&far, &size) &&
		    !memcmp(&own, &far, sizeof(own)))
			return candidate;
	}
	fail_at(HERE, "no socket is connected to %d", socket);
}

static int option(int socket, int level, int name)
{
	socklen_t size = sizeof(int);
	int value = 0;

	assert_int_equal(getsockopt(socket, level, name, &value, &size), 0);
	return value;
}

TEST(both_ends_notice_a_dead_host_and_delay_nothing)
{
	const int ends[] = { other_end(connect_from_client()), other_end(connect_to_server()) };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		assert_true(option(ends[i], SOL_SOCKET, SO_KEEPALIVE));
		assert_true(option(ends[i], IPPROTO_TCP, TCP_NODELAY));
	}
}
