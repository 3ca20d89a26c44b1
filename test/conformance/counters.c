/* SPDX-License-Identifier: BSD-2-Clause */
/* Counters. Each check is of an object's whole array, so no counter moves unnoticed. */
#include <stdio.h>
#include <unistd.h>

#include "fixture/window.h"

#define IA(counter) [DCNT_IA_##counter]
#define EP(counter) [DCNT_EP_##counter]
#define EVD(counter) [DCNT_EVD_##counter]

/* Resets them too. */
static void expect_counts_at(struct place place, DAT_HANDLE handle, int all,
			     const DAT_UINT64 *expected)
{
	DAT_UINT64 values[DCNT_IA_ALL_COUNTERS];

	assert_ok(dat_ib_query_counters(handle, all, values, true));
	for (int i = 0; i < all; i++)
		if (values[i] != expected[i])
			fail_at(place, "counter %d is %ju, not %ju", i, (uintmax_t)values[i],
				(uintmax_t)expected[i]);
}

#define expect_counts(handle, kind, ...) \
	expect_counts_at(HERE, handle, DCNT_##kind##_ALL_COUNTERS, \
			 (const DAT_UINT64[DCNT_##kind##_ALL_COUNTERS]){ __VA_ARGS__ })

static DAT_UINT64 count_of(DAT_HANDLE handle, int counter)
{
	DAT_UINT64 values[DCNT_IA_ALL_COUNTERS];

	assert_ok(dat_ib_query_counters(handle, counter, values, false));
	return values[counter];
}

static void forget_the_fixture(void)
{
	for (const struct side *side = &client; side; side = side == &client ? &server : NULL)
		expect_counts(side->ia, IA, IA(PZ_CREATE) = 1, IA(LMR_CREATE) = 1,
			      IA(EVD_CREATE) = 4, IA(EP_CREATE) = 1);
}

static void connect_and_start(void)
{
	connect_sides(&client, &server);
	assert_ok(dat_ib_start_counter(client.ia, DCNT_IA_CM));
	assert_ok(dat_ib_start_counter(server.ia, DCNT_IA_CM));
	expect_counts(client.ep, EP, EP(CONNECT) = 1);
}

static void transfer(int operation, size_t length)
{
	post(&client, operation, 0, length);
	expect_done(&client, operation, 0, length);
}

TEST(objects_count_when_they_are_made_and_freed)
{
	const DAT_CONN_QUAL qualifier = listen_on(&server);
	DAT_HANDLE handle;

	assert_true(offers(DAT_IB_ATTR_COUNTERS));
	assert_error(
		dat_psp_create(client.ia, qualifier, client.cr_evd, DAT_PSP_CONSUMER_FLAG, &handle),
		DAT_CONN_QUAL_IN_USE);
	assert_ok(dat_psp_free(server.psp));
	expect_counts(server.ia, IA, IA(PZ_CREATE) = 1, IA(LMR_CREATE) = 1, IA(EVD_CREATE) = 4,
		      IA(EP_CREATE) = 1, IA(PSP_CREATE_ANY) = 1, IA(PSP_FREE) = 1,
		      IA(CM_LISTEN) = 1);

	assert_ok(dat_rsp_create(client.ia, unused_qualifier(), client.ep, client.cr_evd, &handle));
	expect_counts(server.ia, IA, IA(PSP_CREATE) = 1, IA(PSP_FREE) = 1, IA(CM_LISTEN) = 1);
	assert_ok(dat_rsp_free(handle));
	assert_ok(dat_srq_free(new_srq(&client, 4)));
	assert_error(dat_pz_free(client.pz), DAT_INVALID_STATE);
	assert_ok(dat_ep_free(client.ep));
	assert_ok(dat_evd_free(client.cr_evd));
	assert_ok(dat_lmr_free(client.memory.lmr));
	assert_ok(dat_pz_free(client.pz));
	expect_counts(client.ia, IA, IA(PZ_CREATE) = 1, IA(PZ_FREE) = 1, IA(LMR_CREATE) = 1,
		      IA(LMR_FREE) = 1, IA(EVD_CREATE) = 4, IA(EVD_FREE) = 1, IA(EP_CREATE) = 1,
		      IA(EP_FREE) = 1, IA(RSP_CREATE) = 1, IA(RSP_FREE) = 1, IA(SRQ_CREATE) = 1,
		      IA(SRQ_FREE) = 1, IA(CM_LISTEN) = 1);
}

TEST(a_connection_counts_each_step)
{
	forget_the_fixture();
	connect_sides(&client, &server);
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	expect_counts(client.ia, IA, IA(CM_REQ_TX) = 1, IA(CM_REP_RX) = 1, IA(CM_RTU_TX) = 1,
		      IA(CM_ACTIVE_EST) = 1, IA(CM_DREQ_TX) = 1);
	expect_counts(server.ia, IA, IA(PSP_CREATE_ANY) = 1, IA(CM_LISTEN) = 1, IA(SP_CR) = 1,
		      IA(SP_CR_ACCEPTED) = 1, IA(CM_REQ_RX) = 1, IA(CM_REP_TX) = 1,
		      IA(CM_RTU_RX) = 1, IA(CM_PASSIVE_EST) = 1, IA(CM_DREQ_RX) = 1);
	expect_counts(client.ep, EP, EP(CONNECT) = 1, EP(DISCONNECT) = 1);
	expect_counts(server.ep, EP);
	expect_counts(server.connect_evd, EVD, EVD(CONN_CALLBACK) = 2);
}

TEST(attempts_that_fail_count_by_their_cause)
{
	struct side slow = with_new_ep(&client);

	assert_ok(dat_cr_reject(request_connection(&client, &server), 0, NULL));
	expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
	assert_int_equal(count_of(server.ia, DCNT_IA_SP_CR_REJECTED), 1);
	assert_int_equal(count_of(server.ia, DCNT_IA_CM_USER_REJ_TX), 1);

	assert_ok(try_connect(&slow, server.qualifier, QUIET, 0, NULL));
	expect_connection(&slow, DAT_CONNECTION_EVENT_TIMED_OUT);
	assert_ok(dat_ep_reset(client.ep));
	start_connect(&client, unused_qualifier());
	expect_connection(&client, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	expect_counts(client.ia, IA, IA(PZ_CREATE) = 1, IA(LMR_CREATE) = 1, IA(EVD_CREATE) = 4,
		      IA(EP_CREATE) = 2, IA(CM_REQ_TX) = 3, IA(CM_USER_REJ_RX) = 1,
		      IA(CM_ERR_TIMEOUT) = 1, IA(CM_ERR_REJ_RX) = 1);
}

TEST(a_request_that_finds_its_evd_full_is_counted_as_refused)
{
	server.cr_evd = new_evd(&server, 1, DAT_EVD_CR_FLAG | DAT_EVD_SOFTWARE_FLAG);
	while (try_signal(server.cr_evd, 0) == DAT_SUCCESS)
		;
	start_connect(&client, listen_on(&server));
	expect_connection(&client, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);

	/* A manager may take the refusal for a busy listener, and ask again. */
	const DAT_UINT64 requests = count_of(server.ia, DCNT_IA_CM_REQ_RX);

	assert_int_not_equal(requests, 0);
	assert_int_equal(count_of(server.ia, DCNT_IA_CM_ERR_REJ_TX), requests);
	assert_int_equal(count_of(server.ia, DCNT_IA_ASYNC_CQ_ERROR), requests);
	assert_int_equal(count_of(server.ia, DCNT_IA_SP_CR), 0);
}

TEST(transfers_count_from_the_start_to_the_stop)
{
	DAT_LMR_TRIPLET parts[] = { local_part(&client.memory, 0, 5),
				    local_part(&client.memory, 8, 6) };

	connect_and_start();
	post(&server, DAT_DTO_RECEIVE, 1, 100);
	post(&server, DAT_DTO_RECEIVE, 2, 200);
	post(&server, DAT_DTO_RECEIVE, 3, 400);
	assert_ok(try_post_iov(&client, DAT_DTO_SEND, 2, parts, NULL, 0,
			       DAT_COMPLETION_SUPPRESS_FLAG));
	assert_error(try_post_iov(&client, DAT_DTO_SEND, -1, parts, NULL, 0, 0),
		     DAT_INVALID_PARAMETER);
	transfer(DAT_DTO_SEND, 20);
	transfer(DAT_DTO_RDMA_WRITE, 300);
	transfer(DAT_DTO_RDMA_READ, 4000);
	expect_done(&server, DAT_DTO_RECEIVE, 1, 11);
	expect_done(&server, DAT_DTO_RECEIVE, 2, 20);
	expect_counts(client.ep, EP, EP(POST_SEND) = 2, EP(POST_SEND_DATA) = 31, EP(POST_WRITE) = 1,
		      EP(POST_WRITE_DATA) = 300, EP(POST_READ) = 1, EP(POST_READ_DATA) = 4000);

	assert_ok(dat_ib_stop_counter(client.ia, DCNT_IA_CM));
	transfer(DAT_DTO_RDMA_WRITE, 8);
	expect_counts(client.ep, EP);
	disconnect_sides(&client, &server, DAT_CLOSE_ABRUPT_FLAG);
	expect_status(server.recv_evd, 3, DAT_DTO_ERR_FLUSHED);
	expect_counts(server.ep, EP, EP(POST_RECV) = 3, EP(POST_RECV_DATA) = 700, EP(RECV) = 2,
		      EP(RECV_DATA) = 31);
}

TEST(the_extensions_have_their_own)
{
	skip_unless(offers(DAT_IB_ATTR_IMMED_DATA) && offers(DAT_IB_ATTR_FETCH_AND_ADD),
		    "the IA's attributes deny the extensions");
	connect_and_start();
	post(&server, DAT_DTO_RECEIVE, 0, 8);
	transfer(DAT_IB_DTO_RDMA_WRITE_IMMED, 100);
	transfer(DAT_IB_DTO_FETCH_ADD, 8);
	transfer(DAT_IB_DTO_CMP_SWAP, 8);
	transfer(DAT_IB_DTO_CMP_SWAP, 8);
	expect_done(&server, DAT_IB_DTO_RECV_IMMED, 0, 100);
	expect_counts(client.ep, EP, EP(POST_WRITE_IMM) = 1, EP(POST_WRITE_IMM_DATA) = 100,
		      EP(POST_FETCH_ADD) = 1, EP(POST_CMP_SWAP) = 2);
	expect_counts(server.ep, EP, EP(POST_RECV) = 1, EP(POST_RECV_DATA) = 8,
		      EP(RECV_RDMA_IMM) = 1, EP(RECV_RDMA_IMM_DATA) = 100);
}

TEST(the_posts_that_name_an_rmr_count_as_sends_and_reads)
{
	const DAT_RMR_TRIPLET sink = remote_part(&client.memory, 0, 50);
	const DAT_RMR_TRIPLET source = remote_part(&server.memory, 0, 50);
	DAT_LMR_TRIPLET message = local_part(&client.memory, 0, 7);

	assert_ok(dat_rmr_free(new_window(DAT_RMR_SCOPE_EP).rmr));
	assert_int_equal(count_of(server.ia, DCNT_IA_RMR_CREATE), 1);
	assert_int_equal(count_of(server.ia, DCNT_IA_RMR_FREE), 1);
	connect_and_start();
	post(&server, DAT_DTO_RECEIVE, 0, 8);
	assert_ok(dat_ep_post_send_with_invalidate(client.ep, 1, &message, cookie(0), 0, DAT_FALSE,
						   0));
	assert_ok(dat_ep_post_rdma_read_to_rmr(client.ep, &sink, cookie(1), &source, 0));
	expect_counts(client.ep, EP, EP(POST_SEND) = 1, EP(POST_SEND_DATA) = 7, EP(POST_READ) = 1,
		      EP(POST_READ_DATA) = 50);
}

TEST(a_shared_receive_counts_for_the_endpoint_that_took_it)
{
	DAT_LMR_TRIPLET buffer = local_part(&server.memory, 0, 100);
	DAT_SRQ_HANDLE srq = new_srq(&server, 4);

	assert_ok(dat_ep_create_with_srq(server.ia, server.pz, server.recv_evd, server.request_evd,
					 server.connect_evd, srq, NULL, &server.ep));
	assert_ok(dat_srq_post_recv(srq, 1, &buffer, cookie(1)));
	connect_and_start();
	transfer(DAT_DTO_SEND, 30);
	expect_status(server.recv_evd, 1, DAT_DTO_SUCCESS);
	expect_counts(server.ep, EP, EP(RECV) = 1, EP(RECV_DATA) = 30);
}

TEST(watermarks_and_counting_do_not_end_each_other)
{
	connect_and_start();
	assert_ok(dat_ep_set_watermark(server.ep, DAT_WATERMARK_INFINITE, DAT_WATERMARK_INFINITE));
	post(&server, DAT_DTO_RECEIVE, 0, 8);
	assert_ok(dat_ep_set_watermark(server.ep, 1, DAT_WATERMARK_INFINITE));
	assert_ok(dat_ib_stop_counter(server.ia, DCNT_IA_CM));
	post(&server, DAT_DTO_RECEIVE, 1, 8);
	expect_event(server.async_evd, DAT_ASYNC_ERROR_EP_BROKEN);
	expect_counts(server.ep, EP, EP(POST_RECV) = 1, EP(POST_RECV_DATA) = 8);
}

TEST(an_evd_made_after_the_start_counts_its_calls)
{
	DAT_EVENT event;

	assert_ok(dat_ib_start_counter(client.ia, DCNT_IA_CM));

	DAT_EVD_HANDLE evd = new_evd(&client, 8, DAT_EVD_SOFTWARE_FLAG);

	assert_error(dat_evd_dequeue(evd, &event), DAT_QUEUE_EMPTY);
	for (uintptr_t i = 0; i < 3; i++)
		assert_ok(try_signal(evd, i));
	assert_ok(dat_evd_dequeue(evd, &event));
	assert_ok(dat_evd_dequeue(evd, &event));
	expect_signal(evd, 2);
	expect_no_event(evd);
	expect_counts(evd, EVD, EVD(DEQUEUE) = 3, EVD(DEQUEUE_FOUND) = 2,
		      EVD(DEQUEUE_NOT_FOUND) = 1, EVD(WAIT) = 2, EVD(WAIT_BLOCKED) = 1);
}

TEST(an_evd_counts_polls_and_notifications)
{
	DAT_UINT64 polls = 0;
	DAT_EVENT event;

	connect_and_start();
	post(&client, DAT_DTO_RDMA_WRITE, 0, 8);
	eventually((polls++, dat_evd_dequeue(client.request_evd, &event) == DAT_SUCCESS));
	expect_counts(client.request_evd, EVD, EVD(DEQUEUE) = polls, EVD(DEQUEUE_POLL) = polls,
		      EVD(DEQUEUE_POLL_FOUND) = 1);

	struct task *const waiter = start_waiter(server.recv_evd, 1);

	eventually(count_of(server.recv_evd, DCNT_EVD_WAIT_BLOCKED));
	post(&server, DAT_DTO_RECEIVE, 0, 8);
	post(&client, DAT_DTO_SEND, 0, 8);
	assert_ok(finish_task(waiter));
	assert_int_equal(count_of(server.recv_evd, DCNT_EVD_WAIT_BLOCKED), 1);
	assert_int_equal(count_of(server.recv_evd, DCNT_EVD_WAIT_NOTIFY), 1);
	assert_int_equal(count_of(server.recv_evd, DCNT_EVD_DTO_CALLBACK), 1);
}

TEST(one_counter_goes_to_its_own_index_and_is_reset_alone)
{
	DAT_UINT64 values[DCNT_IA_ALL_COUNTERS] = { 0 };

	assert_ok(dat_query_counters(client.ia, DCNT_IA_EVD_CREATE, values, true));
	for (int i = 0; i < DCNT_IA_ALL_COUNTERS; i++)
		assert_int_equal(values[i], i == DCNT_IA_EVD_CREATE ? 4 : 0);
	expect_counts(client.ia, IA, IA(PZ_CREATE) = 1, IA(LMR_CREATE) = 1, IA(EP_CREATE) = 1);
}

TEST(printing_goes_to_stderr)
{
	capture(STDOUT_FILENO);
	capture(STDERR_FILENO);
	assert_ok(dat_print_counters(client.ia, DCNT_IA_EVD_CREATE, true));
	assert_ok(dat_ib_print_counters(client.cr_evd, DCNT_EVD_ALL_COUNTERS, false));
	assert_string_equal(captured(STDOUT_FILENO), "");

	const char *const text = captured(STDERR_FILENO);

	assert_non_null(strstr(text, ": DCNT_IA_EVD_CREATE = 4\n"));
	assert_null(strstr(text, "DCNT_IA_PZ_CREATE"));
	assert_non_null(strstr(text, ": DCNT_EVD_WAIT = 0\n"));
	assert_non_null(strstr(text, ": DCNT_EVD_DTO_CALLBACK = 0\n"));
	assert_int_equal(count_of(client.ia, DCNT_IA_EVD_CREATE), 0);
}

static void exhaust_retries(void)
{
	const struct side sender = with_new_ep(&client);
	struct side receiver = with_new_ep(&server);

	connect_sides(&sender, &receiver);
	post(&sender, DAT_DTO_SEND, 0, 8);
	expect_status(sender.request_evd, 0, DAT_DTO_ERR_RECEIVER_NOT_READY);
	expect_ended(&sender);
	expect_ended(&receiver);
	/* The kernel repeats a reading for 10 ms. */
	sleep_for(QUIET);
}

TEST(the_ports_counters_run_from_the_start_to_the_stop, .settings = "DAPL_RNR_RETRY=0")
{
	skip_unless(
		is_soft_roce() &&
			strcmp(named_attribute(&provider_attr, "DAT_IB_PROVIDER_NAME"), "CMA") != 0,
		"it needs a port of its own, and a provider that takes DAPL_RNR_RETRY");
	exhaust_retries();
	assert_ok(dat_ib_start_counter(client.ia, DCNT_IA_DIAG));
	assert_int_equal(count_of(client.ia, DCNT_IA_DIAG_ERR_SQ_RREE), 0);
	exhaust_retries();
	assert_int_equal(count_of(client.ia, DCNT_IA_DIAG_ERR_SQ_RREE), 1);
	exhaust_retries();
	assert_ok(dat_ib_stop_counter(client.ia, DCNT_IA_DIAG));
	exhaust_retries();
	assert_int_equal(count_of(client.ia, DCNT_IA_DIAG_ERR_SQ_RREE), 2);
}

TEST(bad_arguments_are_refused)
{
	DAT_UINT64 values[DCNT_IA_ALL_COUNTERS];

	assert_error(dat_ib_query_counters(client.pz, 0, values, false), DAT_INVALID_HANDLE);
	assert_error(dat_ib_query_counters(client.ia, -1, values, false), DAT_INVALID_PARAMETER);
	assert_error(dat_ib_query_counters(client.ia, 0, NULL, true), DAT_INVALID_PARAMETER);
	assert_error(dat_ib_print_counters(client.ep, DCNT_EP_ALL_COUNTERS + 1, false),
		     DAT_INVALID_PARAMETER);
	assert_error(dat_ib_start_counter(client.ep, DCNT_IA_CM), DAT_INVALID_HANDLE);
	assert_error(dat_ib_start_counter(client.ia, DCNT_IA_DIAG + 1), DAT_INVALID_PARAMETER);
	assert_ok(dat_ib_stop_counter(client.ia, DCNT_IA_LNK));
	forget_the_fixture();
}
