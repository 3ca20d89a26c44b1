/* SPDX-License-Identifier: BSD-2-Clause */
/* UCM as the active side: each byte that it sends, and what it makes of each answer. */
#include "datagram_peer.h"

UCM_TEST(the_ia_address_names_the_managers_qp, "")
{
	const uint8_t *address = (const uint8_t *)ia_attr.ia_address_ptr;
	const struct sockaddr_in6 *overlay = (const struct sockaddr_in6 *)ia_attr.ia_address_ptr;

	assert_int_equal(overlay->sin6_family, AF_INET6);
	assert_int_equal(ntohs(overlay->sin6_port), test_port()->attr.lid);
	assert_int_equal(ntohl(overlay->sin6_flowinfo), manager_qp->qp_num);
	assert_memory_equal(address + 24, "\0\0\0\4", 4);
	if (route_to_self(0).is_global)
		assert_true(IN6_IS_ADDR_V4MAPPED(&overlay->sin6_addr));
	assert_int_equal(provider_attr.max_private_data_size, MAX_DATA);
	assert_true(is_provider("UCM"));
}

UCM_TEST(request_reply_and_ready, "")
{
	const struct message request = receive_request(LONGEST_DATA);
	DAT_CONNECTION_EVENT_DATA event;

	/* The first id is 1, and is the port too. */
	assert_memory_equal(request.bytes, "\0\x09\0\x01\0\x01\x12\x34", 8);
	assert_memory_equal(request.bytes + 16, "\0\x44\0\0\0\0\0\x01\0\0\0\0\x04\0\0\0", 16);
	send_message(compose(REP, "short"));
	event = expect_rtu(port_mtu());
	assert_int_equal(event.private_data_size, 5);
	assert_string_equal(event.private_data, "short");
	exchange_data(&client, port_mtu());
	expect_silence();
}

/* OFED DAPL takes the read depth and the size of the data from its own request. */
UCM_TEST(the_reply_decides_depth_mtu_and_data, "")
{
	receive_request("a");
	send_message(with_byte(with_byte(compose(REP, LONGEST_DATA), AT_READ_DEPTH, 1), AT_MTU,
			       IBV_MTU_512));
	assert_string_equal(expect_rtu(IBV_MTU_512).private_data, LONGEST_DATA);
	assert_int_equal(spy.rts.max_rd_atomic, 1);
	assert_int_equal(query_ep(client.ep).ep_attr.max_rdma_read_out, 1);
	exchange_data(&client, IBV_MTU_512);
}

UCM_TEST(a_stale_size_means_no_data, "")
{
	receive_request("abc");
	send_message(with_size_field(compose(REJ_USER, ""), 3));
	assert_int_equal(
		expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED).private_data_size,
		0);

	receive_request("abc");
	send_message(with_size_field(compose(REP, ""), 3));
	assert_int_equal(expect_rtu(port_mtu()).private_data_size, 0);
	send_message(with_size_field(compose(DREQ, ""), 3));
	expect_message(predict(DREP, ""));
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
}

UCM_TEST(a_consumers_reject_brings_its_data_once, "")
{
	DAT_CONNECTION_EVENT_DATA event;

	receive_request("");
	peer.id = PEER_ID;
	send_message(compose(REJ_USER, LONGEST_DATA));
	send_message(compose(REJ_USER, LONGEST_DATA));
	event = expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
	assert_int_equal(event.private_data_size, MAX_DATA);
	assert_string_equal(event.private_data, LONGEST_DATA);
	expect_silence();
	expect_no_event(client.connect_evd);
}

UCM_TEST(any_other_answer_is_a_providers_reject, "")
{
	static const enum op answers[] = { REJ_CM, RTU, DREP, DREQ };
	const struct message request = receive_request("");

	/* This one has no ids, and the QP type of a datagram endpoint. */
	send_message(no_listener_reject(&request));
	expect_connection(&client, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		receive_request("");
		send_message(compose(answers[i], ""));
		expect_connection(&client, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	}
	expect_message(predict(DREP, ""));
	expect_silence();
}

UCM_TEST(a_repeated_reply_gets_the_confirmation_again, "")
{
	connect_from_client();
	send_message(repeated(compose(REP, ""), 1));
	expect_message(predict(RTU, ""));

	/* Not one from a second connection that the peer has made of a repeated request. */
	peer.id++;
	send_message(compose(REP, ""));
	expect_silence();
	expect_no_event(client.connect_evd);
}

UCM_TEST(a_request_is_repeated_ever_later_and_then_given_up,
	 "DAPL_UCM_REP_TIME=20 DAPL_UCM_RETRY=5")
{
	const uint64_t began = now();

	receive_request("");
	for (uint8_t n = 1; n < 5; n++)
		expect_message(predict_repeated_request(n));
	expect_connection(&client, DAT_CONNECTION_EVENT_UNREACHABLE);
	/* Each pause may be a quarter short. */
	assert_true(now() - began >= (20 + 40 + 80 + 160 + 160) * MILLISECONDS * 3 / 4);
	expect_message(predict(REJ_CM, ""));
	expect_silence();
}

/* Without jitter, the repeats would keep the order of the requests. */
UCM_TEST(repeats_do_not_keep_step, "DAPL_UCM_REP_TIME=1000 DAPL_UCM_RETRY=2")
{
	const int count = 24;
	uint32_t previous = 0;
	bool reordered = false;

	for (int i = 0; i < count; i++) {
		client = with_new_ep(&client);
		assert_ok(try_connect_to(peer_address(), SERVICE, ""));
	}
	for (int repeats = 0; repeats < count;) {
		const struct message request = receive();

		if (!request.bytes[AT_RETRIES])
			continue;
		reordered |= get32(&request, AT_SOURCE_ID) < previous;
		previous = get32(&request, AT_SOURCE_ID);
		repeats++;
	}
	assert_true(reordered);
}

UCM_TEST(a_request_that_is_withdrawn_says_so_and_refuses_a_late_reply, "")
{
	struct message withdrawal;

	receive_request("abc");
	assert_ok(dat_ep_free(client.ep));
	withdrawal = predict(REJ_CM, "");
	expect_message(withdrawal);
	send_message(compose(REP, ""));
	expect_message(withdrawal);
}

UCM_TEST(an_old_peer_states_no_mtu_and_may_state_no_depth, "")
{
	const enum ibv_mtu assumed = port_mtu() < IBV_MTU_2048 ? port_mtu() : IBV_MTU_2048;

	for (uint8_t version = 6; version <= 10; version++) {
		struct message reply;

		receive_request("");
		reply = with_byte(with_byte(compose(REP, ""), AT_MTU, 0), AT_READ_DEPTH, 2);
		send_message(with_byte(reply, AT_VERSION + 1, version));
		expect_rtu(assumed);
		assert_int_equal(spy.rtr.path_mtu, assumed);
		assert_int_equal(spy.rts.max_rd_atomic, version == 6 ? 4 : 2);
		assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
		expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
		expect_message(with_byte(predict(DREQ, ""), AT_MTU, (uint8_t)assumed));
		replace_ep(&client, NULL);
	}
}

UCM_TEST(a_reply_that_makes_no_sense_is_refused, "")
{
	static const struct {
		enum offset at;
		uint8_t value;
	} faults[] = { { AT_MTU, 6 }, { AT_QPN, 1 }, { AT_QP_TYPE, IBV_QPT_UD } };

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		struct message refusal;

		receive_request("");
		send_message(with_byte(compose(REP, ""), faults[i].at, faults[i].value));
		expect_connection(&client, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
		refusal = receive();
		assert_int_equal(refusal.bytes[AT_OP + 1], REJ_CM);
		assert_int_equal(get32(&refusal, AT_DESTINATION_ID), PEER_ID);
	}
}

UCM_TEST(service_0_and_addresses_of_ip_are_refused, "")
{
	const struct sockaddr_in ipv4 = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const struct sockaddr_in6 ipv6 = { AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	struct sockaddr_in6 nowhere = *(struct sockaddr_in6 *)peer_address();

	nowhere.sin6_addr = in6addr_any;
	nowhere.sin6_port = 0;
	assert_error(try_connect_to(&ipv4, SERVICE, ""), DAT_INVALID_ADDRESS);
	assert_error(try_connect_to(&ipv6, SERVICE, ""), DAT_INVALID_ADDRESS);
	assert_error(try_connect_to(&nowhere, SERVICE, ""), DAT_INVALID_ADDRESS);
	assert_error(try_connect_to(peer_address(), 0x10000, ""), DAT_INVALID_ADDRESS);
	assert_error(dat_psp_create(server.ia, 0x10000, server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				    &server.psp),
		     DAT_INVALID_PARAMETER);
	connect_from_client();
}
