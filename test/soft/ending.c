/* SPDX-License-Identifier: BSD-2-Clause */
/* What a process sees when the one at the other end leaves, or is killed. */
#include <fcntl.h>
#include <seccomp.h>
#include <unistd.h>

#include "process.h"
#include "twins.h"

/* dapltest's server, for one, reports an error if its last send is flushed. */
TWIN_TEST_ON_BOTH_LINKS(a_send_that_was_received_succeeds_though_the_peer_leaves_at_once)
{
	static const size_t lengths[] = { 8, 8 * KIB, 200 * KIB };
	const DAT_CONN_QUAL qualifier = open_twins();
	const struct region memory = new_region(own, 200 * KIB);

	for (size_t round = 0; round < 100 * ARRAY_SIZE(lengths); round++) {
		const size_t length = lengths[round % ARRAY_SIZE(lengths)];

		if (!is_parent)
			post_range(own, DAT_DTO_RECEIVE, &memory, NULL, 0, length);
		connect_twin_eps(own, qualifier);
		if (is_parent) {
			post_range(own, DAT_DTO_SEND, &memory, NULL, 0, length);
			expect_range(own, DAT_DTO_SEND, length);
		} else {
			expect_range(own, DAT_DTO_RECEIVE, length);
			assert_ok(dat_ep_disconnect(own->ep, round % 2 ? DAT_CLOSE_ABRUPT_FLAG
								       : DAT_CLOSE_GRACEFUL_FLAG));
		}
		expect_connection(own, DAT_CONNECTION_EVENT_DISCONNECTED);
		assert_ok(dat_ep_reset(own->ep));
	}
}

/* MVAPICH2's MPI_Finalize does this with a credit, and waits for ever if the connection breaks. */
TWIN_TEST_ON_BOTH_LINKS(a_send_that_has_arrived_is_placed_before_its_memory_is_freed)
{
	const DAT_CONN_QUAL qualifier = open_twins();
	DAT_EVENT event;

	for (int round = 0; round < 20; round++) {
		const struct region memory = new_region(own, 8);

		connect_twin_eps(own, qualifier);
		if (!is_parent)
			post_range(own, DAT_DTO_RECEIVE, &memory, NULL, 0, 8);
		/* After a poll, the provider's thread stands back for a while. */
		assert_error(dat_evd_dequeue(own->recv_evd, &event), DAT_QUEUE_EMPTY);
		meet();
		if (is_parent)
			post_range(own, DAT_DTO_SEND, &memory, NULL, 0, 8);
		meet();
		assert_ok(dat_lmr_free(memory.lmr));
		if (is_parent)
			expect_range(own, DAT_DTO_SEND, 8);
		else
			expect_range(own, DAT_DTO_RECEIVE, 8);
		meet();
		assert_ok(dat_ep_disconnect(own->ep, DAT_CLOSE_GRACEFUL_FLAG));
		expect_connection(own, DAT_CONNECTION_EVENT_DISCONNECTED);
		assert_ok(dat_ep_reset(own->ep));
	}
}

/* A process that never makes a file, or a System V segment, leaves none however it ends. */
static void die_on_making_a_file(void)
{
	static const int calls[] = { SCMP_SYS(creat), SCMP_SYS(mkdir),	 SCMP_SYS(mkdirat),
				     SCMP_SYS(mknod), SCMP_SYS(mknodat), SCMP_SYS(openat2),
				     SCMP_SYS(shmget) };
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	assert_non_null(filter);
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		assert_int_equal(seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, calls[i], 0), 0);
	assert_int_equal(seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(openat), 1,
					  SCMP_A2(SCMP_CMP_MASKED_EQ, O_CREAT, O_CREAT)),
			 0);
	assert_int_equal(seccomp_load(filter), 0);
	seccomp_release(filter);
}

/* The child is killed with a receive posted, and with requests of the parent's under way. */
static void kill_peer(size_t length)
{
	static const int requests[] = { DAT_DTO_RDMA_WRITE, DAT_DTO_RDMA_READ, DAT_DTO_SEND };
	DAT_CONN_QUAL qualifier, childs_qualifier;
	struct region near, far;
	DAT_PSP_HANDLE psp;
	int descriptors;

	fork_twins();
	die_on_making_a_file();
	qualifier = open_twins();
	childs_qualifier = listen_on(own);
	swap_with_twin(&childs_qualifier, sizeof(childs_qualifier));
	/* An EVD may open descriptors when it is first waited on. */
	expect_no_event(own->request_evd);
	expect_no_event(own->recv_evd);
	descriptors = count_descriptors();
	meet();
	connect_twin_eps(own, qualifier);
	near = new_region(own, length);
	post_range(own, DAT_DTO_RECEIVE, &near, NULL, 0, length);
	far = swap_regions(&near);
	while (!is_parent)
		pause();

	stop_child();
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		post_range(own, requests[i], &near, &far, 0, length);
	expect_no_event(own->request_evd);
	kill_child();

	expect_ended(own);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		expect_status(own->request_evd, (uint64_t)requests[i], DAT_DTO_ERR_FLUSHED);
	expect_status(own->recv_evd, DAT_DTO_RECEIVE, DAT_DTO_ERR_FLUSHED);
	expect_no_event(own->connect_evd);

	eventually(count_descriptors() <= descriptors && !count_mappings("dapl-soft"));
	/* A socket with a name on disk would still be in the way. */
	assert_ok(dat_psp_create(own->ia, childs_qualifier, own->cr_evd, DAT_PSP_CONSUMER_FLAG,
				 &psp));
	assert_ok(dat_ep_reset(own->ep));
	connect_sides(&client, &server);
	exchange(&client, &server);
}

#define KILL_TEST(name, link, length) \
	TEST(a_killed_peer_flushes_##name, link, .bare = true) \
	{ \
		kill_peer(length); \
	}

KILL_TEST(small_requests_over_shm, OVER_SHM, 8)
KILL_TEST(small_requests_over_tcp, OVER_TCP, 8)
KILL_TEST(bulk_requests_over_shm, OVER_SHM, 32 * MIB)
KILL_TEST(bulk_requests_over_tcp, OVER_TCP, 32 * MIB)
