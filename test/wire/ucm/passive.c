/* SPDX-License-Identifier: BSD-2-Clause */
/* UCM as the passive side: each byte that it answers, to a request and to its repeats. */
#include "datagram_peer.h"

static void expect_reject(enum op op, const char *data)
{
	const struct message reject = receive_answer(), expected = predict(op, data);

	assert_int_equal(provider.data_qpn, 0);
	assert_int_equal(reject.size, expected.size);
	assert_memory_equal(reject.bytes, expected.bytes, expected.size);
}

static void expect_no_request(void)
{
	DAT_EVENT event;

	expect_silence();
	assert_error(dat_evd_dequeue(server.cr_evd, &event), DAT_QUEUE_EMPTY);
}

UCM_TEST(request_reply_and_ready, "")
{
	accept_with_reply(send_request(LONGEST_DATA));
	expect_no_event(server.connect_evd);
	/* OFED DAPL leaves the request's size in it. */
	send_message(with_size_field(compose(RTU, ""), MAX_DATA));
	assert_int_equal(
		expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED).private_data_size, 0);
	assert_int_equal(query_ep(server.ep).remote_port_qual, PEER_ID);
	exchange_data(&server, port_mtu());
	expect_silence();
}

UCM_TEST(the_reply_has_our_depth_and_the_smaller_mtu, "")
{
	struct message reply;

	begin_as_active();
	send_message(with_byte(with_byte(compose(REQ, ""), AT_READ_DEPTH, 1), AT_MTU, IBV_MTU_256));
	assert_ok(dat_cr_accept(expect_request(""), server.ep, 0, NULL));
	reply = receive_answer();
	assert_memory_equal(reply.bytes, with_byte(predict(REP, ""), AT_MTU, IBV_MTU_256).bytes,
			    HEADER_SIZE);
	assert_int_equal(spy.rts.max_rd_atomic, 1);
	send_rtu();
	exchange_data(&server, IBV_MTU_256);
}

UCM_TEST(a_reject_is_repeated_for_a_repeated_request, "")
{
	assert_ok(dat_cr_reject(send_request("abc"), MAX_DATA, LONGEST_DATA));
	expect_reject(REJ_USER, LONGEST_DATA);
	assert_ok(dat_psp_free(server.psp));
	send_message(repeated(compose(REQ, "abc"), 1));
	expect_message(predict(REJ_USER, LONGEST_DATA));
	expect_no_request();
}

UCM_TEST(a_reject_is_forgotten_in_time, "DAPL_UCM_WAIT_TIME=50")
{
	assert_ok(dat_cr_reject(send_request(""), 0, NULL));
	expect_reject(REJ_USER, "");
	sleep_for(2 * QUIET);
	/* Timers run after the messages that woke the provider. */
	expect_silence();
	expect_silence();
	send_message(repeated(compose(REQ, ""), 1));
	expect_request("");
}

/* As from a new process that has an old one's address. */
UCM_TEST(a_first_transmission_or_another_qp_makes_a_new_request, "")
{
	assert_ok(dat_cr_reject(send_request(""), 0, NULL));
	expect_reject(REJ_USER, "");
	send_message(compose(REQ, "second"));
	assert_ok(dat_cr_reject(expect_request("second"), 0, NULL));
	expect_reject(REJ_USER, "");
	peer.data_qpn++;
	send_message(repeated(compose(REQ, "third"), 1));
	expect_request("third");
}

UCM_TEST(a_provider_rejects_what_it_cannot_deliver, "")
{
	struct message request;

	send_request("");
	close_ia(&server, DAT_CLOSE_ABRUPT_FLAG);
	expect_reject(REJ_CM, "");

	/* Now nobody listens. The QP type is the request's, or an old peer gets the wrong event. */
	peer.port = ++peer.id;
	request = compose(REQ, "abc");
	for (uint8_t n = 0; n < 2; n++) {
		send_message(repeated(request, n));
		expect_message(with_byte(no_listener_reject(&request), AT_QP_TYPE, IBV_QPT_RC));
	}
}

UCM_TEST(a_listener_is_found_by_the_receivers_qp_too, "")
{
	struct message request;

	begin_as_active();
	request = compose(REQ, "");
	put32(&request, AT_DESTINATION_CM_QPN, provider.cm_qpn + 1);
	send_message(request);
	expect_message(with_byte(no_listener_reject(&request), AT_QP_TYPE, IBV_QPT_RC));
	expect_no_request();
}

UCM_TEST(while_the_consumer_decides_only_a_peer_that_asks_is_told_to_wait, "")
{
	static const enum op ignored[] = { REQ, REP, REJ_USER, RTU, DREQ, DREP };
	DAT_CR_HANDLE cr = send_request("");
	struct message request = repeated(compose(REQ, ""), 1);

	send_message(request);
	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		send_message(compose(ignored[i], ""));
	expect_no_request();
	memcpy(request.bytes + AT_ALTERNATES, "WAIT", 4);
	send_message(request);
	expect_reject(WAIT, "");
	accept_with_reply(cr);
	send_rtu();
}

UCM_TEST(a_repeated_request_gets_the_reply_again_until_it_is_confirmed, "")
{
	static const enum op ignored[] = { REP, REJ_USER, DREP };

	accept_with_reply(send_request(""));
	send_message(repeated(compose(REQ, ""), 1));
	expect_message(predict(REP, "reply"));
	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		send_message(compose(ignored[i], ""));
	send_rtu();
	send_message(compose(RTU, ""));
	send_message(repeated(compose(REQ, ""), 2));
	expect_no_request();
	expect_no_event(server.connect_evd);
}

UCM_TEST(a_reply_is_repeated_and_then_given_up, "DAPL_UCM_RTU_TIME=20 DAPL_UCM_RETRY=3")
{
	accept_with_reply(send_request(""));
	expect_message(repeated(predict(REP, "reply"), 1));
	expect_message(repeated(predict(REP, "reply"), 2));
	expect_connection(&server, DAT_CONNECTION_EVENT_BROKEN);
	expect_message(predict(DREQ, ""));
}

/* OFED DAPL ignores it, and later finds itself connected to nobody. */
UCM_TEST(a_disconnect_stands_in_for_a_lost_confirmation, "")
{
	accept_with_reply(send_request(""));
	send_message(compose(DREQ, ""));
	expect_message(predict(DREP, ""));
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
}

UCM_TEST(a_request_may_be_withdrawn_before_or_after_the_accept, "")
{
	DAT_CR_HANDLE cr = send_request("");

	send_message(compose(REJ_CM, ""));
	expect_silence();
	assert_ok(dat_cr_accept(cr, server.ep, 0, NULL));
	expect_connection(&server, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);

	assert_ok(dat_ep_reset(server.ep));
	accept_with_reply(send_request(""));
	send_message(compose(REJ_CM, ""));
	expect_connection(&server, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	expect_silence();
}

UCM_TEST(a_repeated_request_is_refused_after_the_ep_is_freed, "")
{
	connect_to_server();
	assert_ok(dat_ep_free(server.ep));
	expect_message(predict(DREQ, ""));
	send_message(repeated(compose(REQ, ""), 1));
	expect_message(predict(REJ_CM, ""));
	expect_no_request();
}

/* OFED DAPL keeps both in one table. */
UCM_TEST(ids_and_services_do_not_collide, "")
{
	connect_from_client();
	server.qualifier = provider.id;
	assert_ok(dat_psp_create(server.ia, server.qualifier, server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				 &server.psp));
	connect_to_server();
}
