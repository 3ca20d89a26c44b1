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
static void answer_with_every_size(void (*answer)(DAT_CR_HANDLE cr, DAT_COUNT size))
{
	const DAT_COUNT sizes[] = { provider_attr.max_private_data_size, 5, 1, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		answer(request_with_data(sizes[i]), sizes[i]);
}

TEST(every_size_arrives_whole)
{
	answer_with_every_size(accept_with_data);
}

TEST(every_size_arrives_whole_in_a_reject)
{
	answer_with_every_size(reject_with_data);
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

static const DAT_COUNT bad_sizes[] = { OVERSIZED, INT32_MAX, -1 };

TEST(too_much_for_an_accept_leaves_the_request_usable)
{
	DAT_CR_HANDLE cr = request_with_data(4);

	for (size_t i = 0; i < ARRAY_SIZE(bad_sizes); i++)
		assert_error(dat_cr_accept(cr, server.ep, bad_sizes[i], pattern(0)),
			     DAT_INVALID_PARAMETER);
	assert_error(dat_cr_accept(cr, server.ep, 4, NULL), DAT_INVALID_PARAMETER);
	expect_state(&server, DAT_EP_STATE_UNCONNECTED);
	accept_with_data(cr, 4);
}

TEST(too_much_for_a_reject_leaves_the_request_usable)
{
	DAT_CR_HANDLE cr = request_with_data(4);

	for (size_t i = 0; i < ARRAY_SIZE(bad_sizes); i++)
		assert_error(dat_cr_reject(cr, bad_sizes[i], pattern(0)), DAT_INVALID_PARAMETER);
	assert_error(dat_cr_reject(cr, 4, NULL), DAT_INVALID_PARAMETER);
	reject_with_data(cr, 4);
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
