/* SPDX-License-Identifier: BSD-2-Clause */
/* Each kind of transfer, and each way of waiting for one. A success must have moved the bytes. */

#include "pair.h"
#include "test/conformance/fixture/window.h"

#define ROUTING_HEADER 40
#define SMALL 100

static size_t seed;
static DAT_SRQ_HANDLE srq;
static DAT_CNO_HANDLE cno;

static bool completes(DAT_EVD_HANDLE evd)
{
	const DAT_EVENT event = await_event(evd);

	if (event.event_number == DAT_RMR_BIND_COMPLETION_EVENT)
		return event.event_data.rmr_completion_event_data.status == DAT_RMR_BIND_SUCCESS;
	return event.event_data.dto_completion_event_data.status == DAT_DTO_SUCCESS;
}

/* The software provider has other paths for bulk. A device does not. */
static size_t bulk_length(void)
{
	return strcmp(ia_attr.vendor_name, "software") ? SLOT_SIZE : client.memory.size;
}

static void post_pattern(size_t length)
{
	fill_pattern(slot(&client, 0), length, ++seed);
	attempt(try_post(&client, DAT_DTO_SEND, 0, length, 0));
}

static bool both_complete(size_t length)
{
	const bool received = completes(server.recv_evd);

	if (received)
		expect_pattern(slot(&server, 0), length, seed);

	const bool sent = completes(client.request_evd);

	assert_true(received || !sent);
	return sent;
}

static bool send_to_a_receive(size_t length)
{
	attempt(try_post(&server, DAT_DTO_RECEIVE, 0, length, 0));
	post_pattern(length);
	return both_complete(length);
}

static bool send_ahead(size_t length)
{
	DAT_EVENT event;

	post_pattern(length);
	/* Long enough to sleep, and for the message to arrive. */
	assert_int_not_equal(try_wait(server.recv_evd, MILLISECONDS, &event), DAT_SUCCESS);
	attempt(try_post(&server, DAT_DTO_RECEIVE, 0, length, 0));
	return both_complete(length);
}

static bool send_each_way(void)
{
	return send_to_a_receive(SMALL) && send_to_a_receive(bulk_length()) && send_ahead(SMALL) &&
	       send_ahead(bulk_length());
}

static bool move(int operation, DAT_RMR_TRIPLET remote)
{
	const bool reads = operation == DAT_DTO_RDMA_READ;
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, remote.segment_length);

	fill_pattern(slot(reads ? &server : &client, 0), remote.segment_length, ++seed);
	attempt(try_post_iov(&client, operation, 1, &local, &remote, 0, 0));
	if (!completes(client.request_evd))
		return false;
	expect_pattern(slot(reads ? &client : &server, 0), remote.segment_length, seed);
	return true;
}

static bool write_and_read(void)
{
	const DAT_RMR_TRIPLET small = remote_part(&server.memory, 0, SMALL);
	const DAT_RMR_TRIPLET bulk = remote_part(&server.memory, 0, bulk_length());

	return move(DAT_DTO_RDMA_WRITE, small) && move(DAT_DTO_RDMA_READ, small) &&
	       move(DAT_DTO_RDMA_WRITE, bulk) && move(DAT_DTO_RDMA_READ, bulk);
}

/* The second bind ends the first. On verbs, one to an LMR without write access takes a region. */
static bool bind_twice(DAT_RMR_SCOPE scope)
{
	struct region readable;
	struct window window = {};
	bool succeeded;

	attempt(try_register(&server, server.memory.bytes, SMALL, DAT_MEM_PRIV_LOCAL_READ_FLAG,
			     &readable));
	attempt((scope == DAT_RMR_SCOPE_EP ? dat_rmr_create_for_ep : dat_rmr_create)(server.pz,
										     &window.rmr));
	attempt(try_bind(&window, &server.memory, 0, SMALL, REMOTE_RIGHTS, 0));
	succeeded = completes(server.request_evd) && move(DAT_DTO_RDMA_WRITE, window.remote);
	if (succeeded) {
		attempt(try_bind(&window, &readable, 0, SMALL, DAT_MEM_PRIV_REMOTE_READ_FLAG, 0));
		succeeded = completes(server.request_evd) && move(DAT_DTO_RDMA_READ, window.remote);
	}
	attempt(dat_rmr_free(window.rmr));
	attempt(dat_lmr_free(readable.lmr));
	return succeeded;
}

static bool bind_in_each_scope(void)
{
	return bind_twice(DAT_RMR_SCOPE_PZ) && bind_twice(DAT_RMR_SCOPE_EP);
}

static bool send_to_the_srq(void)
{
	DAT_LMR_TRIPLET local = local_part(&server.memory, 0, SMALL);
	DAT_EVENT event;

	attempt(dat_srq_post_recv(srq, 1, &local, cookie(0)));
	post_pattern(SMALL);
	if (completes(client.request_evd)) {
		assert_true(completes(server.recv_evd));
		expect_pattern(slot(&server, 0), SMALL, seed);
		return true;
	}
	await_both_ends();
	dat_evd_dequeue(server.recv_evd, &event);
	return false;
}

/* Twice, because each notification must ask for the next. */
static bool send_to_the_cno(void)
{
	DAT_EVD_HANDLE triggered;
	bool succeeded = true;

	attempt(dat_evd_modify_cno(server.recv_evd, cno));
	for (int i = 0; i < 2 && succeeded; i++) {
		attempt(try_post(&server, DAT_DTO_RECEIVE, 0, SMALL, 0));
		post_pattern(SMALL);
		attempt(dat_cno_wait(cno, DEADLINE, &triggered));
		assert_ptr_equal(triggered, server.recv_evd);
		succeeded = both_complete(SMALL);
	}
	attempt(dat_evd_modify_cno(server.recv_evd, DAT_HANDLE_NULL));
	return succeeded;
}

#define TRANSFER_TEST(name, body) \
	static bool name##_scenario(void) \
	{ \
		return while_connected(body, NULL); \
	} \
	TEST(name) \
	{ \
		skip_unless((body) != bind_in_each_scope || \
				    provider_attr.rmr_scope_supported == DAT_RMR_SCOPE_ANY, \
			    "the adapter lacks a scope of RMRs"); \
		share_ia(); \
		assert_ok(dat_cno_create(server.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &cno)); \
		sweep(name##_scenario); \
	}

TRANSFER_TEST(sends_before_and_after_their_receives, send_each_way)
TRANSFER_TEST(writes_and_reads, write_and_read)
TRANSFER_TEST(binds, bind_in_each_scope)
TRANSFER_TEST(waiting_on_a_cno, send_to_the_cno)

/* Often enough for the software provider to put the region under its userfaultfd. */
static bool write_often(void)
{
	struct region busy;
	bool succeeded = true;

	attempt(try_register(&server, server.memory.bytes, SMALL, ALL_RIGHTS, &busy));
	for (int i = 0; i < 48 && succeeded; i++)
		succeeded = move(DAT_DTO_RDMA_WRITE, remote_part(&busy, 0, SMALL));
	attempt(dat_lmr_free(busy.lmr));
	return succeeded;
}

static bool connect_and_write_often(void)
{
	return while_connected(write_often, NULL);
}

TEST(a_busy_region)
{
	skip_unless(is_provider("SOFT"), "a device treats it like any other");
	share_ia();
	sweep(connect_and_write_often);
}

static bool connect_with_an_srq(void)
{
	srq = new_srq(&server, 4);

	const bool succeeded = while_connected(send_to_the_srq, srq);

	assert_ok(dat_srq_free(srq));
	return succeeded;
}

TEST(a_send_to_an_srq)
{
	share_ia();
	sweep(connect_with_an_srq);
}

static DAT_EP_ATTR datagram_attr;

static bool send_a_datagram(void)
{
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, SMALL);

	fill_pattern(slot(&client, 0), SMALL, ++seed);
	attempt(try_post(&server, DAT_DTO_RECEIVE, 0, ROUTING_HEADER + SMALL, 0));
	attempt(dat_ib_post_send_ud(client.ep, 1, &local, &server_handle, cookie(0), 0));
	assert_true(completes(client.request_evd) && completes(server.recv_evd));
	expect_pattern(slot(&server, 0) + ROUTING_HEADER, SMALL, seed);
	return true;
}

static bool resolve_and_send(void)
{
	struct side spare = client;

	make_pair(&datagram_attr, NULL, DAT_PSP_CONSUMER_FLAG);
	begin_faults();
	attempt(try_create_ep(&spare, &datagram_attr));
	attempt(dat_ep_free(spare.ep));

	const bool succeeded = shake_hands(ACCEPT) && send_a_datagram();

	free_pair();
	return succeeded;
}

TEST(datagrams)
{
	skip_unless(offers(DAT_IB_ATTR_UD), "the provider has no datagrams");
	use_datagram_ep(&client);
	datagram_attr = query_ep(client.ep).ep_attr;
	share_ia();
	sweep(resolve_and_send);
}
