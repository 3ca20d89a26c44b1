/* SPDX-License-Identifier: BSD-2-Clause */
/* What MVAPICH2 and Open MPI rely on in mid-run: events, registration caches and a second thread.
 */
#include <sys/mman.h>

#include "fixture/iwarp.h"

/* MVAPICH2 aborts on anything else, and shares one EVD among endpoints in every state. */
TEST(a_dto_evd_gets_only_successful_completions)
{
	DAT_EVD_HANDLE evd = new_evd(&client, 6000, DAT_EVD_DTO_FLAG);
	struct side rejected, leaving, left;

	need_late_receives();
	client.recv_evd = client.request_evd = evd;
	replace_ep(&client, NULL);
	connect_sides(&client, &server);
	post(&client, DAT_DTO_RECEIVE, 1, 8);
	post(&client, DAT_DTO_SEND, 2, 8);

	rejected = with_new_ep(&client);
	assert_ok(dat_cr_reject(request_connection(&rejected, &server), 0, NULL));
	expect_connection(&rejected, DAT_CONNECTION_EVENT_PEER_REJECTED);
	assert_ok(dat_ep_reset(rejected.ep));
	leaving = with_new_ep(&client);
	left = with_new_ep(&server);
	connect_sides(&leaving, &left);
	disconnect_sides(&left, &leaving, DAT_CLOSE_GRACEFUL_FLAG);
	assert_ok(dat_ep_free(leaving.ep));
	expect_no_event(evd);

	post(&server, DAT_DTO_RECEIVE, 2, 8);
	expect_done(&client, DAT_DTO_SEND, 2, 8);
	post(&server, DAT_DTO_SEND, 1, 8);
	expect_done(&client, DAT_DTO_RECEIVE, 1, 8);
	expect_no_event(evd);
}

/* Open MPI reads it through the wrong member of the union. */
TEST(a_completion_names_its_ep_where_a_connection_event_does)
{
	connect_sides(&client, &server);
	post(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	assert_ptr_equal(next_event(client.request_evd).event_data.connect_event_data.ep_handle,
			 client.ep);
}

/* Open MPI's rendezvous, inside a region as large as MVAPICH2's buffers. */
TEST(each_piece_of_a_message_has_its_own_registration)
{
	const size_t piece = 128 * KIB, size = 8 * piece;
	const struct region pool = new_region(&server, 20 * MIB);
	uint8_t *const source = map_zeros(size), *const target = pool.bytes + 1;

	fill_pattern(source, size, 1);
	connect_sides(&client, &server);
	for (size_t at = 0; at < size; at += piece) {
		const struct region near = register_memory(&client, source + at, piece, ALL_RIGHTS);
		const struct region far = register_memory(&server, target + at, piece, ALL_RIGHTS);
		const DAT_RMR_TRIPLET remote = remote_part(&far, 0, piece);
		DAT_LMR_TRIPLET local = local_part(&near, 0, piece);

		assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, at, 0));
		expect_done(&client, DAT_DTO_RDMA_WRITE, at, piece);
		assert_ok(dat_lmr_free(near.lmr));
		assert_ok(dat_lmr_free(far.lmr));
	}
	expect_pattern(target, size, 1);
}

TEST(an_lmr_is_freed_after_its_memory_was_unmapped)
{
	void *const bytes =
		mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct region stale = register_memory(&server, bytes, MIB, ALL_RIGHTS);

	connect_sides(&client, &server);
	assert_int_equal(munmap(bytes, MIB), 0);
	exchange(&client, &server);
	assert_ok(dat_lmr_free(stale.lmr));
	exchange(&client, &server);
}

static atomic_uint waits;

static DAT_RETURN wait_over_and_over(struct task *task)
{
	/* NOLINTNEXTLINE(cert-pos47-c): MVAPICH2 does it. */
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	for (;; waits++) {
		const DAT_RETURN status = wait_on_evd(task);

		if (DAT_GET_TYPE(status) != DAT_TIMEOUT_EXPIRED)
			return status;
	}
}

/* The thread is hardly ever asleep, so the cancellation finds it all over the call. */
TEST(an_asynchronous_cancel_may_strike_anywhere_in_a_wait)
{
	for (unsigned int round = 0; round < 30; round++) {
		DAT_EVD_HANDLE evd = new_evd(&server, 8, DAT_EVD_CR_FLAG);
		struct task *waiter;
		DAT_EVENT event;

		waits = 0;
		waiter = start_task((struct task){ .body = wait_over_and_over,
						   .argument = evd,
						   .timeout = round % 2,
						   .threshold = 1 });
		eventually(waits > 0);
		assert_int_equal(pthread_cancel(waiter->thread), 0);
		finish_task(waiter);
		assert_false(waiter->done);
		assert_error(try_wait(evd, 0, &event), DAT_TIMEOUT_EXPIRED);
		assert_ok(dat_evd_free(evd));
	}
	connect_sides(&client, &server);
}
