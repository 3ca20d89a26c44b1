/* SPDX-License-Identifier: BSD-2-Clause */
/* What a plain librdmacm program sees of the CMA provider, in either role. */
#include <dlfcn.h>
#include <unistd.h>

#include "cm_peer.h"

#define MAX_CONNECT_DATA 56
#define MAX_ACCEPT_DATA 160
#define MAX_REJECT_DATA 144
/* The DAT version and the provider's. */
#define REJECT_HEADER "\x02\x00\x02\x00"
#define REJECT_HEADER_SIZE 4

static uint8_t *pattern(size_t seed)
{
	uint8_t *bytes = map_zeros(256);

	fill_pattern(bytes, 256, seed);
	return bytes;
}

static struct rdma_conn_param with_data(const void *data, uint8_t size)
{
	return (struct rdma_conn_param){ .private_data = data,
					 .private_data_len = size,
					 .responder_resources = 4,
					 .initiator_depth = 4,
					 .rnr_retry_count = 7 };
}

static DAT_CR_HANDLE request_from_peer(struct rdma_conn_param param)
{
	cm_connect((uint16_t)listen_on(&server), param);
	return next_request(&server);
}

static struct cm_event accept_peer(DAT_CR_HANDLE cr, DAT_COUNT size)
{
	struct cm_event established;

	assert_ok(dat_cr_accept(cr, server.ep, size, pattern(2)));
	established = expect_cm_event(RDMA_CM_EVENT_ESTABLISHED);
	expect_connection(&server, DAT_CONNECTION_EVENT_ESTABLISHED);
	return established;
}

static struct cm_event request_from_client(DAT_COUNT size)
{
	const DAT_CONN_QUAL qualifier = unused_qualifier();

	cm_listen((uint16_t)qualifier);
	assert_ok(try_connect(&client, qualifier, DAT_TIMEOUT_INFINITE, size, pattern(1)));
	return cm_take_request();
}

static DAT_CONNECTION_EVENT_DATA accept_client(struct rdma_conn_param param)
{
	assert_int_equal(rdma_accept(connection, &param), 0);
	expect_cm_event(RDMA_CM_EVENT_ESTABLISHED);
	return expect_connection(&client, DAT_CONNECTION_EVENT_ESTABLISHED);
}

static void expect_real_ports(const struct side *side)
{
	const DAT_EP_PARAM param = query_ep(side->ep);

	assert_int_equal(param.local_port_qual, ntohs(rdma_get_dst_port(connection)));
	assert_int_equal(param.remote_port_qual, ntohs(rdma_get_src_port(connection)));
}

TEST(the_provider_accepts)
{
	DAT_CR_HANDLE cr = request_from_peer(with_data(pattern(1), MAX_CONNECT_DATA));
	const DAT_CR_PARAM request = query_cr(cr);

	assert_int_equal(request.private_data_size, MAX_CONNECT_DATA);
	expect_pattern(request.private_data, MAX_CONNECT_DATA, 1);
	assert_error(dat_cr_accept(cr, server.ep, MAX_ACCEPT_DATA + 1, pattern(2)),
		     DAT_INVALID_PARAMETER);
	expect_pattern(accept_peer(cr, MAX_ACCEPT_DATA).data, MAX_ACCEPT_DATA, 2);
	expect_real_ports(&server);
	exchange_with_verbs_peer(&verbs, &server);

	assert_int_equal(rdma_disconnect(connection), 0);
	expect_connection(&server, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_cm_event(RDMA_CM_EVENT_DISCONNECTED);
}

TEST(the_provider_connects)
{
	const struct cm_event request = request_from_client(MAX_CONNECT_DATA);
	DAT_CONNECTION_EVENT_DATA established;

	assert_int_equal(provider_attr.max_private_data_size, MAX_CONNECT_DATA);
	expect_pattern(request.data, MAX_CONNECT_DATA, 1);
	assert_int_equal(request.param.retry_count, 7);
	assert_int_equal(request.param.rnr_retry_count, 7);
	assert_int_equal(request.param.flow_control, 1);
	established = accept_client(with_data(pattern(2), 196));
	assert_int_equal(established.private_data_size, 196);
	expect_pattern(established.private_data, 196, 2);
	expect_real_ports(&client);
	exchange_with_verbs_peer(&verbs, &client);

	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
	expect_cm_event(RDMA_CM_EVENT_DISCONNECTED);
	assert_int_equal(rdma_disconnect(connection), 0);
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
}

TEST(a_disconnect_does_not_wait_for_a_peer_that_never_answers)
{
	request_from_client(0);
	accept_client(with_data(NULL, 0));
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_cm_event(RDMA_CM_EVENT_DISCONNECTED);
}

TEST(large_qualifiers_fold_into_the_upper_ports)
{
	static const struct {
		DAT_CONN_QUAL qualifier;
		uint16_t port;
	} cases[] = { { 65535, 65535 }, { 65536, 35068 }, { 4001024, 34433 }, { 96002, 65534 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_ok(dat_psp_create(server.ia, cases[i].qualifier, server.cr_evd,
					 DAT_PSP_CONSUMER_FLAG, &server.psp));
		cm_connect(cases[i].port, with_data(NULL, 0));
		assert_ok(dat_cr_reject(next_request(&server), 0, NULL));
		expect_cm_event(RDMA_CM_EVENT_REJECTED);
		assert_ok(dat_psp_free(server.psp));

		cm_listen(cases[i].port);
		assert_code(dat_psp_create(server.ia, cases[i].qualifier, server.cr_evd,
					   DAT_PSP_CONSUMER_FLAG, &server.psp),
			    DAT_CONN_QUAL_IN_USE);
		client = with_new_ep(&client);
		start_connect(&client, cases[i].qualifier);
		cm_take_request();
	}
}

TEST(a_reject_is_sent_with_its_header)
{
	DAT_CR_HANDLE cr = request_from_peer(with_data(NULL, 0));
	struct cm_event reject;

	assert_error(dat_cr_reject(cr, MAX_REJECT_DATA + 1, pattern(3)), DAT_INVALID_PARAMETER);
	assert_ok(dat_cr_reject(cr, MAX_REJECT_DATA, pattern(3)));
	reject = expect_cm_event(RDMA_CM_EVENT_REJECTED);
	assert_memory_equal(reject.data, REJECT_HEADER, REJECT_HEADER_SIZE);
	expect_pattern(reject.data + REJECT_HEADER_SIZE, MAX_REJECT_DATA, 3);

	assert_ok(dat_cr_reject(request_from_peer(with_data(NULL, 0)), 0, NULL));
	reject = expect_cm_event(RDMA_CM_EVENT_REJECTED);
	assert_memory_equal(reject.data, REJECT_HEADER, REJECT_HEADER_SIZE);
	expect_zeros(reject.data + REJECT_HEADER_SIZE, MAX_REJECT_DATA);
}

TEST(a_reject_is_delivered_without_its_header)
{
	uint8_t message[REJECT_HEADER_SIZE + MAX_REJECT_DATA] = REJECT_HEADER;
	DAT_CONNECTION_EVENT_DATA event;

	fill_pattern(message + REJECT_HEADER_SIZE, MAX_REJECT_DATA, 3);
	request_from_client(0);
	assert_int_equal(rdma_reject(connection, message, sizeof(message)), 0);
	event = expect_connection(&client, DAT_CONNECTION_EVENT_PEER_REJECTED);
	assert_int_equal(event.private_data_size, MAX_REJECT_DATA);
	expect_pattern(event.private_data, MAX_REJECT_DATA, 3);
}

static void set_read_depths(struct side *side, DAT_COUNT in, DAT_COUNT out)
{
	DAT_EP_ATTR attr = query_ep(side->ep).ep_attr;

	attr.max_rdma_read_in = in;
	attr.max_rdma_read_out = out;
	replace_ep(side, &attr);
}

/* An event gives the depths as its receiver should use them, so in and out change places. */
TEST(a_request_carries_the_read_depths_of_the_ep)
{
	struct cm_event request;

	set_read_depths(&client, 2, 8);
	request = request_from_client(0);
	assert_int_equal(request.param.initiator_depth, 2);
	assert_int_equal(request.param.responder_resources, 8);
}

TEST(an_accept_takes_the_smaller_read_depths)
{
	static const struct {
		DAT_COUNT in, out;
		uint8_t peer_out, peer_in;
	} cases[] = { { 2, 8, 2, 4 }, { 8, 1, 4, 1 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cm_event established;

		server = with_new_ep(&server);
		server.connect_evd = new_evd(&server, 4, DAT_EVD_CONNECTION_FLAG);
		set_read_depths(&server, cases[i].in, cases[i].out);
		established = accept_peer(request_from_peer(with_data(NULL, 0)), 0);
		assert_int_equal(established.param.initiator_depth, cases[i].peer_out);
		assert_int_equal(established.param.responder_resources, cases[i].peer_in);
	}
}

TEST(a_timeout_withdraws_the_request)
{
	struct rdma_conn_param param = with_data(NULL, 0);
	const DAT_CONN_QUAL qualifier = unused_qualifier();

	cm_listen((uint16_t)qualifier);
	assert_ok(try_connect(&client, qualifier, SECONDS, 0, NULL));
	cm_take_request();
	expect_connection(&client, DAT_CONNECTION_EVENT_TIMED_OUT);
	/* The kernel reports nothing on a request that has not been accepted. */
	if (!rdma_accept(connection, &param))
		expect_cm_event(RDMA_CM_EVENT_REJECTED);
	expect_no_event(client.connect_evd);
}

static _Atomic useconds_t confirmation_delay;

/* The provider binds to this one. */
int rdma_establish(struct rdma_cm_id *id)
{
	usleep(confirmation_delay);
	return ((__typeof__(&rdma_establish))dlsym(RTLD_NEXT, "rdma_establish"))(id);
}

TEST(a_reply_that_is_withdrawn_before_it_is_confirmed_is_a_reject)
{
	struct rdma_conn_param param = with_data(NULL, 0);

	request_from_client(0);
	confirmation_delay = 500 * MILLISECONDS;
	assert_int_equal(rdma_accept(connection, &param), 0);
	assert_int_equal(rdma_reject(connection, NULL, 0), 0);
	expect_connection(&client, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	confirmation_delay = 0;
}

TEST(the_default_settings)
{
	request_from_client(0);
	assert_int_equal(spy.address_timeout_ms, 4000);
	assert_int_equal(spy.route_timeout_ms, 4000);
	assert_string_equal(named_attribute(&provider_attr, "DAT_IB_PROVIDER_NAME"), "CMA");
}

TEST(each_setting_takes_effect,
     .settings = "DAPL_CM_ARP_TIMEOUT_MS=5000 DAPL_CM_ROUTE_TIMEOUT_MS=0x1800 DAPL_CM_TOS=96 "
		 "DAPL_WR_MAX=40 DAPL_IB_MTU=512 DAPL_MAX_INLINE=128")
{
	uint8_t unregistered[128] = { 0 };
	DAT_LMR_TRIPLET iov = { (uintptr_t)unregistered, sizeof(unregistered), 0 };
	DAT_RMR_TRIPLET remote;

	assert_int_equal(ia_attr.max_dto_per_ep, 40);
	assert_string_equal(named_attribute(&provider_attr, "DAT_IB_TRANSPORT_MTU"), "512");
	request_from_client(0);
	assert_int_equal(spy.address_timeout_ms, 5000);
	assert_int_equal(spy.route_timeout_ms, 0x1800);
	accept_client(with_data(NULL, 0));
	if (spy.rtr.ah_attr.is_global)
		assert_int_equal(spy.rtr.ah_attr.grh.traffic_class, 96);

	/* Twice the default limit, and it needs no key only if it is sent inline. */
	remote = (DAT_RMR_TRIPLET){ (uintptr_t)verbs.mr->addr, SLOT_SIZE, verbs.mr->rkey };
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &iov, &remote, 1, 0));
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, sizeof(unregistered));
}
