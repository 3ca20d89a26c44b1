/* SPDX-License-Identifier: BSD-2-Clause */
/* Call sequences of MVAPICH2 and Open MPI that the DAT standard does not promise to work. */
#include <ifaddrs.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "fixture/iwarp.h"

#define NOT_IP "UCM's address is 28 bytes that name a queue pair, and is not one of IP"

TEST(the_address_is_that_of_a_local_interface)
{
	const struct sockaddr_in *own = (const struct sockaddr_in *)ia_attr.ia_address_ptr;
	struct ifaddrs *list;
	bool found = false;

	skip_unless(!is_provider("UCM"), NOT_IP);
	assert_int_equal(own->sin_family, AF_INET);
	assert_int_equal(getifaddrs(&list), 0);
	for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
		if (entry->ifa_addr && entry->ifa_addr->sa_family == AF_INET)
			found |= ((const struct sockaddr_in *)entry->ifa_addr)->sin_addr.s_addr ==
				 own->sin_addr.s_addr;
	freeifaddrs(list);
	assert_true(found);
	expect_zeros(own->sin_zero, sizeof(own->sin_zero));
}

TEST(sixteen_bytes_of_address_are_enough_and_the_port_is_ignored)
{
	const size_t page = (size_t)getpagesize();
	uint8_t *pages = map_zeros(2 * page);
	struct sockaddr_in *copy = (struct sockaddr_in *)(pages + page) - 1;

	skip_unless(!is_provider("UCM"), NOT_IP);
	assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
	memcpy(copy, ia_attr.ia_address_ptr, sizeof(*copy));
	copy->sin_port = htons(9);
	assert_ok(dat_ep_connect(client.ep, (DAT_SOCK_ADDR *)copy, listen_on(&server),
				 DAT_TIMEOUT_INFINITE, 0, NULL, DAT_QOS_BEST_EFFORT,
				 DAT_CONNECT_DEFAULT_FLAG));
	memset(copy, 0, sizeof(*copy));

	/* The active side makes no further call until the passive side is connected. */
	assert_ok(dat_cr_accept(next_request(&server), server.ep, 0, NULL));
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
}

TEST(a_send_waits_for_a_late_receive)
{
	need_late_receives();
	assert_ok(dat_cr_accept(request_connection(&client, &server), server.ep, 0, NULL));
	expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++) {
		fill_pattern(slot(&client, id), SLOT_SIZE >> id % 10, id);
		post(&client, DAT_DTO_SEND, id, SLOT_SIZE >> id % 10);
	}
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
	sleep_for(10 * QUIET);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++) {
		post(&server, DAT_DTO_RECEIVE, id, SLOT_SIZE);
		expect_done(&server, DAT_DTO_RECEIVE, id, SLOT_SIZE >> id % 10);
		expect_pattern(slot(&server, id), SLOT_SIZE >> id % 10, id);
		expect_done(&client, DAT_DTO_SEND, id, SLOT_SIZE >> id % 10);
	}
}

static void use_mvapich_ep(struct side *side)
{
	const DAT_COUNT segments = MIN(20, ia_attr.max_iov_segments_per_dto);
	const DAT_EP_ATTR attr = { .max_message_size = MIB,
				   .max_rdma_size = MIB,
				   .request_completion_flags = DAT_COMPLETION_UNSIGNALLED_FLAG,
				   .max_recv_dtos = 128,
				   .max_request_dtos = 64,
				   .max_recv_iov = segments,
				   .max_request_iov = segments,
				   .max_rdma_read_in = 4,
				   .max_rdma_read_out = 4 };

	replace_ep(side, &attr);
}

/* The EP asks for no RDMA segments and for unsignalled posts, and wants neither. */
TEST(every_post_completes_and_frees_its_slot_at_once)
{
	const uint64_t depth = 64, count = 300;

	use_mvapich_ep(&client);
	use_mvapich_ep(&server);
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < count + depth; id++) {
		/* siw would complete a write before the read ahead of it. */
		const int operation = id % 2 && !is_siw() ? DAT_DTO_RDMA_READ : DAT_DTO_RDMA_WRITE;

		if (id >= depth)
			expect_done(&client, operation, id - depth, 100);
		if (id < count)
			post(&client, operation, id, 100);
	}
	expect_no_event(client.request_evd);
}

TEST(endpoints_may_oversubscribe_an_evd)
{
	server.recv_evd = server.request_evd = new_evd(&server, 8, DAT_EVD_DTO_FLAG);
	for (int i = 0; i < 3; i++) {
		client = with_new_ep(&client);
		server = with_new_ep(&server);
		use_mvapich_ep(&server);
		connect_sides(&client, &server);
		exchange(&client, &server);
	}
}

TEST(the_defaults_of_one_ep_make_another)
{
	client.cr_evd = client.connect_evd =
		new_evd(&client, EVD_LENGTH, DAT_EVD_CR_FLAG | DAT_EVD_CONNECTION_FLAG);
	client.recv_evd = client.request_evd =
		new_evd(&client, EVD_LENGTH, DAT_EVD_DTO_FLAG | DAT_EVD_RMR_BIND_FLAG);
	set_depths(&client, 8, 76);
	connect_sides(&server, &client);
	exchange(&client, &server);
}

static DAT_EP_STATE polled_state(const struct side *side)
{
	DAT_EP_PARAM param;

	assert_ok(dat_ep_query(side->ep, 0xffff, &param));
	return param.ep_state;
}

TEST(crossed_connects_resolve_on_the_same_ep)
{
	DAT_CR_HANDLE loser = request_connection(&server, &client);
	DAT_CR_HANDLE winner = request_connection(&client, &server);

	assert_code(dat_cr_accept(winner, server.ep, 0, NULL), DAT_INVALID_STATE);
	assert_int_equal(polled_state(&server), DAT_EP_STATE_ACTIVE_CONNECTION_PENDING);
	assert_ok(dat_cr_reject(loser, 0, NULL));
	eventually(polled_state(&server) != DAT_EP_STATE_ACTIVE_CONNECTION_PENDING);
	assert_int_equal(polled_state(&server), DAT_EP_STATE_DISCONNECTED);
	expect_connection(&server, DAT_CONNECTION_EVENT_PEER_REJECTED);
	assert_code(dat_cr_accept(winner, server.ep, 0, NULL), DAT_INVALID_STATE);
	assert_ok(dat_ep_reset(server.ep));
	assert_int_equal(polled_state(&server), DAT_EP_STATE_UNCONNECTED);
	establish(&client, &server, winner);
	exchange(&client, &server);
}

static DAT_RETURN connect_to_client(struct task *task)
{
	(void)task;
	return try_connect(&server, client.qualifier, DAT_TIMEOUT_INFINITE, 0, NULL);
}

static DAT_RETURN accept_on_server(struct task *task)
{
	return dat_cr_accept(task->argument, server.ep, 0, NULL);
}

/* MVAPICH2's accepting thread may take the event, which its connecting thread then never sees. */
TEST(a_thread_that_took_anothers_rejection_may_accept_without_a_reset)
{
	DAT_CR_HANDLE winner = request_connection(&client, &server);

	listen_on(&client);
	assert_ok(finish_task(start_task((struct task){ .body = connect_to_client })));
	assert_ok(dat_cr_reject(next_request(&client), 0, NULL));
	eventually(polled_state(&server) == DAT_EP_STATE_DISCONNECTED);
	assert_code(dat_cr_accept(winner, server.ep, 0, NULL), DAT_INVALID_STATE);
	expect_connection(&server, DAT_CONNECTION_EVENT_PEER_REJECTED);
	assert_code(finish_task(start_task(
			    (struct task){ .body = accept_on_server, .argument = winner })),
		    DAT_INVALID_STATE);
	establish(&client, &server, winner);
	exchange(&client, &server);

	/* The leave ends with that attempt. */
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	assert_ok(dat_ep_reset(client.ep));
	assert_code(dat_cr_accept(request_connection(&client, &server), server.ep, 0, NULL),
		    DAT_INVALID_STATE);
}

/* A short handshake limit is for silent peers, and not for a consumer who is slow to look. */
TEST(a_request_may_stay_queued, .settings = "DAPL_HANDSHAKE_TIMEOUT_MS=1000")
{
	start_connect(&client, listen_on(&server));
	sleep_for(1500 * MILLISECONDS);
	establish(&client, &server, next_request(&server));
}

static void free_all_but_memory(struct side *side)
{
	assert_ok(dat_ep_free(side->ep));
	if (side->psp)
		assert_ok(dat_psp_free(side->psp));
	assert_ok(dat_evd_free(side->recv_evd));
	assert_ok(dat_evd_free(side->request_evd));
	assert_ok(dat_evd_free(side->connect_evd));
	assert_ok(dat_evd_free(side->cr_evd));
	assert_ok(dat_pz_free(side->pz));
	close_ia(side, DAT_CLOSE_GRACEFUL_FLAG);
}

TEST(memory_may_be_freed_first_and_evds_undrained)
{
	struct side *sides[] = { &client, &server };

	connect_sides(&client, &server);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		for (uint64_t id = 0; id < DEFAULT_DEPTH; id++)
			post(sides[i], DAT_DTO_RECEIVE, id, SLOT_SIZE);
		assert_ok(dat_lmr_free(sides[i]->memory.lmr));
	}
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		assert_ok(dat_ep_disconnect(sides[i]->ep, DAT_CLOSE_GRACEFUL_FLAG));
		expect_connection(sides[i], DAT_CONNECTION_EVENT_DISCONNECTED);
		free_all_but_memory(sides[i]);
	}
}

TEST(a_failed_teardown_leaves_everything_valid)
{
	connect_sides(&client, &server);
	assert_error(dat_evd_free(server.recv_evd), DAT_INVALID_STATE);
	assert_error(dat_evd_free(server.connect_evd), DAT_INVALID_STATE);
	assert_error(dat_pz_free(server.pz), DAT_INVALID_STATE);
	assert_error(dat_ia_close(server.ia, DAT_CLOSE_GRACEFUL_FLAG), DAT_INVALID_STATE);
	exchange(&client, &server);
	expect_no_event(server.async_evd);
	assert_ok(dat_lmr_free(server.memory.lmr));
}

/* Open MPI carries the qualifier in sin_port, and tells the ranks of a host apart by it alone. */
TEST(chosen_qualifiers_differ_and_fit_a_port)
{
	DAT_CONN_QUAL chosen[8];

	for (size_t i = 0; i < ARRAY_SIZE(chosen); i++) {
		server.psp = DAT_HANDLE_NULL;
		chosen[i] = listen_on(&server);
		assert_in_range(chosen[i], 1, UINT16_MAX);
		for (size_t earlier = 0; earlier < i; earlier++)
			assert_int_not_equal(chosen[i], chosen[earlier]);
	}
	connect_sides(&client, &server);
}

/* MVAPICH2 keeps the name in 32 bytes, where DAT has 256. */
TEST(no_byte_is_read_beyond_the_name, .bare = true)
{
	const size_t page = (size_t)getpagesize(), size = strlen(ia_name) + 1;
	uint8_t *pages = map_zeros(2 * page);

	assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
	client = (struct side){ 0 };
	assert_ok(dat_ia_open(memcpy(pages + page - size, ia_name, size), 8, &client.async_evd,
			      &client.ia));
}

/* MVAPICH2 asks for this of an adapter named ib0, without looking at its limit. */
TEST(messages_of_2_gib_are_granted_or_cleanly_refused)
{
	DAT_EP_ATTR attr = query_ep(client.ep).ep_attr;

	attr.max_message_size = 1U << 31;
	attr.max_rdma_size = 0;
	if (attr.max_message_size <= ia_attr.max_message_size)
		replace_ep(&client, &attr);
	else
		assert_error(try_create_ep(&client, &attr), DAT_INVALID_PARAMETER);
	connect_sides(&client, &server);
	exchange(&client, &server);
}
