/* SPDX-License-Identifier: BSD-2-Clause */
/* Datagram endpoints: resolving a peer, and sending to it. */
#include "fixture/fixture.h"

#define ROUTING_HEADER 40

struct resolved {
	DAT_CONNECTION_EVENT_DATA connection;
	DAT_IB_EXTENSION_EVENT_DATA extension;
};

/* Returns the MTU. */
static size_t use_datagrams(void)
{
	skip_unless(offers(DAT_IB_ATTR_UD), "the provider has no datagrams");
	use_datagram_ep(&client);
	use_datagram_ep(&server);
	return query_ep(client.ep).ep_attr.max_message_size;
}

static DAT_IB_EXTENSION_EVENT_DATA extension_of(const DAT_EVENT *event, DAT_IB_EXT_TYPE type)
{
	DAT_IB_EXTENSION_EVENT_DATA extension;

	memcpy(&extension, event->event_extension_data, sizeof(extension));
	assert_int_equal(extension.type, type);
	return extension;
}

static DAT_CR_HANDLE next_datagram_request(void)
{
	const DAT_EVENT event = expect_event(server.cr_evd, DAT_IB_UD_CONNECTION_REQUEST_EVENT);

	extension_of(&event, DAT_IB_UD_CONNECT_REQUEST);
	return event.event_data.cr_arrival_event_data.cr_handle;
}

static DAT_CR_HANDLE request(const struct side *active)
{
	start_connect(active, listen_on(&server));
	return next_datagram_request();
}

static struct resolved expect_outcome(const struct side *side, int number, DAT_IB_EXT_TYPE type)
{
	const DAT_EVENT event = expect_event(side->connect_evd, number);

	assert_ptr_equal(event.event_data.connect_event_data.ep_handle, side->ep);
	return (struct resolved){ event.event_data.connect_event_data, extension_of(&event, type) };
}

static struct resolved expect_resolved(const struct side *side, DAT_IB_EXT_TYPE type)
{
	return expect_outcome(side, DAT_IB_UD_CONNECTION_EVENT_ESTABLISHED, type);
}

struct pair {
	DAT_IB_ADDR_HANDLE active, passive;
};

static struct pair answer(const struct side *active, DAT_CR_HANDLE cr)
{
	assert_ok(dat_cr_accept(cr, server.ep, 0, NULL));
	return (struct pair){
		.passive = expect_resolved(active, DAT_IB_UD_REMOTE_AH).extension.remote_ah,
		.active = expect_resolved(&server, DAT_IB_UD_PASSIVE_REMOTE_AH).extension.remote_ah,
	};
}

static struct pair resolve(const struct side *active)
{
	return answer(active, request(active));
}

static DAT_RETURN try_send(const struct side *side, DAT_IB_ADDR_HANDLE *to, uint64_t id,
			   size_t length, DAT_COMPLETION_FLAGS flags)
{
	DAT_LMR_TRIPLET local = local_part(&side->memory, id % SLOTS * SLOT_SIZE, length);

	return dat_ib_post_send_ud(side->ep, 1, &local, to, cookie(id), flags);
}

static void expect_datagram_event(DAT_EVD_HANDLE evd, DAT_HANDLE owner, DAT_IB_DTOS operation,
				  uint64_t id, size_t length)
{
	const DAT_EVENT event = expect_event(evd, DAT_IB_DTO_EVENT);
	const DAT_DTO_COMPLETION_EVENT_DATA *const dto =
		&event.event_data.dto_completion_event_data;

	assert_int_equal(dto->status, DAT_DTO_SUCCESS);
	assert_int_equal(dto->operation, operation);
	assert_int_equal(dto->user_cookie.as_64, id);
	assert_int_equal(dto->transfered_length, length);
	assert_ptr_equal(dto->ep_handle, owner);
	extension_of(&event, operation == DAT_IB_DTO_SEND_UD ? DAT_IB_UD_SEND : DAT_IB_UD_RECV);
}

/* It takes slots 0 and 1, for the longest and its routing header. */
static void send_checked(const struct side *from, const struct side *to,
			 DAT_IB_ADDR_HANDLE *destination, size_t length)
{
	static size_t seed;

	fill_pattern(slot(from, 2), length, ++seed);
	post(to, DAT_DTO_RECEIVE, 0, ROUTING_HEADER + length);
	assert_ok(try_send(from, destination, 2, length, DAT_COMPLETION_DEFAULT_FLAG));
	expect_datagram_event(from->request_evd, from->ep, DAT_IB_DTO_SEND_UD, 2, length);
	expect_datagram_event(to->recv_evd, to->ep, DAT_IB_DTO_RECV_UD, 0, ROUTING_HEADER + length);
	expect_pattern(slot(to, 0) + ROUTING_HEADER, length, seed);
}

TEST(each_size_passes_both_ways_behind_a_routing_header)
{
	const size_t mtu = use_datagrams();
	const size_t lengths[] = { 0, 1, 64, 201, mtu - 1, mtu };
	struct pair pair = resolve(&client);

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		send_checked(&client, &server, &pair.passive, lengths[i]);
		send_checked(&server, &client, &pair.active, lengths[i]);
	}
	expect_state(&client, DAT_EP_STATE_UNCONNECTED);
	expect_state(&server, DAT_EP_STATE_UNCONNECTED);
}

TEST(resolutions_and_datagrams_are_counted)
{
	DAT_UINT64 ia[DCNT_IA_ALL_COUNTERS], ep[DCNT_EP_ALL_COUNTERS];

	use_datagrams();
	assert_ok(dat_ib_start_counter(client.ia, DCNT_IA_CM));

	struct pair pair = resolve(&client);

	send_checked(&client, &server, &pair.passive, 100);
	send_checked(&server, &client, &pair.active, 30);
	assert_ok(dat_ib_query_counters(client.ep, DCNT_EP_ALL_COUNTERS, ep, false));
	assert_int_equal(ep[DCNT_EP_POST_SEND_UD], 1);
	assert_int_equal(ep[DCNT_EP_POST_SEND_UD_DATA], 100);
	assert_int_equal(ep[DCNT_EP_RECV_UD], 1);
	assert_int_equal(ep[DCNT_EP_RECV_UD_DATA], ROUTING_HEADER + 30);
	assert_ok(dat_ib_query_counters(client.ia, DCNT_IA_ALL_COUNTERS, ia, false));
	assert_int_equal(ia[DCNT_IA_CM_AH_REQ_TX], 1);
	assert_int_equal(ia[DCNT_IA_CM_AH_RESOLVED], 1);
	assert_ok(dat_ib_query_counters(server.ia, DCNT_IA_ALL_COUNTERS, ia, false));
	assert_int_equal(ia[DCNT_IA_CM_AH_REQ_RX], 1);
	assert_int_equal(ia[DCNT_IA_CM_AH_RESOLVED], 1);
}

TEST(nothing_may_exceed_the_mtu)
{
	const size_t mtu = use_datagrams();
	struct pair pair = resolve(&client);
	DAT_EP_ATTR attr = query_ep(client.ep).ep_attr;
	struct side other = client;

	assert_error(try_send(&client, &pair.passive, 0, mtu + 1, 0), DAT_LENGTH_ERROR);
	attr.max_message_size++;
	assert_error(try_create_ep(&other, &attr), DAT_INVALID_PARAMETER);
	send_checked(&client, &server, &pair.passive, mtu);
}

TEST(each_event_keeps_its_own_private_data_until_freed)
{
	struct resolved active[8], passive[ARRAY_SIZE(active)];

	use_datagrams();
	for (uint32_t i = 0; i < ARRAY_SIZE(active); i++) {
		const uint64_t reply = 100 + i;

		assert_ok(try_connect(&client, listen_on(&server), DEADLINE, sizeof(i), &i));
		assert_ok(dat_cr_accept(next_datagram_request(), server.ep, sizeof(reply),
					(void *)&reply));
		active[i] = expect_resolved(&client, DAT_IB_UD_REMOTE_AH);
		passive[i] = expect_resolved(&server, DAT_IB_UD_PASSIVE_REMOTE_AH);
	}
	for (uint32_t i = 0; i < ARRAY_SIZE(active); i++) {
		assert_int_equal(active[i].connection.private_data_size, sizeof(uint64_t));
		assert_int_equal(*(const uint64_t *)active[i].connection.private_data, 100 + i);
		/* The passive side sees the request's again. */
		assert_int_equal(passive[i].connection.private_data_size, sizeof(i));
		assert_int_equal(*(const uint32_t *)passive[i].connection.private_data, i);
		assert_ok(dat_ib_ud_cm_free(client.ep, active[i].extension.context));
		assert_ok(dat_ib_ud_cm_free(server.ep, passive[i].extension.context));
		assert_error(dat_ib_ud_cm_free(client.ep, active[i].extension.context),
			     DAT_INVALID_PARAMETER);
	}
	send_checked(&client, &server, &active[0].extension.remote_ah, 100);
}

TEST(freeing_one_address_handle_spares_its_twin)
{
	use_datagrams();

	struct pair first = resolve(&client), second = resolve(&client);

	assert_ok(dat_ib_ud_ah_free(client.ep, &first.passive));
	assert_error(dat_ib_ud_ah_free(client.ep, NULL), DAT_INVALID_PARAMETER);
	send_checked(&client, &server, &second.passive, 100);
}

TEST(one_endpoint_serves_many_peers_at_once)
{
	struct side peers[12];
	DAT_IB_ADDR_HANDLE handles[ARRAY_SIZE(peers)];

	use_datagrams();

	const DAT_EP_ATTR attr = query_ep(client.ep).ep_attr;

	for (uint32_t i = 0; i < ARRAY_SIZE(peers); i++) {
		peers[i] = client;
		assert_ok(try_create_ep(&peers[i], &attr));
		assert_ok(try_connect(&peers[i], listen_on(&server), DEADLINE, sizeof(i), &i));
	}
	for (size_t i = 0; i < ARRAY_SIZE(peers); i++)
		assert_ok(dat_cr_accept(next_datagram_request(), server.ep, 0, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(peers); i++) {
		const struct resolved peer = expect_resolved(&server, DAT_IB_UD_PASSIVE_REMOTE_AH);

		handles[*(const uint32_t *)peer.connection.private_data] = peer.extension.remote_ah;
	}
	for (size_t i = 0; i < ARRAY_SIZE(peers); i++)
		send_checked(&server, &peers[i], &handles[i], 32);
}

TEST(the_address_in_an_event_reaches_that_peer)
{
	use_datagrams();

	struct pair pair = resolve(&client);

	assert_ok(dat_ep_connect(server.ep, (DAT_IA_ADDRESS_PTR)&pair.active.ia_addr,
				 listen_on(&client), DEADLINE, 0, NULL, DAT_QOS_BEST_EFFORT,
				 DAT_CONNECT_DEFAULT_FLAG));
	expect_event(client.cr_evd, DAT_IB_UD_CONNECTION_REQUEST_EVENT);
}

TEST(a_refusal_gives_the_reject_event)
{
	use_datagrams();
	assert_ok(dat_cr_reject(request(&client), 3, "no"));

	const struct resolved refusal = expect_outcome(&client, DAT_IB_UD_CONNECTION_REJECT_EVENT,
						       DAT_IB_UD_CONNECT_REJECT);

	assert_int_equal(refusal.connection.private_data_size, 3);
	assert_string_equal(refusal.connection.private_data, "no");
	start_connect(&client, unused_qualifier());
	expect_outcome(&client, DAT_IB_UD_CONNECTION_REJECT_EVENT, DAT_IB_UD_CONNECT_REJECT);

	struct pair pair = resolve(&client);

	send_checked(&client, &server, &pair.passive, 8);
}

TEST(a_timeout_gives_the_error_event_and_spares_the_endpoint)
{
	use_datagrams();

	struct pair pair = resolve(&client);

	assert_ok(try_connect(&client, listen_on(&server), 50 * MILLISECONDS, 0, NULL));
	expect_outcome(&client, DAT_IB_UD_CONNECTION_ERROR_EVENT, DAT_IB_UD_CONNECT_ERROR);
	send_checked(&client, &server, &pair.passive, 8);
}

TEST(an_endpoint_may_be_freed_while_it_resolves)
{
	use_datagrams();

	DAT_CR_HANDLE cr = request(&client);

	assert_ok(dat_ep_free(client.ep));
	assert_ok(dat_cr_accept(cr, server.ep, 0, NULL));
	expect_outcome(&server, DAT_IB_UD_CONNECTION_ERROR_EVENT, DAT_IB_UD_CONNECT_ERROR);
	expect_no_event(client.connect_evd);
}

TEST(the_two_kinds_do_not_accept_each_other)
{
	use_datagrams();

	const struct side reliable_client = with_new_ep(&client),
			  reliable_server = with_new_ep(&server);
	DAT_CR_HANDLE cr = request(&client);

	assert_error(dat_cr_accept(cr, reliable_server.ep, 0, NULL), DAT_INVALID_HANDLE);
	answer(&client, cr);
	cr = request_connection(&reliable_client, &server);
	assert_error(dat_cr_accept(cr, server.ep, 0, NULL), DAT_INVALID_HANDLE);
	establish(&reliable_client, &reliable_server, cr);
	exchange(&reliable_client, &reliable_server);
}

TEST(each_kind_refuses_the_posts_of_the_other)
{
	static const int connected[] = { DAT_DTO_SEND, DAT_DTO_RDMA_WRITE, DAT_DTO_RDMA_READ,
					 DAT_IB_DTO_RDMA_WRITE_IMMED };

	use_datagrams();

	const struct side reliable = with_new_ep(&client);
	struct pair pair = resolve(&client);

	for (size_t i = 0; i < ARRAY_SIZE(connected); i++)
		assert_error(try_post(&client, connected[i], 0, 8, 0), DAT_INVALID_STATE);
	assert_error(try_send(&reliable, &pair.passive, 0, 8, 0), DAT_INVALID_HANDLE);
	assert_error(try_send(&client, NULL, 0, 8, 0), DAT_INVALID_PARAMETER);
	send_checked(&client, &server, &pair.passive, 8);
}

TEST(a_provider_without_datagrams_says_so)
{
	DAT_IB_ADDR_HANDLE nowhere = { 0 };
	const DAT_RETURN expected =
		offers(DAT_IB_ATTR_UD) ? DAT_INVALID_HANDLE : DAT_MODEL_NOT_SUPPORTED;

	assert_error(try_send(&client, &nowhere, 0, 8, 0), expected);
	assert_error(dat_ib_ud_ah_free(client.ep, &nowhere), expected);
	assert_error(dat_ib_ud_cm_free(client.ep, cookie(1)), expected);
}

TEST(disconnect_does_nothing_and_modify_comes_too_late)
{
	use_datagrams();

	struct pair pair = resolve(&client);
	DAT_EP_PARAM param = query_ep(client.ep);

	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	expect_no_event(client.connect_evd);
	param.ep_attr.max_recv_dtos++;
	assert_error(dat_ep_modify(client.ep, DAT_EP_FIELD_EP_ATTR_MAX_RECV_DTOS, &param),
		     DAT_INVALID_STATE);
	send_checked(&server, &client, &pair.active, 8);
}

TEST(reserved_service_points_are_for_connections)
{
	use_datagrams();

	const struct side reliable = with_new_ep(&server);
	const DAT_CONN_QUAL qualifier = unused_qualifier();
	DAT_RSP_HANDLE rsp;

	assert_error(dat_rsp_create(server.ia, qualifier, server.ep, server.cr_evd, &rsp),
		     DAT_MODEL_NOT_SUPPORTED);
	assert_ok(dat_rsp_create(server.ia, qualifier, reliable.ep, server.cr_evd, &rsp));
	start_connect(&client, qualifier);
	expect_outcome(&client, DAT_IB_UD_CONNECTION_REJECT_EVENT, DAT_IB_UD_CONNECT_REJECT);
	expect_state(&reliable, DAT_EP_STATE_RESERVED);
}

TEST(suppressed_sends_free_their_slots_and_are_not_flushed)
{
	use_datagrams();

	struct pair pair = resolve(&client);

	for (uint64_t id = 0; id < 3 * DEFAULT_DEPTH + 1; id++) {
		post(&server, DAT_DTO_RECEIVE, id, SLOT_SIZE);
		eventually(try_send(&client, &pair.passive, id, 8, DAT_COMPLETION_SUPPRESS_FLAG) ==
			   DAT_SUCCESS);
		expect_datagram_event(server.recv_evd, server.ep, DAT_IB_DTO_RECV_UD, id,
				      ROUTING_HEADER + 8);
	}
	post(&client, DAT_DTO_RECEIVE, 7, SLOT_SIZE);
	assert_ok(dat_ep_free(client.ep));
	expect_status(client.recv_evd, 7, DAT_DTO_ERR_FLUSHED);
	expect_no_event(client.request_evd);
}

TEST(a_shared_queue_takes_datagrams_and_messages)
{
	use_datagrams();

	const DAT_EP_ATTR attr = query_ep(client.ep).ep_attr;
	const struct side reliable_client = with_new_ep(&client);
	DAT_SRQ_HANDLE srq = new_srq(&server, 4);
	struct side reliable_server;

	listen_on(&server);
	reliable_server = server;
	assert_ok(dat_ep_create_with_srq(server.ia, server.pz, server.recv_evd, server.request_evd,
					 server.connect_evd, srq, &attr, &server.ep));
	assert_ok(dat_ep_create_with_srq(server.ia, server.pz, server.recv_evd, server.request_evd,
					 server.connect_evd, srq, NULL, &reliable_server.ep));
	for (uint64_t id = 0; id < 2; id++) {
		DAT_LMR_TRIPLET local = local_part(&server.memory, id * SLOT_SIZE, SLOT_SIZE);

		assert_ok(dat_srq_post_recv(srq, 1, &local, cookie(id)));
	}

	struct pair pair = resolve(&client);

	connect_sides(&reliable_client, &reliable_server);
	assert_ok(try_send(&client, &pair.passive, 0, 8, 0));
	expect_datagram_event(server.recv_evd, srq, DAT_IB_DTO_RECV_UD, 0, ROUTING_HEADER + 8);
	post(&reliable_client, DAT_DTO_SEND, 1, 8);
	assert_int_equal(expect_status(server.recv_evd, 1, DAT_DTO_SUCCESS).event_number,
			 DAT_DTO_COMPLETION_EVENT);
}
