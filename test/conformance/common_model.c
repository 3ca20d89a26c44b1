/* SPDX-License-Identifier: BSD-2-Clause */
/* Common service points, and connecting by a socket address. */
#include "fixture/fixture.h"

static DAT_COMM stream = { AF_INET, SOCK_STREAM, IPPROTO_TCP };
static struct sockaddr_storage address;
static DAT_CSP_HANDLE csp;

/* In UCM's address, the LID has the usual place of the port. */
static in_port_t *port_in(void *any)
{
	struct sockaddr_in6 *overlay = any;

	return is_provider("UCM") ? (in_port_t *)&overlay->sin6_scope_id : &overlay->sin6_port;
}

/* Sets the address to the IA's own, with the port of a free qualifier. */
static DAT_CONN_QUAL choose_address(void)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();

	stream.domain = ia_attr.ia_address_ptr->sa_family;
	memcpy(&address, ia_attr.ia_address_ptr, address_size());
	*port_in(&address) = htons((uint16_t)(qualifier + (is_provider("SCM") ? 1000 : 0)));
	return qualifier;
}

static DAT_RETURN try_listen(DAT_COMM *comm)
{
	return dat_csp_create(server.ia, comm, (DAT_IA_ADDRESS_PTR)&address, server.cr_evd, &csp);
}

static DAT_RETURN try_common_connect(DAT_TIMEOUT timeout, DAT_COUNT size, void *data)
{
	return dat_ep_common_connect(client.ep, (DAT_IA_ADDRESS_PTR)&address, timeout, size, data);
}

TEST(a_connection_is_made_and_outlives_the_csp)
{
	const DAT_CONN_QUAL qualifier = choose_address();
	uint8_t data[24];

	fill_pattern(data, sizeof(data), 1);
	assert_ok(try_listen(&stream));
	assert_ok(try_common_connect(DEADLINE, sizeof(data), data));

	const DAT_CR_ARRIVAL_EVENT_DATA arrival =
		expect_event(server.cr_evd, DAT_CONNECTION_REQUEST_EVENT)
			.event_data.cr_arrival_event_data;

	assert_ptr_equal(arrival.sp_handle.csp_handle, csp);
	assert_int_equal(arrival.conn_qual, qualifier);
	expect_pattern(query_cr(arrival.cr_handle).private_data, sizeof(data), 1);
	establish(&client, &server, arrival.cr_handle);
	assert_ok(dat_csp_free(csp));
	assert_error(dat_csp_free(csp), DAT_INVALID_HANDLE);
	exchange(&client, &server);
}

TEST(a_csp_describes_itself)
{
	DAT_HANDLE_TYPE type;
	DAT_CSP_PARAM param;

	choose_address();
	memset(host_in(&address).bytes, 0, host_in(&address).size);
	assert_ok(try_listen(&stream));
	assert_ok(dat_get_handle_type(csp, &type));
	assert_int_equal(type, DAT_HANDLE_TYPE_CSP);
	assert_ok(dat_csp_query(csp, DAT_CSP_FIELD_ALL, &param));
	assert_ptr_equal(param.ia_handle, server.ia);
	assert_ptr_equal(param.evd_handle, server.cr_evd);
	assert_memory_equal(param.comm, &stream, sizeof(stream));
	expect_own_address(param.address_ptr);
	assert_int_equal(*port_in(param.address_ptr), *port_in(&address));
	assert_error(dat_csp_query(csp, DAT_CSP_FIELD_ALL, NULL), DAT_INVALID_PARAMETER);
	assert_error(dat_psp_free(csp), DAT_INVALID_HANDLE);
	assert_error(dat_evd_free(server.cr_evd), DAT_INVALID_STATE);
}

TEST(a_qualifier_reaches_a_csp)
{
	const DAT_CONN_QUAL qualifier = choose_address();

	assert_ok(try_listen(&stream));
	start_connect(&client, qualifier);
	establish(&client, &server, next_request(&server));
}

TEST(a_port_reaches_a_psp)
{
	assert_ok(dat_psp_create(server.ia, choose_address(), server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				 &server.psp));
	assert_error(try_listen(&stream), DAT_PORT_IN_USE);
	assert_ok(try_common_connect(DAT_TIMEOUT_INFINITE, 0, NULL));
	establish(&client, &server, next_request(&server));
}

TEST(closing_the_ia_releases_the_port)
{
	choose_address();
	assert_ok(try_listen(&stream));
	assert_error(try_listen(&stream), DAT_PORT_IN_USE);
	close_ia(&server, DAT_CLOSE_ABRUPT_FLAG);
	assert_ok(dat_csp_create(client.ia, &stream, (DAT_IA_ADDRESS_PTR)&address, client.cr_evd,
				 &csp));
}

TEST(bad_arguments_are_refused)
{
	const int own = ia_attr.ia_address_ptr->sa_family;
	DAT_COMM others[] = { { AF_UNIX, SOCK_STREAM, 0 },
			      { own, SOCK_DGRAM, 0 },
			      { own, SOCK_STREAM, IPPROTO_SCTP } };

	choose_address();
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_error(try_listen(&others[i]), DAT_COMM_NOT_SUPPORTED);
	assert_error(try_listen(NULL), DAT_INVALID_PARAMETER);
	assert_error(dat_csp_create(server.ia, &stream, NULL, server.cr_evd, &csp),
		     DAT_INVALID_ADDRESS);
	assert_code(try_common_connect(0, 0, NULL),
		    ERROR_CODE(DAT_INVALID_PARAMETER, DAT_INVALID_ARG3));
	assert_code(try_common_connect(DEADLINE, provider_attr.max_private_data_size + 1,
				       client.memory.bytes),
		    ERROR_CODE(DAT_INVALID_PARAMETER, DAT_INVALID_ARG4));

	host_in(&address).bytes[3] ^= 2;
	assert_error(try_listen(&stream), DAT_INVALID_ADDRESS);
	choose_address();
	*port_in(&address) = 0;
	assert_error(try_listen(&stream), DAT_INVALID_ADDRESS);
	assert_error(try_common_connect(DEADLINE, 0, NULL), DAT_INVALID_ADDRESS);
	expect_state(&client, DAT_EP_STATE_UNCONNECTED);
}
