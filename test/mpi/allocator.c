/* SPDX-License-Identifier: BSD-2-Clause */
/* The library under an allocator that has a lock of its own, and frees LMRs while it holds that. */
#include <sys/mman.h>

#include "test/conformance/fixture/fixture.h"

#include "hooks.h"

static void remove_hook(void)
{
	allocator_hook = NULL;
}

/* The provider's thread needs memory for the request, and holds its own locks meanwhile. */
TEST(memory_is_registered_and_freed_while_the_provider_waits_for_the_allocator)
{
	const struct region cached = new_region(&server, KIB);
	struct region fresh;
	DAT_RETURN status;
	bool waited;

	listen_on(&server);
	lock_allocator();
	status = try_connect(&client, server.qualifier, DAT_TIMEOUT_INFINITE, 0, NULL);
	for (const uint64_t began = now();
	     !allocator_waiters && now() - began < (uint64_t)DEADLINE;)
		sleep_for(MILLISECONDS);
	waited = allocator_waiters;
	status = status ?: dat_lmr_free(cached.lmr);
	status = status ?: try_register(&server, cached.bytes, KIB, ALL_RIGHTS, &fresh);
	unlock_allocator();

	assert_ok(status);
	assert_true(waited);
	establish(&client, &server, next_request(&server));
	exchange(&client, &server);
}

/* Late receives and long transfers are what makes a provider want buffers. */
static void transfer_everything(const struct region *near, const struct region *far)
{
	const DAT_RMR_TRIPLET remote = remote_part(far, 0, far->size);
	DAT_LMR_TRIPLET local = local_part(near, 0, near->size);

	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++)
		post(&client, DAT_DTO_SEND, id, SLOT_SIZE);
	sleep_for(QUIET);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++)
		post(&server, DAT_DTO_RECEIVE, id, SLOT_SIZE);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++) {
		expect_done(&server, DAT_DTO_RECEIVE, id, SLOT_SIZE);
		expect_done(&client, DAT_DTO_SEND, id, SLOT_SIZE);
	}
	for (int operation = DAT_DTO_RDMA_WRITE; operation <= DAT_DTO_RDMA_READ; operation++) {
		assert_ok(try_post_iov(&client, operation, 1, &local, &remote, 1, 0));
		expect_done(&client, operation, 1, far->size);
	}
}

static atomic_uint calls;

static void count_call(void)
{
	calls++;
}

TEST(transfers_never_enter_the_allocator)
{
	const struct region near = new_region(&client, MIB), far = new_region(&server, MIB);

	connect_sides(&client, &server);
	/* The first wait that sleeps may allocate, and the handshake may still be tidying up. */
	expect_no_event(client.request_evd);
	calls = 0;
	on_test_end(remove_hook);
	allocator_hook = count_call;
	transfer_everything(&near, &far);
	remove_hook();
	assert_int_equal(calls, 0);
}

static struct cache {
	DAT_LMR_HANDLE lmrs[600];
	size_t count;
	DAT_RETURN status;
} cache;

static void evict_one(void)
{
	if (cache.count && !cache.status)
		cache.status = dat_lmr_free(cache.lmrs[--cache.count]);
}

/* This hangs if any thread enters the allocator with a lock that dat_lmr_free needs. */
TEST(any_call_of_the_allocator_may_free_an_lmr)
{
	const struct region near = new_region(&client, MIB), far = new_region(&server, MIB);
	struct side rejected;

	for (cache = (struct cache){ 0 }; cache.count < ARRAY_SIZE(cache.lmrs);)
		cache.lmrs[cache.count++] = register_memory(&server, far.bytes, 64, ALL_RIGHTS).lmr;
	on_test_end(remove_hook);
	allocator_hook = evict_one;

	rejected = with_new_ep(&client);
	assert_ok(dat_cr_reject(request_connection(&rejected, &server), 0, NULL));
	expect_connection(&rejected, DAT_CONNECTION_EVENT_PEER_REJECTED);
	assert_ok(dat_ep_free(rejected.ep));
	connect_sides(&client, &server);
	assert_ok(dat_evd_resize(server.recv_evd, 4 * EVD_LENGTH));
	transfer_everything(&near, &far);
	assert_ok(dat_lmr_free(new_region(&server, KIB).lmr));
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	assert_ok(dat_ep_reset(client.ep));
	assert_ok(dat_ep_free(server.ep));
	assert_ok(dat_psp_free(server.psp));
	assert_ok(dat_evd_free(server.recv_evd));

	/* With the lock, so that no hook is still running. */
	lock_allocator();
	remove_hook();
	unlock_allocator();
	assert_ok(cache.status);
	assert_in_range(cache.count, 1, ARRAY_SIZE(cache.lmrs) - 10);
}

TEST(a_warning_does_not_enter_the_allocator)
{
	const struct region far = new_region(&server, MIB);
	const DAT_RMR_TRIPLET remote = remote_part(&far, 0, 8);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, 8);

	skip_unless(is_provider("SOFT"), "verbs does not mind protected memory");
	connect_sides(&client, &server);
	expect_no_event(client.request_evd);
	for (cache = (struct cache){ 0 }; cache.count < 64;)
		cache.lmrs[cache.count++] = register_memory(&server, far.bytes, 64, ALL_RIGHTS).lmr;
	assert_int_equal(mprotect(far.bytes, far.size, PROT_NONE), 0);
	on_test_end(remove_hook);
	allocator_hook = evict_one;
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
	expect_ended(&server);
}

/* The software provider watches such a region, and the unmapping waits for its thread. */
TEST(a_busy_region_is_unmapped_under_the_allocators_lock)
{
	const struct region far = new_region(&server, MIB);
	const DAT_RMR_TRIPLET remote = remote_part(&far, 0, 8);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, 8);

	connect_sides(&client, &server);
	for (int i = 0; i < 300; i++) {
		assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
		expect_done(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	}
	lock_allocator();

	const int unmapped = munmap(far.bytes + MIB / 2, 64 * KIB);
	const DAT_RETURN status = dat_lmr_free(far.lmr);

	unlock_allocator();
	assert_int_equal(unmapped, 0);
	assert_ok(status);
}
