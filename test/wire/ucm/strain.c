/* SPDX-License-Identifier: BSD-2-Clause */
/* UCM under strain: full queues, a slow consumer, strangers, slow routes and a failed QP. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>

#include "datagram_peer.h"

#define MOST_REMEMBERED 4096

static atomic_bool routes_stall;
static atomic_int route_error, routes_asked;

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	const int error = atomic_exchange(&route_error, 0);

	routes_asked++;
	for (const uint64_t began = now(); routes_stall && now() - began < 3 * (uint64_t)DEADLINE;)
		sleep_for(MILLISECONDS);
	errno = error;
	return error ? NULL
		     : ((__typeof__(&ibv_create_ah))dlsym(RTLD_NEXT, "ibv_create_ah"))(pd, attr);
}

static void let_routes_go(void)
{
	routes_stall = false;
}

/* Both sides share the two buffers each way, so most messages wait or are lost. */
UCM_TEST(a_storm_passes_through_tiny_queues,
	 "DAPL_UCM_QP_SIZE=2 DAPL_UCM_REP_TIME=100 DAPL_UCM_RTU_TIME=100")
{
	enum {
		COUNT = 64
	};
	const DAT_CONN_QUAL qualifier = listen_on(&server);
	struct side active[COUNT], passive[COUNT];

	for (size_t i = 0; i < COUNT; i++) {
		active[i] = with_new_ep(&client);
		passive[i] = with_new_ep(&server);
	}
	/* So that all the requests are ready to leave at once. */
	routes_stall = true;
	on_test_end(let_routes_go);
	for (size_t i = 0; i < COUNT; i++)
		assert_ok(try_connect(&active[i], qualifier, DAT_TIMEOUT_INFINITE, sizeof(i), &i));
	let_routes_go();
	for (size_t i = 0; i < COUNT; i++) {
		DAT_CR_HANDLE cr = next_request(&server);

		assert_ok(dat_cr_accept(cr, passive[*(size_t *)query_cr(cr).private_data].ep, 0,
					NULL));
	}
	for (size_t i = 0; i < COUNT; i++) {
		expect_event(client.connect_evd, DAT_CONNECTION_EVENT_ESTABLISHED);
		expect_event(server.connect_evd, DAT_CONNECTION_EVENT_ESTABLISHED);
	}
	expect_no_event(server.cr_evd);
	for (size_t i = 0; i < COUNT; i++)
		exchange(&active[i], &passive[i]);
}

/* A silent peer would be given up after 0.9 s at most. */
UCM_TEST(a_slow_consumer_is_waited_for, "DAPL_UCM_REP_TIME=100 DAPL_UCM_RETRY=3")
{
	DAT_CR_HANDLE cr = request_connection(&client, &server);

	sleep_for(2 * SECONDS);
	establish(&client, &server, cr);
	expect_no_event(server.cr_evd);
}

static void flood_from_strangers(int count)
{
	enum {
		WINDOW = 64
	};

	provider.port = 1;
	for (int sent = 0; sent < count; sent += WINDOW) {
		for (int i = 0; i < WINDOW; i++) {
			peer.port = ++peer.id;
			send_message(compose(REQ, ""));
		}
		for (int i = 0; i < WINDOW; i++)
			assert_int_equal(receive().bytes[AT_OP + 1], REJ_CM);
	}
}

UCM_TEST(strangers_take_only_so_much_memory_and_evict_nothing_of_ours, "")
{
	const int more = 512;
	size_t before;

	connect_from_client();

	const struct message reply = compose(REP, ""), confirmation = predict(RTU, "");

	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_message(predict(DREQ, ""));
	begin_as_active();
	flood_from_strangers(MOST_REMEMBERED + 64);
	before = mallinfo2().uordblks;
	flood_from_strangers(more);
	/* A record has hundreds of bytes. */
	assert_true(mallinfo2().uordblks < before + (size_t)more * 16);
	send_message(repeated(reply, 1));
	expect_message(confirmation);
	connect_to_server();
}

/* Or the withdrawal of a request to that service could be taken for the answer to ours. */
UCM_TEST(a_request_never_comes_from_the_port_of_a_listener, "")
{
	DAT_PSP_HANDLE psp;

	assert_ok(dat_psp_create(server.ia, 1, server.cr_evd, DAT_PSP_CONSUMER_FLAG, &psp));
	receive_request("");
	assert_int_equal(provider.port, 2);
}

UCM_TEST(a_slow_route_holds_up_nothing_else, "")
{
	const struct side other = with_new_ep(&client);
	int asked;

	connect_to_server();
	asked = routes_asked;

	routes_stall = true;
	on_test_end(let_routes_go);
	start_connect(&other, server.qualifier);
	eventually(routes_asked > asked);
	connect_from_client();
	expect_no_event(server.cr_evd);
	let_routes_go();
	next_request(&server);
}

UCM_TEST(a_silent_neighbour_is_tried_again_but_a_missing_route_is_not, "DAPL_UCM_REP_TIME=100")
{
	route_error = ENETUNREACH;
	assert_ok(try_connect_to(peer_address(), SERVICE, ""));
	expect_connection(&client, DAT_CONNECTION_EVENT_UNREACHABLE);
	expect_silence();

	route_error = ETIMEDOUT;
	assert_ok(dat_ep_reset(client.ep));
	connect_sides(&client, &server);
	assert_int_equal(route_error, 0);
}

UCM_TEST(a_failed_qp_is_restarted_under_the_same_address,
	 "DAPL_UCM_REP_TIME=100 DAPL_UCM_RTU_TIME=100")
{
	struct ibv_qp_attr failed = { .qp_state = IBV_QPS_ERR };

	assert_int_equal(ibv_modify_qp(manager_qp, &failed, IBV_QP_STATE), 0);
	connect_sides(&client, &server);
	exchange(&client, &server);
	expect_silence();
	expect_no_event(server.async_evd);
}

static uint32_t manager_depth(void)
{
	struct ibv_qp_init_attr shape;
	struct ibv_qp_attr attr;

	assert_int_equal(ibv_query_qp(manager_qp, &attr, IBV_QP_CAP, &shape), 0);
	return shape.cap.max_recv_wr;
}

/* A driver may round a depth up to a power of two. */
UCM_TEST(a_job_of_1024_ranks_is_not_large, "")
{
	assert_in_range(manager_depth(), 500, 512);
}

UCM_TEST(a_large_job_gets_deeper_queues, "DAPL_NETWORK_NODES=33")
{
	assert_in_range(manager_depth(), 5000, 8192);
}

UCM_TEST(the_gid_can_be_chosen, "DAPL_GID_INDEX=0")
{
	assert_int_equal(gid_index, 0);
	connect_from_client();
	exchange_data(&client, port_mtu());
}
