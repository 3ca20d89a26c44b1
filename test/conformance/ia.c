/* SPDX-License-Identifier: BSD-2-Clause */
/* Opening and closing an IA, and what a close does to the objects in it. */
#include "fixture/fixture.h"

#define IA_IN_USE ERROR_CODE(DAT_INVALID_STATE, DAT_INVALID_STATE_IA_IN_USE)

TEST(bad_open_arguments_are_refused)
{
	DAT_EVD_HANDLE evd = DAT_HANDLE_NULL;
	DAT_IA_HANDLE ia;

	assert_code(dat_ia_open("no such adapter", 8, &evd, &ia),
		    ERROR_CODE(DAT_PROVIDER_NOT_FOUND, DAT_NAME_NOT_REGISTERED));
	assert_error(dat_ia_open(ia_name, 0, &evd, &ia), DAT_INVALID_PARAMETER);
	evd = client.connect_evd;
	assert_error(dat_ia_open(ia_name, 8, &evd, &ia), DAT_INVALID_HANDLE);
}

TEST(each_ia_has_its_own_async_evd)
{
	const DAT_EVD_PARAM param = query_evd(server.async_evd);

	assert_ptr_not_equal(client.async_evd, server.async_evd);
	assert_ptr_equal(param.ia_handle, server.ia);
	assert_true(param.evd_flags & DAT_EVD_ASYNC_FLAG);
	assert_true(param.evd_qlen >= 8);
	assert_error(dat_evd_free(server.async_evd), DAT_INVALID_STATE);
}

TEST(an_async_evd_can_be_shared)
{
	DAT_EVD_HANDLE evd = client.async_evd;
	DAT_IA_HANDLE ia;

	assert_ok(dat_ia_open(ia_name, 8, &evd, &ia));
	assert_ptr_equal(evd, client.async_evd);
	assert_ok(dat_ia_close(ia, DAT_CLOSE_GRACEFUL_FLAG));
	expect_no_event(client.async_evd);
}

TEST(a_closed_ia_is_gone, .bare = true)
{
	DAT_IA_HANDLE closed;
	DAT_PZ_HANDLE pz;

	open_ia(&client);
	closed = client.ia;
	assert_error(dat_ia_close(closed, (DAT_CLOSE_FLAGS)7), DAT_INVALID_PARAMETER);
	close_ia(&client, DAT_CLOSE_GRACEFUL_FLAG);
	assert_error(dat_pz_create(closed, &pz), DAT_INVALID_HANDLE);
	assert_error(dat_ia_close(closed, DAT_CLOSE_ABRUPT_FLAG), DAT_INVALID_HANDLE);
}

TEST(any_one_object_blocks_a_graceful_close, .bare = true)
{
	DAT_HANDLE object;

	open_ia(&client);
	assert_ok(dat_pz_create(client.ia, &object));
	assert_code(dat_ia_close(client.ia, DAT_CLOSE_GRACEFUL_FLAG), IA_IN_USE);
	assert_ok(dat_pz_free(object));

	object = new_evd(&client, 4, DAT_EVD_SOFTWARE_FLAG);
	assert_code(dat_ia_close(client.ia, DAT_CLOSE_GRACEFUL_FLAG), IA_IN_USE);
	assert_ok(dat_evd_free(object));

	assert_ok(dat_cno_create(client.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &object));
	assert_code(dat_ia_close(client.ia, DAT_CLOSE_GRACEFUL_FLAG), IA_IN_USE);
	assert_ok(dat_cno_free(object));

	close_ia(&client, DAT_CLOSE_GRACEFUL_FLAG);
}

TEST(an_abrupt_close_ends_connections_and_listeners)
{
	struct side waiting = with_new_ep(&server);
	DAT_PSP_HANDLE psp;

	connect_sides(&server, &client);
	request_connection(&waiting, &client);
	post(&client, DAT_DTO_RECEIVE, 0, SLOT_SIZE);
	close_ia(&client, DAT_CLOSE_ABRUPT_FLAG);

	for (int i = 0; i < 2; i++)
		assert_int_not_equal(next_event(server.connect_evd).event_number,
				     DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_state(&server, DAT_EP_STATE_DISCONNECTED);
	expect_state(&waiting, DAT_EP_STATE_DISCONNECTED);
	assert_ok(dat_psp_create(server.ia, client.qualifier, server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				 &psp));
}

TEST(closing_one_ia_leaves_another_working)
{
	struct side active = with_new_ep(&server);

	active.memory = new_region(&server, SLOTS * SLOT_SIZE);
	close_ia(&client, DAT_CLOSE_ABRUPT_FLAG);
	active.connect_evd = new_evd(&server, 4, DAT_EVD_CONNECTION_FLAG);
	replace_ep(&active, NULL);
	connect_sides(&active, &server);
	exchange(&active, &server);
}

TEST(a_close_aborts_every_wait)
{
	struct task *waiters[] = { start_waiter(client.recv_evd, 1), start_waiter(client.cr_evd, 1),
				   start_waiter(client.async_evd, 1) };

	close_ia(&client, DAT_CLOSE_ABRUPT_FLAG);
	for (size_t i = 0; i < ARRAY_SIZE(waiters); i++)
		assert_error(finish_task(waiters[i]), DAT_ABORT);
}

TEST(the_registry_lists_it)
{
	static DAT_PROVIDER_INFO entries[1024];
	DAT_PROVIDER_INFO *list[ARRAY_SIZE(entries)];
	DAT_COUNT count, found = 0;

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		list[i] = &entries[i];
	assert_ok(dat_registry_list_providers(ARRAY_SIZE(entries), &count, list));
	for (DAT_COUNT i = 0; i < count; i++)
		found += !strcmp(entries[i].ia_name, ia_name) && entries[i].dapl_version_major == 2;
	assert_int_equal(found, 1);
}
