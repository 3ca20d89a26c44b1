/* SPDX-License-Identifier: BSD-2-Clause */
/* The original's environment variables keep their defaults and their effect on socket-CM. */
#include <arpa/inet.h>
#include <unistd.h>

#include "socket_peer.h"

TEST(the_defaults)
{
	assert_int_equal(spy.max_inline, 200);
	connect_from_client();
	assert_int_equal(spy.init.pkey_index, 0);
	assert_int_equal(spy.rtr.min_rnr_timer, 12);
	assert_int_equal(spy.rtr.ah_attr.sl, 0);
	assert_true(spy.rts.timeout >= 20);
	assert_int_equal(spy.rts.retry_cnt, 7);
	assert_int_equal(spy.rts.rnr_retry, 7);
	if (spy.rtr.ah_attr.is_global) {
		assert_int_equal(spy.rtr.ah_attr.grh.sgid_index, 0);
		assert_int_equal(spy.rtr.ah_attr.grh.hop_limit, 255);
		assert_int_equal(spy.rtr.ah_attr.grh.traffic_class, 0);
	}
	assert_int_equal(provider_attr.max_private_data_size, MAX_DATA);
	assert_string_equal(named_attribute(&provider_attr, "DAT_IB_PROVIDER_NAME"), "SCM");
}

/* Numbers may be hexadecimal or octal. */
TEST(each_reaches_the_qp,
     .settings = "DAPL_MAX_INLINE=96 DAPL_WR_MAX=0x40 DAPL_IB_MTU=512 DAPL_IB_SL=3 "
		 "DAPL_IB_PKEY=0xffff DAPL_ACK_TIMER=23 DAPL_ACK_RETRY=5 DAPL_RNR_TIMER=011 "
		 "DAPL_RNR_RETRY=6 DAPL_GLOBAL_ROUTING=1 DAPL_HOP_LIMIT=17 DAPL_TCLASS=32")
{
	const int socket = dial(listen_on(&server));
	struct message reply = predict(socket, REP, ""), request;

	assert_int_equal(spy.max_inline, 96);
	assert_int_equal(ia_attr.max_dto_per_ep, 64);
	assert_string_equal(named_attribute(&provider_attr, "DAT_IB_TRANSPORT_MTU"), "512");
	request = compose(socket, REQ, "");
	send_message(socket, &request);
	assert_ok(dat_cr_accept(expect_request(""), server.ep, 0, NULL));
	reply.bytes[AT_MTU] = IBV_MTU_512;
	expect_message(socket, reply);
	send_rtu(socket);

	assert_int_equal(spy.rtr.ah_attr.sl, 3);
	assert_true(spy.rtr.ah_attr.is_global);
	assert_int_equal(spy.rtr.ah_attr.grh.hop_limit, 17);
	assert_int_equal(spy.rtr.ah_attr.grh.traffic_class, 32);
	assert_int_equal(spy.rtr.min_rnr_timer, 9);
	assert_int_equal(spy.rts.timeout, 23);
	assert_int_equal(spy.rts.retry_cnt, 5);
	assert_int_equal(spy.rts.rnr_retry, 6);
	exchange_data(&server, IBV_MTU_512);
}

TEST(limited_retries_end_in_the_right_status,
     .settings = "DAPL_RNR_RETRY=1 DAPL_ACK_TIMER=15 DAPL_ACK_RETRY=0")
{
	/* This peer's QP never leaves its reset state, so it acknowledges nothing. */
	const int socket = connect_from_client();

	post(&client, DAT_DTO_SEND, 1, 8);
	expect_status(client.request_evd, 1, DAT_DTO_ERR_TRANSPORT);
	expect_connection(&client, DAT_CONNECTION_EVENT_BROKEN);
	expect_dropped(socket);

	assert_ok(dat_ep_reset(client.ep));
	connect_sides(&client, &server);
	post(&client, DAT_DTO_SEND, 2, 8);
	expect_status(client.request_evd, 2, DAT_DTO_ERR_RECEIVER_NOT_READY);
	expect_connection(&client, DAT_CONNECTION_EVENT_BROKEN);
	expect_ended(&server);
}

TEST(a_small_send_is_copied_at_once_and_needs_no_key)
{
	uint8_t unregistered[200];
	DAT_LMR_TRIPLET iov = { (uintptr_t)unregistered, sizeof(unregistered), 0 };

	connect_sides(&client, &server);
	fill_pattern(unregistered, sizeof(unregistered), 1);
	assert_ok(try_post_iov(&client, DAT_DTO_SEND, 1, &iov, NULL, 1, 0));
	explicit_bzero(unregistered, sizeof(unregistered));
	post(&server, DAT_DTO_RECEIVE, 2, SLOT_SIZE);
	expect_done(&server, DAT_DTO_RECEIVE, 2, sizeof(unregistered));
	expect_pattern(slot(&server, 2), sizeof(unregistered), 1);
}

static in_addr_t own_address(void)
{
	return ((const struct sockaddr_in *)ia_attr.ia_address_ptr)->sin_addr.s_addr;
}

TEST(the_netdev_gives_the_address, .settings = "DAPL_SCM_NETDEV=lo")
{
	assert_int_equal(own_address(), htonl(INADDR_LOOPBACK));
	connect_to_server();
	exchange_data(&server, port_mtu());
}

TEST(on_roce_the_ports_own_interface_gives_the_address)
{
	connect_from_client();
	skip_unless(spy.rtr.ah_attr.is_global, "the port is not RoCE");
	assert_int_equal(own_address(), inet_addr(harness_value("TEST_ADDRESS")));
}

TEST(too_many_retries_are_lowered_with_a_warning, .bare = true, .settings = "DAPL_ACK_RETRY=99")
{
	capture(STDERR_FILENO);
	open_sides();
	assert_non_null(strstr(captured(STDERR_FILENO), "DAPL_ACK_RETRY"));
	connect_sides(&client, &server);
	assert_int_equal(spy.rts.retry_cnt, 7);
}

/* With one line on stderr that names the variable. */
static DAT_RETURN expect_refusal_over(const char *variable)
{
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	const char *complaint;
	DAT_IA_HANDLE ia;
	DAT_RETURN result;

	capture(STDOUT_FILENO);
	capture(STDERR_FILENO);
	result = dat_ia_open(ia_name, 8, &async_evd, &ia);
	assert_string_equal(captured(STDOUT_FILENO), "");
	complaint = captured(STDERR_FILENO);
	assert_non_null(strstr(complaint, variable));
	assert_string_equal(complaint + strcspn(complaint, "\n"), "\n");
	return result;
}

TEST(a_word_for_a_number_is_refused, .bare = true, .settings = "DAPL_RNR_TIMER=soon")
{
	assert_error(expect_refusal_over("DAPL_RNR_TIMER"), DAT_INVALID_PARAMETER);
}

TEST(a_number_out_of_range_is_refused, .bare = true, .settings = "DAPL_IB_SL=16")
{
	assert_error(expect_refusal_over("DAPL_IB_SL"), DAT_INVALID_PARAMETER);
}

TEST(a_pkey_that_the_port_lacks_is_refused, .bare = true, .settings = "DAPL_IB_PKEY=0x9234")
{
	assert_int_not_equal(expect_refusal_over("DAPL_IB_PKEY"), DAT_SUCCESS);
}

TEST(tracing_goes_to_stderr_when_asked_for, .bare = true, .settings = "DAPL_DBG_TYPE=0xffff")
{
	capture(STDOUT_FILENO);
	capture(STDERR_FILENO);
	open_sides();
	connect_sides(&client, &server);
	assert_string_equal(captured(STDOUT_FILENO), "");
	assert_string_not_equal(captured(STDERR_FILENO), "");
}
