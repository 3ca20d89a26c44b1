/* SPDX-License-Identifier: BSD-2-Clause */
/* Connecting: each way in which an attempt succeeds, fails or is withdrawn. */
#include <arpa/inet.h>
#include <glob.h>
#include <stdlib.h>

#include "fixture/iwarp.h"

TEST(states_and_addresses_follow_the_handshake)
{
	DAT_CR_HANDLE cr = request_connection(&client, &server);
	const DAT_CR_PARAM request = query_cr(cr);

	expect_own_address(request.remote_ia_address_ptr);
	assert_null(request.local_ep_handle);
	expect_state(&client, DAT_EP_STATE_ACTIVE_CONNECTION_PENDING);
	expect_no_event(client.connect_evd);

	establish(&client, &server, cr);
	expect_state(&client, DAT_EP_STATE_CONNECTED);
	expect_state(&server, DAT_EP_STATE_CONNECTED);
	expect_own_address(query_ep(client.ep).remote_ia_address_ptr);
	expect_own_address(query_ep(server.ep).remote_ia_address_ptr);
	exchange(&client, &server);
}

TEST(bad_arguments_leave_the_ep_usable)
{
	const DAT_CONN_QUAL qualifier = listen_on(&server);
	DAT_SOCK_ADDR *address = ia_attr.ia_address_ptr;

	assert_error(try_connect(&client, qualifier, 0, 0, NULL), DAT_INVALID_PARAMETER);
	assert_error(dat_ep_connect(client.ep, address, qualifier, DEADLINE, 0, NULL,
				    DAT_QOS_PREMIUM, DAT_CONNECT_DEFAULT_FLAG),
		     DAT_MODEL_NOT_SUPPORTED);
	assert_error(dat_ep_connect(client.ep, address, qualifier, DEADLINE, 0, NULL,
				    DAT_QOS_BEST_EFFORT, DAT_CONNECT_MULTIPATH_REQUIRED_FLAG),
		     DAT_MODEL_NOT_SUPPORTED);
	assert_int_not_equal(dat_ep_connect(client.ep, NULL, qualifier, DEADLINE, 0, NULL,
					    DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG),
			     DAT_SUCCESS);
	expect_state(&client, DAT_EP_STATE_UNCONNECTED);
	connect_sides(&client, &server);
}

TEST(only_an_unconnected_ep_connects)
{
	DAT_CR_HANDLE cr = request_connection(&client, &server);

	assert_error(try_connect(&client, server.qualifier, DEADLINE, 0, NULL), DAT_INVALID_STATE);
	establish(&client, &server, cr);
	assert_error(try_connect(&client, server.qualifier, DEADLINE, 0, NULL), DAT_INVALID_STATE);
	exchange(&client, &server);
	disconnect_sides(&client, &server, DAT_CLOSE_ABRUPT_FLAG);
	assert_error(try_connect(&client, server.qualifier, DEADLINE, 0, NULL), DAT_INVALID_STATE);
}

/* The attempt has failed: its receive comes back, and a reset makes the EP good for another. */
static void expect_recovery(void)
{
	expect_state(&client, DAT_EP_STATE_DISCONNECTED);
	expect_status(client.recv_evd, 1, DAT_DTO_ERR_FLUSHED);
	expect_no_event(client.connect_evd);
	assert_ok(dat_ep_reset(client.ep));
	connect_sides(&client, &server);
	exchange(&client, &server);
}

TEST(nobody_listens)
{
	post(&client, DAT_DTO_RECEIVE, 1, 8);
	start_connect(&client, unused_qualifier());
	expect_connection(&client, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	expect_recovery();
}

TEST(the_peer_rejects)
{
	post(&client, DAT_DTO_RECEIVE, 1, 8);
	assert_ok(dat_cr_reject(request_connection(&client, &server), 0, NULL));
	expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
	expect_recovery();
}

/* The accept may fail at once or by an event, but must not make half a connection. */
static void accept_too_late(DAT_CR_HANDLE cr)
{
	const struct side late = with_new_ep(&server);

	if (dat_cr_accept(cr, late.ep, 0, NULL) == DAT_SUCCESS) {
		if (next_event(late.connect_evd).event_number == DAT_CONNECTION_EVENT_ESTABLISHED) {
			/* Its handshake has no third step, and a request cannot be withdrawn. */
			assert_true(is_iwarp());
			expect_ended(&late);
		}
		expect_state(&late, DAT_EP_STATE_DISCONNECTED);
	} else {
		/* Whether that consumed the request or not, this must be safe. */
		dat_cr_reject(cr, 0, NULL);
	}
	assert_ok(dat_ep_free(late.ep));
}

TEST(a_timeout_cancels_the_attempt)
{
	const uint64_t began = now();
	DAT_CR_HANDLE cr;

	post(&client, DAT_DTO_RECEIVE, 1, 8);
	assert_ok(try_connect(&client, listen_on(&server), SECONDS, 0, NULL));
	cr = next_request(&server);
	expect_connection(&client, DAT_CONNECTION_EVENT_TIMED_OUT);
	assert_true(now() - began >= SECONDS);
	accept_too_late(cr);
	expect_recovery();
}

TEST(a_disconnect_cancels_the_attempt)
{
	DAT_CR_HANDLE cr = request_connection(&client, &server);

	post(&client, DAT_DTO_RECEIVE, 1, 8);
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	accept_too_late(cr);
	expect_recovery();
}

TEST(freeing_the_ep_cancels_the_attempt)
{
	DAT_CR_HANDLE cr = request_connection(&client, &server);

	assert_ok(dat_ep_free(client.ep));
	expect_idle();
	accept_too_late(cr);
}

static size_t count_descriptors(void)
{
	glob_t found;

	assert_int_equal(glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found), 0);

	const size_t count = found.gl_pathc;

	globfree(&found);
	return count;
}

/* An iWARP device holds the queue pair, and so its EVDs and PZ, until the listener answers. */
TEST(all_that_an_unanswered_attempt_used_may_be_freed)
{
	struct side side = client;

	listen_on(&server);
	assert_ok(dat_pz_create(side.ia, &side.pz));
	side.recv_evd = side.request_evd = new_evd(&side, 8, DAT_EVD_DTO_FLAG);

	DAT_SRQ_HANDLE srq = new_srq(&side, 4);

	assert_ok(dat_ep_create_with_srq(side.ia, side.pz, side.recv_evd, side.request_evd,
					 side.connect_evd, srq, NULL, &side.ep));

	DAT_CR_HANDLE cr = request_connection(&side, &server);

	assert_ok(dat_ep_free(side.ep));
	expect_connection(&side, DAT_CONNECTION_EVENT_DISCONNECTED);
	assert_ok(dat_srq_free(srq));
	assert_ok(dat_evd_free(side.recv_evd));
	assert_ok(dat_pz_free(side.pz));

	const size_t descriptors = count_descriptors();

	assert_ok(dat_cr_reject(cr, 0, NULL));
	/* The EVD's channel shows when the device has let go. */
	if (is_iwarp())
		eventually(count_descriptors() < descriptors);
	connect_sides(&client, &server);
	exchange(&client, &server);
}

/* siw makes its TCP connection inside rdma_connect(). */
TEST(a_silent_host_holds_up_nothing_else)
{
	const char *const silent = getenv("TEST_SILENT_ADDRESS");
	const struct side stuck = with_new_ep(&client);
	struct sockaddr_in address = { .sin_family = AF_INET };

	skip_unless(silent, "only siw.sh names an address that drops everything");
	assert_int_equal(inet_pton(AF_INET, silent, &address.sin_addr), 1);
	assert_ok(dat_ep_connect(stuck.ep, (DAT_SOCK_ADDR *)&address, 5000, SECONDS, 0, NULL,
				 DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG));
	expect_connection(&stuck, DAT_CONNECTION_EVENT_TIMED_OUT);
	connect_sides(&client, &server);
	exchange(&client, &server);
}

TEST(the_timeout_dies_with_its_attempt)
{
	struct side freed = client;

	freed.connect_evd = new_evd(&client, 4, DAT_EVD_CONNECTION_FLAG);
	assert_ok(try_create_ep(&freed, NULL));
	assert_ok(try_connect(&freed, listen_on(&server), 2 * SECONDS, 0, NULL));
	next_request(&server);
	assert_ok(dat_ep_free(freed.ep));
	assert_ok(dat_evd_free(freed.connect_evd));

	assert_ok(try_connect(&client, server.qualifier, 2 * SECONDS, 0, NULL));
	establish(&client, &server, next_request(&server));
	sleep_for(2 * SECONDS);
	expect_no_event(client.connect_evd);
	exchange(&client, &server);
}

TEST(dup_connect_reaches_the_same_listener)
{
	const struct side second = with_new_ep(&client), acceptor = with_new_ep(&server);
	DAT_CR_HANDLE cr;

	assert_error(
		dat_ep_dup_connect(second.ep, client.ep, DEADLINE, 0, NULL, DAT_QOS_BEST_EFFORT),
		DAT_INVALID_STATE);
	connect_sides(&client, &server);
	assert_ok(
		dat_ep_dup_connect(second.ep, client.ep, DEADLINE, 4, "dup", DAT_QOS_BEST_EFFORT));
	cr = next_request(&server);
	assert_string_equal(query_cr(cr).private_data, "dup");
	establish(&second, &acceptor, cr);
	exchange(&second, &acceptor);
	exchange(&client, &server);
}

TEST(many_pending_requests_reach_their_own_eps)
{
	struct side active[24], passive[ARRAY_SIZE(active)];
	DAT_CR_HANDLE requests[ARRAY_SIZE(active)];

	for (size_t i = 0; i < ARRAY_SIZE(active); i++) {
		active[i] = with_new_ep(&client);
		passive[i] = with_new_ep(&server);
		assert_ok(try_connect(&active[i], listen_on(&server), DAT_TIMEOUT_INFINITE,
				      sizeof(i), &i));
	}
	for (size_t i = 0; i < ARRAY_SIZE(active); i++)
		requests[i] = next_request(&server);
	for (size_t i = ARRAY_SIZE(active); i--;) {
		size_t sender;

		memcpy(&sender, query_cr(requests[i]).private_data, sizeof(sender));
		assert_in_range(sender, 0, ARRAY_SIZE(active) - 1);
		establish(&active[sender], &passive[sender], requests[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(active); i++)
		exchange(&active[i], &passive[i]);
}
