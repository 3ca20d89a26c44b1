/* SPDX-License-Identifier: BSD-2-Clause */
/* UCM's disconnect, from either side, with messages lost and repeated. */
#include "datagram_peer.h"

#define AWAITS_ANSWER "DAPL_UCM_DREQ_RETRY=5 DAPL_UCM_DREP_TIME=600000"

static void disconnect(const struct side *side)
{
	assert_ok(dat_ep_disconnect(side->ep, DAT_CLOSE_GRACEFUL_FLAG));
	expect_connection(side, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_message(predict(DREQ, ""));
}

UCM_TEST(a_peers_disconnect_is_answered_each_time_even_without_the_ep, "")
{
	connect_to_server();
	send_message(compose(DREQ, ""));
	expect_message(predict(DREP, ""));
	expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
	assert_ok(dat_ep_free(server.ep));
	send_message(repeated(compose(DREQ, ""), 1));
	expect_message(predict(DREP, ""));
	expect_silence();
	expect_no_event(server.connect_evd);
}

UCM_TEST(ours_is_repeated_and_then_given_up, "DAPL_UCM_DREQ_RETRY=2 DAPL_UCM_DREP_TIME=10")
{
	connect_to_server();
	disconnect(&server);
	expect_message(repeated(predict(DREQ, ""), 1));
	expect_message(repeated(predict(DREQ, ""), 2));
	sleep_for(3 * QUIET);
	expect_silence();
	expect_no_event(server.connect_evd);
}

UCM_TEST(an_answer_or_a_crossing_one_ends_the_repeats,
	 "DAPL_UCM_DREQ_RETRY=5 DAPL_UCM_DREP_TIME=1000")
{
	connect_to_server();
	disconnect(&server);
	send_message(compose(DREP, ""));

	connect_from_client();
	disconnect(&client);
	send_message(compose(DREQ, ""));
	expect_message(predict(DREP, ""));
	sleep_for(1300 * MILLISECONDS);
	expect_silence();
	expect_no_event(client.connect_evd);
}

/* OFED DAPL hears a disconnect only once it has had the confirmation. */
UCM_TEST(a_repeated_reply_is_confirmed_during_and_after_a_disconnect, AWAITS_ANSWER)
{
	connect_from_client();
	disconnect(&client);
	for (uint8_t n = 1; n <= 2; n++) {
		send_message(repeated(compose(REP, ""), n));
		expect_message(predict(RTU, ""));
		send_message(compose(DREP, ""));
	}
}

UCM_TEST(a_close_stays_to_repeat_it, "DAPL_UCM_DREQ_RETRY=1 DAPL_UCM_DREP_TIME=100")
{
	connect_to_server();
	close_sides();
	expect_message(predict(DREQ, ""));
	expect_message(repeated(predict(DREQ, ""), 1));
}

UCM_TEST(a_close_does_not_stay_for_ever, AWAITS_ANSWER)
{
	const uint64_t began = now();

	connect_to_server();
	close_sides();
	expect_message(predict(DREQ, ""));
	assert_true(now() - began < (uint64_t)DEADLINE);
}
