/* SPDX-License-Identifier: BSD-2-Clause */
/* Public and reserved service points, and the requests that they deliver. */
#include <unistd.h>

#include "fixture/fixture.h"

static DAT_RETURN try_listen(struct side *side, DAT_CONN_QUAL qualifier, DAT_PSP_FLAGS flags)
{
	side->qualifier = qualifier;
	return dat_psp_create(side->ia, qualifier, side->cr_evd, flags, &side->psp);
}

static DAT_CR_HANDLE request_through(DAT_HANDLE service_point, DAT_CONN_QUAL qualifier)
{
	DAT_CR_ARRIVAL_EVENT_DATA arrival;

	start_connect(&client, qualifier);
	arrival = expect_event(server.cr_evd, DAT_CONNECTION_REQUEST_EVENT)
			  .event_data.cr_arrival_event_data;
	assert_ptr_equal(arrival.sp_handle.psp_handle, service_point);
	assert_int_equal(arrival.conn_qual, qualifier);
	assert_int_equal(arrival.truncate_flag, DAT_FALSE);
	expect_own_address(arrival.local_ia_address_ptr);
	return arrival.cr_handle;
}

/* Some transports cannot tell the provider's refusal from the consumer's. */
static void expect_turned_away(const struct side *side)
{
	const DAT_EVENT_NUMBER number = next_event(side->connect_evd).event_number;

	if (number != DAT_CONNECTION_EVENT_PEER_REJECTED)
		assert_int_equal(number, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	expect_state(side, DAT_EP_STATE_DISCONNECTED);
}

TEST(a_psp_reports_its_parameters)
{
	DAT_PSP_PARAM param;

	assert_ok(try_listen(&server, unused_qualifier(), DAT_PSP_CONSUMER_FLAG));
	assert_ok(dat_psp_query(server.psp, DAT_PSP_FIELD_ALL, &param));
	assert_ptr_equal(param.ia_handle, server.ia);
	assert_ptr_equal(param.evd_handle, server.cr_evd);
	assert_int_equal(param.conn_qual, server.qualifier);
	assert_int_equal(param.psp_flags, DAT_PSP_CONSUMER_FLAG);
	assert_error(dat_evd_free(server.cr_evd), DAT_INVALID_STATE);
	establish(&client, &server, request_through(server.psp, server.qualifier));
}

TEST(bad_psp_arguments_are_refused)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	struct side wrong = server;

	wrong.cr_evd = server.connect_evd;
	assert_error(try_listen(&wrong, qualifier, DAT_PSP_CONSUMER_FLAG), DAT_INVALID_HANDLE);
	assert_error(try_listen(&server, qualifier, (DAT_PSP_FLAGS)7), DAT_INVALID_PARAMETER);
	assert_ok(try_listen(&server, qualifier, DAT_PSP_CONSUMER_FLAG));
}

TEST(a_qualifier_has_one_listener)
{
	const DAT_CONN_QUAL qualifier = listen_on(&server);
	struct side rival = server;

	assert_error(try_listen(&rival, qualifier, DAT_PSP_CONSUMER_FLAG), DAT_CONN_QUAL_IN_USE);
	rival = client;
	assert_error(try_listen(&rival, qualifier, DAT_PSP_CONSUMER_FLAG), DAT_CONN_QUAL_IN_USE);
	assert_true(qualifier >= 1024);
	assert_int_not_equal(listen_on(&client), qualifier);
	connect_sides(&client, &server);
}

/* MVAPICH2 adds 1024 to its process id, and compares the qualifier in the request. */
TEST(a_qualifier_may_exceed_16_bits)
{
	DAT_CONN_QUAL qualifier = 4000000 + (DAT_CONN_QUAL)getpid() % 1000;

	eventually(try_listen(&server, ++qualifier, DAT_PSP_CONSUMER_FLAG) == DAT_SUCCESS);
	establish(&client, &server, request_through(server.psp, qualifier));
}

TEST(freeing_a_psp_releases_the_qualifier_but_no_connection)
{
	struct side second = with_new_ep(&client);

	connect_sides(&client, &server);
	assert_ok(dat_psp_free(server.psp));
	exchange(&client, &server);
	start_connect(&second, server.qualifier);
	expect_connection(&second, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);

	assert_ok(try_listen(&client, server.qualifier, DAT_PSP_CONSUMER_FLAG));
	second = with_new_ep(&client);
	server = with_new_ep(&server);
	establish(&server, &second, request_connection(&server, &client));
}

TEST(a_request_outlives_its_psp)
{
	DAT_CR_HANDLE cr = request_connection(&client, &server);

	assert_ok(dat_psp_free(server.psp));
	establish(&client, &server, cr);
	exchange(&client, &server);
}

TEST(a_failed_accept_leaves_the_request_usable)
{
	const struct side second = with_new_ep(&client), acceptor = with_new_ep(&server);
	DAT_CR_HANDLE cr;

	connect_sides(&client, &server);
	cr = request_connection(&second, &server);
	assert_error(dat_cr_accept(cr, DAT_HANDLE_NULL, 0, NULL), DAT_INVALID_HANDLE);
	assert_error(dat_cr_accept(cr, server.ep, 0, NULL), DAT_INVALID_STATE);
	establish(&second, &acceptor, cr);
	assert_error(dat_cr_reject(cr, 0, NULL), DAT_INVALID_HANDLE);
	exchange(&client, &server);
	exchange(&second, &acceptor);
}

TEST(a_full_evd_turns_the_request_away)
{
	server.cr_evd = new_evd(&server, 2, DAT_EVD_CR_FLAG | DAT_EVD_SOFTWARE_FLAG);
	const DAT_COUNT length = query_evd(server.cr_evd).evd_qlen;

	for (DAT_COUNT i = 0; i < length; i++)
		assert_ok(try_signal(server.cr_evd, 0));
	start_connect(&client, listen_on(&server));
	expect_turned_away(&client);
	expect_no_event(client.connect_evd);

	for (DAT_COUNT i = 0; i < length; i++)
		expect_signal(server.cr_evd, 0);
	assert_ok(dat_ep_reset(client.ep));
	connect_sides(&client, &server);
}

static DAT_CR_HANDLE request_with_provider_ep(void)
{
	DAT_CR_HANDLE cr;

	assert_int_equal(provider_attr.ep_creator, DAT_PSP_CREATES_EP_IFASKED);
	assert_ok(try_listen(&server, unused_qualifier(), DAT_PSP_PROVIDER_FLAG));
	cr = request_through(server.psp, server.qualifier);
	server.ep = query_cr(cr).local_ep_handle;
	expect_state(&server, DAT_EP_STATE_TENTATIVE_CONNECTION_PENDING);
	return cr;
}

TEST(the_provider_makes_an_ep_when_asked)
{
	const DAT_EP_PARAM param = query_ep(server.ep);
	DAT_CR_HANDLE cr = request_with_provider_ep();

	assert_null(query_ep(server.ep).pz_handle);
	assert_ok(dat_ep_modify(server.ep,
				DAT_EP_FIELD_PZ_HANDLE | DAT_EP_FIELD_RECV_EVD_HANDLE |
					DAT_EP_FIELD_REQUEST_EVD_HANDLE |
					DAT_EP_FIELD_CONNECT_EVD_HANDLE,
				&param));
	assert_ok(dat_cr_accept(cr, DAT_HANDLE_NULL, 0, NULL));
	expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
	exchange(&client, &server);
	assert_ok(dat_ep_free(server.ep));
}

TEST(a_reject_destroys_the_ep_that_the_provider_made)
{
	assert_ok(dat_cr_reject(request_with_provider_ep(), 0, NULL));
	assert_error(dat_ep_free(server.ep), DAT_INVALID_HANDLE);
	expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
}

static DAT_RSP_HANDLE reserve(DAT_CONN_QUAL qualifier)
{
	DAT_RSP_HANDLE rsp;

	assert_ok(dat_rsp_create(server.ia, qualifier, server.ep, server.cr_evd, &rsp));
	expect_state(&server, DAT_EP_STATE_RESERVED);
	return rsp;
}

TEST(an_rsp_holds_its_ep_until_freed)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	DAT_RSP_HANDLE rsp = reserve(qualifier), second;
	DAT_RSP_PARAM param;

	assert_ok(dat_rsp_query(rsp, DAT_RSP_FIELD_ALL, &param));
	assert_ptr_equal(param.ia_handle, server.ia);
	assert_ptr_equal(param.evd_handle, server.cr_evd);
	assert_ptr_equal(param.ep_handle, server.ep);
	assert_int_equal(param.conn_qual, qualifier);
	assert_error(dat_ep_free(server.ep), DAT_INVALID_STATE);
	assert_error(try_connect(&server, qualifier, DEADLINE, 0, NULL), DAT_INVALID_STATE);
	assert_error(
		dat_rsp_create(server.ia, unused_qualifier(), server.ep, server.cr_evd, &second),
		DAT_INVALID_STATE);

	assert_ok(dat_rsp_free(rsp));
	expect_state(&server, DAT_EP_STATE_UNCONNECTED);
	connect_sides(&client, &server);
}

TEST(an_rsp_takes_one_request)
{
	const struct side second = with_new_ep(&client);
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	DAT_RSP_HANDLE rsp = reserve(qualifier);
	DAT_CR_HANDLE cr = request_through(rsp, qualifier);

	assert_ptr_equal(query_cr(cr).local_ep_handle, server.ep);
	expect_state(&server, DAT_EP_STATE_PASSIVE_CONNECTION_PENDING);
	assert_ok(dat_cr_accept(cr, DAT_HANDLE_NULL, 0, NULL));
	expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);

	start_connect(&second, qualifier);
	expect_turned_away(&second);
	expect_no_event(server.cr_evd);
	assert_ok(dat_rsp_free(rsp));
	exchange(&client, &server);
}

TEST(a_reject_gives_the_reserved_ep_back)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	DAT_RSP_HANDLE rsp = reserve(qualifier);

	assert_ok(dat_cr_reject(request_through(rsp, qualifier), 0, NULL));
	expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
	expect_state(&server, DAT_EP_STATE_UNCONNECTED);
	assert_ok(dat_rsp_free(rsp));
	assert_ok(dat_ep_reset(client.ep));
	connect_sides(&client, &server);
}

TEST(a_failed_rsp_leaves_the_ep_unconnected)
{
	DAT_RSP_HANDLE rsp;

	assert_error(dat_rsp_create(server.ia, listen_on(&server), server.ep, server.cr_evd, &rsp),
		     DAT_CONN_QUAL_IN_USE);
	connect_sides(&client, &server);
}
