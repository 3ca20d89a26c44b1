/* SPDX-License-Identifier: BSD-2-Clause */
/* Passing a connection request to another service point. */
#include "fixture/iwarp.h"

/* The server's IA again, with a request EVD and an EP of its own, and no service point yet. */
static struct side colleague(DAT_COUNT evd_length)
{
	struct side side = with_new_ep(&server);

	side.cr_evd = new_evd(&server, evd_length, DAT_EVD_CR_FLAG | DAT_EVD_SOFTWARE_FLAG);
	side.psp = DAT_HANDLE_NULL;
	return side;
}

TEST(the_request_arrives_whole_under_a_new_handle)
{
	struct side other = colleague(4);
	uint8_t data[32];

	fill_pattern(data, sizeof(data), 7);
	assert_ok(try_connect(&client, listen_on(&server), DEADLINE, sizeof(data), data));

	DAT_CR_HANDLE cr = next_request(&server);
	const DAT_CR_PARAM before = query_cr(cr);

	assert_ok(dat_cr_handoff(cr, listen_on(&other)));
	assert_error(dat_cr_handoff(cr, other.qualifier), DAT_INVALID_HANDLE);

	const DAT_CR_ARRIVAL_EVENT_DATA arrival =
		expect_event(other.cr_evd, DAT_CONNECTION_REQUEST_EVENT)
			.event_data.cr_arrival_event_data;
	const DAT_CR_PARAM after = query_cr(arrival.cr_handle);

	assert_ptr_equal(arrival.sp_handle.psp_handle, other.psp);
	assert_int_equal(arrival.conn_qual, other.qualifier);
	assert_int_equal(after.private_data_size, before.private_data_size);
	assert_int_equal(after.remote_port_qual, before.remote_port_qual);
	expect_pattern(after.private_data, sizeof(data), 7);
	expect_own_address(after.remote_ia_address_ptr);
	establish(&client, &other, arrival.cr_handle);
	exchange(&client, &other);
}

TEST(a_failure_leaves_the_request_to_be_answered)
{
	struct side other = colleague(1);
	DAT_CR_HANDLE cr = request_connection(&client, &server);

	assert_error(dat_cr_handoff(cr, unused_qualifier()), DAT_INVALID_PARAMETER);
	assert_error(dat_cr_handoff(cr, listen_on(&client)), DAT_INVALID_PARAMETER);
	for (DAT_COUNT i = 0; i < query_evd(other.cr_evd).evd_qlen; i++)
		assert_ok(try_signal(other.cr_evd, 0));
	assert_error(dat_cr_handoff(cr, listen_on(&other)), DAT_INSUFFICIENT_RESOURCES);
	establish(&client, &server, cr);
	exchange(&client, &server);
}

TEST(a_reserved_ep_is_claimed_and_let_go)
{
	struct side other = colleague(4);
	const DAT_CONN_QUAL reserved = unused_qualifier();
	DAT_RSP_HANDLE rsp;

	assert_ok(dat_rsp_create(other.ia, reserved, other.ep, other.cr_evd, &rsp));
	assert_ok(dat_cr_handoff(request_connection(&client, &server), reserved));

	DAT_CR_HANDLE cr = next_request(&other);

	assert_ptr_equal(query_cr(cr).local_ep_handle, other.ep);
	assert_error(dat_cr_handoff(cr, reserved), DAT_INVALID_PARAMETER);
	assert_ok(dat_cr_handoff(cr, server.qualifier));
	expect_state(&other, DAT_EP_STATE_UNCONNECTED);
	cr = next_request(&server);
	assert_null(query_cr(cr).local_ep_handle);
	assert_ok(dat_cr_reject(cr, 0, NULL));
	expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
}

TEST(the_requester_may_give_up_afterwards)
{
	skip_unless(!is_iwarp(), "on iWARP, a request cannot be withdrawn");

	struct side other = colleague(4);

	assert_ok(dat_cr_handoff(request_connection(&client, &server), listen_on(&other)));
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	sleep_for(QUIET);
	assert_ok(dat_cr_handoff(next_request(&other), server.qualifier));
	assert_ok(dat_cr_accept(next_request(&server), server.ep, 0, NULL));
	expect_connection(&server, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
}
