/* SPDX-License-Identifier: BSD-2-Clause */
/* Private data of connect, accept and reject. A transport may pad it, but only with zeros. */
#include "fixture/fixture.h"

/* More than any provider carries. */
#define OVERSIZED 4096

static uint8_t *pattern(size_t seed)
{
	uint8_t *bytes = map_zeros(OVERSIZED);

	fill_pattern(bytes, OVERSIZED, seed);
	return bytes;
}

static void expect_data(const void *data, DAT_COUNT reported, DAT_COUNT sent, size_t seed)
{
	assert_in_range(reported, sent, OVERSIZED - 1);
	expect_pattern(data, (size_t)sent, seed);
	expect_zeros((const uint8_t *)data + sent, (size_t)(reported - sent));
}

static DAT_CR_HANDLE request_with_data(DAT_COUNT size)
{
	uint8_t *data = pattern(1);
	DAT_CR_PARAM param;
	DAT_CR_HANDLE cr;

	assert_ok(try_connect(&client, listen_on(&server), DAT_TIMEOUT_INFINITE, size, data));
	memset(data, 0xee, OVERSIZED);
	cr = next_request(&server);
	param = query_cr(cr);
	expect_data(param.private_data, param.private_data_size, size, 1);
	return cr;
}

static void accept_with_data(DAT_CR_HANDLE cr, DAT_COUNT size)
{
	uint8_t *data = pattern(2);
	DAT_CONNECTION_EVENT_DATA event;

	assert_ok(dat_cr_accept(cr, server.ep, size, data));
	memset(data, 0xee, OVERSIZED);
	event = expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
	assert_int_equal(
		expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED).private_data_size, 0);

	/* It stays valid for as long as the EP is neither reset nor freed. */
	disconnect_sides(&server, &client, DAT_CLOSE_ABRUPT_FLAG);
	expect_data(event.private_data, event.private_data_size, size, 2);
	assert_ok(dat_ep_reset(client.ep));
	assert_ok(dat_ep_reset(server.ep));
}

static void reject_with_data(DAT_CR_HANDLE cr, DAT_COUNT size)
{
	DAT_CONNECTION_EVENT_DATA event;

	assert_ok(dat_cr_reject(cr, size, pattern(3)));
	event = expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
	expect_data(event.private_data, event.private_data_size, size, 3);
	assert_ok(dat_ep_reset(client.ep));
}

/* The largest comes first, so that what it leaves behind would show. */
TEST(every_size_arrives_whole)
{
	const DAT_COUNT sizes[] = { provider_attr.max_private_data_size, 5, 1, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		accept_with_data(request_with_data(sizes[i]), sizes[i]);
		reject_with_data(request_with_data(sizes[i]), sizes[i]);
	}
}

TEST(too_much_for_a_connect_leaves_the_ep_usable)
{
	const DAT_COUNT sizes[] = { provider_attr.max_private_data_size + 1, OVERSIZED, -1 };
	const DAT_CONN_QUAL qualifier = listen_on(&server);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		assert_error(try_connect(&client, qualifier, DEADLINE, sizes[i], pattern(0)),
			     DAT_INVALID_PARAMETER);
	assert_error(try_connect(&client, qualifier, DEADLINE, 4, NULL), DAT_INVALID_PARAMETER);
	expect_no_event(server.cr_evd);
	accept_with_data(request_with_data(4), 4);
}

static DAT_CR_HANDLE request_after_bad_answers(void)
{
	static const DAT_COUNT sizes[] = { OVERSIZED, INT32_MAX, -1 };
	DAT_CR_HANDLE cr = request_with_data(4);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		assert_error(dat_cr_accept(cr, server.ep, sizes[i], pattern(0)),
			     DAT_INVALID_PARAMETER);
		assert_error(dat_cr_reject(cr, sizes[i], pattern(0)), DAT_INVALID_PARAMETER);
	}
	assert_error(dat_cr_accept(cr, server.ep, 4, NULL), DAT_INVALID_PARAMETER);
	assert_error(dat_cr_reject(cr, 4, NULL), DAT_INVALID_PARAMETER);
	expect_state(&server, DAT_EP_STATE_UNCONNECTED);
	return cr;
}

TEST(too_much_for_an_answer_leaves_the_request_usable)
{
	accept_with_data(request_after_bad_answers(), 4);
	reject_with_data(request_after_bad_answers(), 4);
}

/* MVAPICH2 reads an int straight from the pointer. */
TEST(it_is_aligned_for_an_int)
{
	DAT_CR_HANDLE cr = request_with_data(sizeof(int));

	assert_int_equal((uintptr_t)query_cr(cr).private_data % sizeof(int), 0);
	assert_ok(dat_cr_accept(cr, server.ep, sizeof(int), pattern(2)));
	assert_int_equal((uintptr_t)expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED)
					 .private_data %
				 sizeof(int),
			 0);
}
