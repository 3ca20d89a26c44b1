/* SPDX-License-Identifier: BSD-2-Clause */
/* Creating, querying and modifying an endpoint. */
#include "fixture/fixture.h"

TEST(a_new_one_has_the_defaults)
{
	const DAT_EP_PARAM param = query_ep(client.ep);
	const DAT_EP_ATTR *attr = &param.ep_attr;

	assert_ptr_equal(param.ia_handle, client.ia);
	assert_ptr_equal(param.pz_handle, client.pz);
	assert_ptr_equal(param.recv_evd_handle, client.recv_evd);
	assert_ptr_equal(param.request_evd_handle, client.request_evd);
	assert_ptr_equal(param.connect_evd_handle, client.connect_evd);
	assert_null(param.srq_handle);
	assert_int_equal(param.ep_state, DAT_EP_STATE_UNCONNECTED);
	expect_own_address(param.local_ia_address_ptr);

	assert_int_equal(attr->service_type, DAT_SERVICE_TYPE_RC);
	assert_int_equal(attr->max_recv_dtos, DEFAULT_DEPTH);
	assert_int_equal(attr->max_request_dtos, DEFAULT_DEPTH);
	assert_int_equal(attr->max_recv_iov, 4);
	assert_int_equal(attr->max_request_iov, 4);
	assert_int_equal(attr->max_rdma_read_in, 4);
	assert_int_equal(attr->max_rdma_read_out, 4);
	assert_int_equal(attr->recv_completion_flags, DAT_COMPLETION_EVD_THRESHOLD_FLAG);
	assert_int_equal(attr->request_completion_flags, DAT_COMPLETION_EVD_THRESHOLD_FLAG);
	assert_in_range(attr->max_message_size, MIB, ia_attr.max_message_size);
	assert_in_range(attr->max_rdma_size, MIB, ia_attr.max_rdma_size);
}

TEST(attributes_are_good_up_to_the_limits_of_the_ia)
{
	const DAT_EP_ATTR defaults = query_ep(client.ep).ep_attr;
	DAT_EP_ATTR attr;
	const struct {
		DAT_COUNT *value;
		DAT_COUNT limit;
	} limits[] = {
		{ &attr.max_recv_iov, ia_attr.max_iov_segments_per_dto },
		{ &attr.max_request_iov, ia_attr.max_iov_segments_per_dto },
		{ &attr.max_rdma_read_in, ia_attr.max_rdma_read_per_ep_in },
		{ &attr.max_rdma_read_out, ia_attr.max_rdma_read_per_ep_out },
		{ &attr.max_recv_dtos, ia_attr.max_dto_per_ep },
		{ &attr.max_request_dtos, ia_attr.max_dto_per_ep },
	};

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		attr = defaults;
		*limits[i].value = -1;
		assert_error(try_create_ep(&client, &attr), DAT_INVALID_PARAMETER);
		*limits[i].value = limits[i].limit + 1;
		assert_code(try_create_ep(&client, &attr),
			    ERROR_CODE(DAT_INVALID_PARAMETER, DAT_INVALID_ARG6));
		/* A queue of the greatest depth can take a gigabyte. */
		*limits[i].value = limits[i].limit < 4096 ? limits[i].limit : 4096;
		assert_ok(try_create_ep(&client, &attr));
	}
}

TEST(inconsistent_attributes_are_refused)
{
	const DAT_EP_ATTR defaults = query_ep(client.ep).ep_attr;
	DAT_EP_ATTR bad[] = { defaults, defaults, defaults, defaults };
	struct side without_evd = client;

	bad[0].max_recv_dtos = 0;
	bad[1].max_request_dtos = 0;
	bad[2].max_recv_iov = 0;
	bad[3].recv_completion_flags = DAT_COMPLETION_SUPPRESS_FLAG;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_error(try_create_ep(&client, &bad[i]), DAT_INVALID_PARAMETER);
	without_evd.recv_evd = DAT_HANDLE_NULL;
	assert_error(try_create_ep(&without_evd, &defaults), DAT_INVALID_PARAMETER);
}

TEST(evds_must_carry_the_right_stream)
{
	struct side wrong[] = { client, client, client };

	wrong[0].recv_evd = client.connect_evd;
	wrong[1].request_evd = client.cr_evd;
	wrong[2].connect_evd = client.recv_evd;
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_error(try_create_ep(&wrong[i], NULL), DAT_INVALID_HANDLE);
}

TEST(one_way_endpoints_need_one_dto_evd)
{
	DAT_EP_ATTR sender = query_ep(client.ep).ep_attr, receiver = sender;

	client.recv_evd = server.request_evd = DAT_HANDLE_NULL;
	sender.max_recv_dtos = sender.max_recv_iov = 0;
	receiver.max_request_dtos = receiver.max_request_iov = 0;
	replace_ep(&client, &sender);
	replace_ep(&server, &receiver);
	connect_sides(&client, &server);
	assert_int_not_equal(try_post(&client, DAT_DTO_RECEIVE, 0, 8, 0), DAT_SUCCESS);
	assert_int_not_equal(try_post(&server, DAT_DTO_SEND, 0, 8, 0), DAT_SUCCESS);

	post(&server, DAT_DTO_RECEIVE, 1, 8);
	post(&client, DAT_DTO_SEND, 2, 8);
	expect_done(&client, DAT_DTO_SEND, 2, 8);
	expect_done(&server, DAT_DTO_RECEIVE, 1, 8);
	disconnect_sides(&server, &client, DAT_CLOSE_GRACEFUL_FLAG);
}

static void expect_outstanding(const struct side *side, int receives, int requests)
{
	DAT_BOOLEAN recv_idle, request_idle;
	DAT_EP_STATE state;

	assert_ok(dat_ep_get_status(side->ep, &state, &recv_idle, &request_idle));
	assert_int_equal(state, DAT_EP_STATE_CONNECTED);
	assert_int_equal(recv_idle, receives);
	assert_int_equal(request_idle, requests);
}

/* The reverse of their names, as in the original. */
TEST(the_idle_flags_count_outstanding_posts)
{
	connect_sides(&client, &server);
	expect_outstanding(&client, 0, 0);
	for (uint64_t id = 0; id < 3; id++)
		post(&client, DAT_DTO_RECEIVE, id, 8);
	expect_outstanding(&client, 3, 0);
	for (uint64_t id = 0; id < 2; id++)
		post(&server, DAT_DTO_SEND, id, 8);
	expect_outstanding(&server, 0, 2);
	for (uint64_t id = 0; id < 2; id++) {
		expect_done(&server, DAT_DTO_SEND, id, 8);
		expect_done(&client, DAT_DTO_RECEIVE, id, 8);
	}
	expect_outstanding(&client, 1, 0);
	expect_outstanding(&server, 0, 0);
}

TEST(modify_changes_only_what_the_mask_names)
{
	DAT_EP_PARAM param = { .ep_attr = { .max_recv_dtos = 24, .max_request_dtos = 3 } };

	assert_ok(dat_ep_modify(server.ep, DAT_EP_FIELD_EP_ATTR_MAX_RECV_DTOS, &param));
	param = query_ep(server.ep);
	assert_int_equal(param.ep_attr.max_recv_dtos, 24);
	assert_int_equal(param.ep_attr.max_request_dtos, DEFAULT_DEPTH);

	connect_sides(&client, &server);
	exchange(&client, &server);
	for (uint64_t id = 0; id < 24; id++)
		post(&server, DAT_DTO_RECEIVE, id, 8);
	assert_code(try_post(&server, DAT_DTO_RECEIVE, 24, 8, 0), POST_QUEUE_FULL);
}

TEST(modify_moves_to_another_pz_and_evds)
{
	const struct side old = client;
	DAT_EP_PARAM param = { 0 };

	assert_ok(dat_pz_create(client.ia, &client.pz));
	client.memory = new_region(&client, SLOTS * SLOT_SIZE);
	param.pz_handle = client.pz;
	param.recv_evd_handle = client.recv_evd = new_evd(&client, 32, DAT_EVD_DTO_FLAG);
	param.request_evd_handle = client.request_evd = new_evd(&client, 32, DAT_EVD_DTO_FLAG);
	param.connect_evd_handle = client.connect_evd =
		new_evd(&client, 4, DAT_EVD_CONNECTION_FLAG);
	assert_ok(dat_ep_modify(client.ep,
				DAT_EP_FIELD_PZ_HANDLE | DAT_EP_FIELD_RECV_EVD_HANDLE |
					DAT_EP_FIELD_REQUEST_EVD_HANDLE |
					DAT_EP_FIELD_CONNECT_EVD_HANDLE,
				&param));

	assert_ok(dat_evd_free(old.recv_evd));
	assert_ok(dat_evd_free(old.request_evd));
	assert_ok(dat_evd_free(old.connect_evd));
	assert_ok(dat_lmr_free(old.memory.lmr));
	assert_ok(dat_pz_free(old.pz));
	assert_error(dat_evd_free(client.recv_evd), DAT_INVALID_STATE);
	connect_sides(&client, &server);
	exchange(&client, &server);
}

TEST(a_refused_modify_changes_nothing)
{
	DAT_EP_PARAM param = query_ep(client.ep);

	assert_error(dat_ep_modify(client.ep, DAT_EP_FIELD_EP_STATE, &param),
		     DAT_INVALID_PARAMETER);
	assert_error(dat_ep_modify(client.ep, DAT_EP_FIELD_IA_HANDLE, &param),
		     DAT_INVALID_PARAMETER);
	param.ep_attr.max_recv_dtos = 20;
	param.ep_attr.max_request_dtos = ia_attr.max_dto_per_ep + 1;
	assert_error(dat_ep_modify(client.ep,
				   DAT_EP_FIELD_EP_ATTR_MAX_RECV_DTOS |
					   DAT_EP_FIELD_EP_ATTR_MAX_REQUEST_DTOS,
				   &param),
		     DAT_INVALID_PARAMETER);

	connect_sides(&client, &server);
	assert_error(dat_ep_modify(client.ep, DAT_EP_FIELD_EP_ATTR_MAX_RECV_DTOS, &param),
		     DAT_INVALID_STATE);
	assert_int_equal(query_ep(client.ep).ep_attr.max_recv_dtos, DEFAULT_DEPTH);
	exchange(&client, &server);
}

TEST(modify_never_loses_a_posted_receive)
{
	const DAT_EP_PARAM param = { .ep_attr.max_recv_dtos = 64 };

	post(&server, DAT_DTO_RECEIVE, 1, 8);
	assert_error(dat_ep_modify(server.ep, DAT_EP_FIELD_EP_ATTR_MAX_RECV_DTOS, &param),
		     DAT_INVALID_STATE);
	connect_sides(&client, &server);
	post(&client, DAT_DTO_SEND, 2, 8);
	expect_done(&server, DAT_DTO_RECEIVE, 1, 8);
}
