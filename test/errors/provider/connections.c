/* SPDX-License-Identifier: BSD-2-Clause */
/* Making, refusing and ending connections. */
#include "pair.h"

static bool end_gracefully(void)
{
	attempt(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
	await_both_ends();
	return true;
}

static bool connect_and_end(void)
{
	make_pair(NULL, NULL, DAT_PSP_CONSUMER_FLAG);
	begin_faults();

	const bool succeeded = shake_hands(ACCEPT) && end_gracefully();

	end_faults();
	free_pair();
	return succeeded;
}

TEST(connect_accept_and_disconnect)
{
	share_ia();
	sweep(connect_and_end);
}

static bool connect_in_vain(void)
{
	make_pair(NULL, NULL, DAT_PSP_PROVIDER_FLAG);
	begin_faults();

	const bool succeeded = shake_hands(REJECT);

	attempt(dat_ep_reset(client.ep));
	expect_state(&client, DAT_EP_STATE_UNCONNECTED);
	end_faults();
	free_pair();
	return succeeded;
}

TEST(reject_and_reset)
{
	share_ia();
	sweep(connect_in_vain);
}

#define FLUSHED 6

static bool end_abruptly(void)
{
	for (uint64_t id = 0; id < FLUSHED; id++)
		attempt(try_post(&server, DAT_DTO_RECEIVE, id, 8, 0));
	attempt(dat_ep_disconnect(server.ep, DAT_CLOSE_ABRUPT_FLAG));
	await_both_ends();
	end_faults();
	for (uint64_t id = 0; id < FLUSHED; id++)
		expect_status(server.recv_evd, id, DAT_DTO_ERR_FLUSHED);
	return true;
}

static bool connect_and_flush(void)
{
	server.recv_evd = new_evd(&server, FLUSHED, DAT_EVD_DTO_FLAG);
	while_connected(end_abruptly, NULL);
	assert_ok(dat_evd_free(server.recv_evd));
	return true;
}

TEST(an_abrupt_disconnect_flushes)
{
	share_ia();
	sweep(connect_and_flush);
}

static bool close_while_connected(void)
{
	open_sides();
	connect_sides(&client, &server);
	begin_faults();
	close_ia(&server, DAT_CLOSE_ABRUPT_FLAG);
	await_event(client.connect_evd);
	expect_state(&client, DAT_EP_STATE_DISCONNECTED);
	close_ia(&client, DAT_CLOSE_ABRUPT_FLAG);
	end_faults();
	unmap_all();
	return true;
}

TEST(closing_an_ia_that_has_a_connection, .bare = true)
{
	sweep(close_while_connected);
}
