/* SPDX-License-Identifier: BSD-2-Clause */
/* An RMR opens what it is bound to, for as long as it is, and nothing else. */
#include <sys/mman.h>

#include "fixture/window.h"

#define LMR_IN_USE ERROR_CODE(DAT_INVALID_STATE, DAT_INVALID_STATE_LMR_IN_USE)

static struct region private_region(size_t size)
{
	return register_memory(&server, map_zeros(size), size,
			       DAT_MEM_PRIV_LOCAL_READ_FLAG | DAT_MEM_PRIV_LOCAL_WRITE_FLAG);
}

static struct region connect_and_bind(struct window *window)
{
	const struct region region = private_region(KIB);

	connect_sides(&client, &server);
	bind_window(window, &region);
	return region;
}

WINDOW_TEST(it_opens_its_range)
{
	const struct region region = private_region(MIB + 2 * KIB);

	connect_sides(&client, &server);
	assert_false(is_bound(&window));
	assert_ok(try_bind(&window, &region, KIB, MIB, REMOTE_RIGHTS, 0));
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);

	const DAT_RMR_PARAM param = query_window(&window);
	const DAT_LMR_TRIPLET range = local_part(&region, KIB, MIB);

	assert_ptr_equal(param.ia_handle, server.ia);
	assert_ptr_equal(param.pz_handle, server.pz);
	assert_memory_equal(&param.lmr_triplet, &range, sizeof(range));
	assert_int_equal(param.mem_priv, REMOTE_RIGHTS);
	assert_int_equal(param.rmr_context, window.remote.rmr_context);

	expect_access(&client, window.remote);
}

WINDOW_TEST(it_ends_where_its_range_does)
{
	skip_unless(!is_soft_roce(), "Soft-RoCE checks the bounds of the region, not the window's");
	connect_sides(&client, &server);
	assert_ok(try_bind(&window, &server.memory, KIB, KIB, REMOTE_RIGHTS, 0));
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	window.remote.virtual_address++;
	expect_no_access(&client, DAT_DTO_RDMA_READ, window.remote);
}

WINDOW_TEST(it_grants_its_own_rights_alone)
{
	const struct region region = new_region(&server, KIB);

	connect_sides(&client, &server);
	assert_ok(try_bind(&window, &region, 0, KIB, DAT_MEM_PRIV_REMOTE_READ_FLAG, 0));
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	fill_pattern(client.memory.bytes, KIB, 1);
	expect_no_access(&client, DAT_DTO_RDMA_WRITE, window.remote);
	expect_zeros(region.bytes, KIB);
}

WINDOW_TEST(an_lmr_that_is_only_readable_takes_a_reading_one)
{
	const struct region region =
		register_memory(&server, map_zeros(KIB), KIB, DAT_MEM_PRIV_LOCAL_READ_FLAG);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, KIB);

	connect_sides(&client, &server);
	assert_error(try_bind(&window, &region, 0, KIB, REMOTE_RIGHTS, 0),
		     DAT_PRIVILEGES_VIOLATION);
	assert_ok(try_bind(&window, &region, 0, KIB, DAT_MEM_PRIV_REMOTE_READ_FLAG, 0));
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	fill_pattern(region.bytes, KIB, 1);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_READ, 1, &local, &window.remote, 1, 0));
	expect_done(&client, DAT_DTO_RDMA_READ, 1, KIB);
	expect_pattern(client.memory.bytes, KIB, 1);
}

WINDOW_TEST(a_rebind_ends_the_old_key)
{
	const struct region first = connect_and_bind(&window), second = private_region(KIB);
	const DAT_RMR_TRIPLET old = window.remote;

	bind_window(&window, &second);
	assert_code(dat_lmr_free(second.lmr), LMR_IN_USE);
	expect_access(&client, window.remote);
	expect_no_access(&client, DAT_DTO_RDMA_WRITE, old);
	assert_ok(dat_lmr_free(first.lmr));
}

WINDOW_TEST(an_empty_range_unbinds)
{
	const struct region region = connect_and_bind(&window);
	const DAT_RMR_TRIPLET old = window.remote;

	assert_ok(try_bind(&window, &(struct region){}, 0, 0, DAT_MEM_PRIV_NONE_FLAG, 0));
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	assert_false(is_bound(&window));
	expect_no_access(&client, DAT_DTO_RDMA_READ, old);
	assert_ok(dat_lmr_free(region.lmr));
}

WINDOW_TEST(freeing_it_unbinds)
{
	const struct region region = connect_and_bind(&window);

	assert_code(dat_lmr_free(region.lmr), LMR_IN_USE);
	expect_access(&client, window.remote);
	assert_ok(dat_rmr_free(window.rmr));
	assert_error(dat_rmr_free(window.rmr), DAT_INVALID_HANDLE);
	expect_no_access(&client, DAT_DTO_RDMA_WRITE, window.remote);
	assert_ok(dat_lmr_free(region.lmr));
}

WINDOW_TEST(binds_complete_in_their_turn_even_once_it_is_freed)
{
	const struct region region = private_region(KIB);

	connect_sides(&client, &server);
	for (uint64_t id = 0; id < 4; id++) {
		post(&server, DAT_DTO_RDMA_WRITE, id, SLOT_SIZE);
		assert_ok(try_bind(&window, &region, 0, id == 2 ? 0 : KIB, REMOTE_RIGHTS, 0));
	}
	assert_ok(dat_rmr_free(window.rmr));
	for (uint64_t id = 0; id < 4; id++) {
		expect_done(&server, DAT_DTO_RDMA_WRITE, id, SLOT_SIZE);
		expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	}
	assert_ok(dat_lmr_free(region.lmr));
}

WINDOW_TEST(a_send_behind_a_suppressed_bind_may_carry_its_key)
{
	const struct region region = private_region(KIB);

	connect_sides(&client, &server);
	for (int i = 0; i < DEFAULT_DEPTH + 2; i++) {
		post(&client, DAT_DTO_RECEIVE, 0, 8);
		assert_ok(try_bind(&window, &region, 0, KIB, REMOTE_RIGHTS,
				   DAT_COMPLETION_SUPPRESS_FLAG));
		assert_ok(try_post(&server, DAT_DTO_SEND, 0, 8, DAT_COMPLETION_SUPPRESS_FLAG));
		expect_done(&client, DAT_DTO_RECEIVE, 0, 8);
		expect_access(&client, window.remote);
	}
	assert_ok(dat_rmr_free(window.rmr));
	expect_no_event(server.request_evd);
	assert_ok(dat_lmr_free(region.lmr));
}

WINDOW_TEST(a_bind_waits_behind_a_send_that_has_no_receive)
{
	skip_unless(!is_soft_roce(), "Soft-RoCE repeats the bind with the send, and then fails it");
	connect_sides(&client, &server);
	post(&server, DAT_DTO_SEND, 1, 8);
	assert_ok(try_bind(&window, &server.memory, 0, KIB, REMOTE_RIGHTS, 0));
	expect_no_event(server.request_evd);
	post(&client, DAT_DTO_RECEIVE, 1, 8);
	expect_done(&server, DAT_DTO_SEND, 1, 8);
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	expect_access(&client, window.remote);
}

/* The LMR is let go with the key, and the server has not yet looked at its request EVD. */
WINDOW_TEST(freeing_it_ends_the_key_of_a_queued_bind)
{
	const struct region region = private_region(KIB);

	connect_sides(&client, &server);
	/* It has no receive, so it holds up the read, which holds up the fenced bind. */
	post(&server, DAT_DTO_SEND, 1, 8);
	post(&server, DAT_DTO_RDMA_READ, 2, 8);
	assert_ok(try_bind(&window, &region, 0, KIB, REMOTE_RIGHTS,
			   DAT_COMPLETION_BARRIER_FENCE_FLAG));
	assert_ok(dat_rmr_free(window.rmr));
	post(&client, DAT_DTO_RECEIVE, 1, 8);
	expect_done(&client, DAT_DTO_RECEIVE, 1, 8);
	eventually(dat_lmr_free(region.lmr) == DAT_SUCCESS);
	expect_done(&server, DAT_DTO_SEND, 1, 8);
	expect_done(&server, DAT_DTO_RDMA_READ, 2, 8);
	expect_bind(&window, DAT_RMR_BIND_SUCCESS);
	expect_no_access(&client, DAT_DTO_RDMA_WRITE, window.remote);
}

WINDOW_TEST(a_bind_is_flushed)
{
	const struct region region = private_region(KIB);

	connect_sides(&client, &server);
	/* It has no receive. */
	post(&server, DAT_DTO_SEND, 1, 8);
	post(&server, DAT_DTO_RDMA_READ, 2, 8);
	assert_ok(try_bind(&window, &region, 0, KIB, REMOTE_RIGHTS,
			   DAT_COMPLETION_SUPPRESS_FLAG | DAT_COMPLETION_BARRIER_FENCE_FLAG));
	disconnect_sides(&server, &client, DAT_CLOSE_ABRUPT_FLAG);
	expect_status(server.request_evd, 1, DAT_DTO_ERR_FLUSHED);
	expect_status(server.request_evd, 2, DAT_DTO_ERR_FLUSHED);
	expect_bind(&window, DAT_RMR_BIND_FAILURE);
	assert_false(is_bound(&window));

	assert_ok(try_bind(&window, &region, 0, KIB, REMOTE_RIGHTS, 0));
	expect_bind(&window, DAT_RMR_BIND_FAILURE);
	assert_ok(dat_lmr_free(region.lmr));
}

WINDOW_TEST(its_scope_says_which_connections_may_use_it)
{
	const struct side other_client = with_new_ep(&client);

	connect_and_bind(&window);

	struct side other_server = with_new_ep(&server);
	const bool shared = query_window(&window).rmr_scope == DAT_RMR_SCOPE_PZ;

	connect_sides(&other_client, &other_server);
	if (!shared) {
		expect_no_access(&other_client, DAT_DTO_RDMA_WRITE, window.remote);
		expect_access(&client, window.remote);
	}
	assert_ok(dat_ep_free(server.ep));
	assert_int_equal(is_bound(&window), shared);
	if (shared)
		expect_access(&other_client, window.remote);
}

WINDOW_TEST(a_bad_bind_is_refused_and_changes_nothing)
{
	struct region region = private_region(KIB);
	struct side elsewhere = server;
	struct window attempt = window;

	assert_error(try_bind(&window, &region, 0, KIB, REMOTE_RIGHTS, 0), DAT_INVALID_STATE);
	assert_ok(dat_lmr_free(region.lmr));
	assert_error(try_bind(&window, &region, 0, KIB, REMOTE_RIGHTS, 0), DAT_INVALID_HANDLE);

	region = connect_and_bind(&window);
	assert_error(try_bind(&attempt, &region, 1, KIB, REMOTE_RIGHTS, 0), DAT_INVALID_PARAMETER);
	region.local_key ^= 1;
	assert_error(try_bind(&attempt, &region, 0, KIB, REMOTE_RIGHTS, 0), DAT_INVALID_PARAMETER);
	assert_error(try_bind(&attempt, &client.memory, 0, KIB, REMOTE_RIGHTS, 0),
		     DAT_INVALID_HANDLE);
	assert_ok(dat_pz_create(server.ia, &elsewhere.pz));
	region = new_region(&elsewhere, KIB);
	assert_error(try_bind(&attempt, &region, 0, KIB, REMOTE_RIGHTS, 0),
		     DAT_PROTECTION_VIOLATION);
	expect_access(&client, window.remote);
	expect_no_event(server.request_evd);
}

WINDOW_TEST(closing_the_ia_frees_it)
{
	DAT_RMR_PARAM param;

	connect_and_bind(&window);
	close_ia(&server, DAT_CLOSE_ABRUPT_FLAG);
	assert_error(dat_rmr_query(window.rmr, DAT_RMR_FIELD_ALL, &param), DAT_INVALID_HANDLE);
}

TEST(it_holds_its_pz)
{
	assert_ok(dat_pz_create(server.ia, &server.pz));

	const struct window window = new_window(DAT_RMR_SCOPE_PZ);

	assert_error(dat_pz_free(server.pz), DAT_INVALID_STATE);
	assert_ok(dat_rmr_free(window.rmr));
	assert_ok(dat_pz_free(server.pz));
}

/* Linux would refuse this if the LMR were registered to take windows. */
TEST(constant_memory_can_still_be_registered)
{
	uint8_t *bytes = map_zeros(KIB);

	assert_int_equal(mprotect(bytes, KIB, PROT_READ), 0);
	assert_ok(dat_lmr_free(register_memory(&server, bytes, KIB, DAT_MEM_PRIV_READ_FLAG).lmr));
}
