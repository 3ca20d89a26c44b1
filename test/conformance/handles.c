/* SPDX-License-Identifier: BSD-2-Clause */
/* Handles: their types and consumer contexts, and that a bad one is refused and harms nothing. */
#include "fixture/fixture.h"

/* Every type but the CSP and the RMR, which are optional. */
static const DAT_HANDLE_TYPE types[] = {
	DAT_HANDLE_TYPE_CR,  DAT_HANDLE_TYPE_RSP, DAT_HANDLE_TYPE_PSP, DAT_HANDLE_TYPE_EP,
	DAT_HANDLE_TYPE_SRQ, DAT_HANDLE_TYPE_LMR, DAT_HANDLE_TYPE_PZ,  DAT_HANDLE_TYPE_EVD,
	DAT_HANDLE_TYPE_CNO, DAT_HANDLE_TYPE_IA,
};
static DAT_HANDLE objects[DAT_HANDLE_TYPE_EXTENSION_BASE];

static void create_one_of_each(void)
{
	objects[DAT_HANDLE_TYPE_IA] = server.ia;
	objects[DAT_HANDLE_TYPE_CR] = request_connection(&client, &server);
	objects[DAT_HANDLE_TYPE_PSP] = server.psp;
	objects[DAT_HANDLE_TYPE_EP] = server.ep;
	objects[DAT_HANDLE_TYPE_LMR] = new_region(&server, KIB).lmr;
	objects[DAT_HANDLE_TYPE_EVD] = new_evd(&server, 4, DAT_EVD_SOFTWARE_FLAG);
	objects[DAT_HANDLE_TYPE_SRQ] = new_srq(&server, 4);
	assert_ok(dat_pz_create(server.ia, &objects[DAT_HANDLE_TYPE_PZ]));
	assert_ok(dat_cno_create(server.ia, DAT_OS_WAIT_PROXY_AGENT_NULL,
				 &objects[DAT_HANDLE_TYPE_CNO]));
	assert_ok(dat_rsp_create(server.ia, unused_qualifier(), with_new_ep(&server).ep,
				 server.cr_evd, &objects[DAT_HANDLE_TYPE_RSP]));
}

static DAT_RETURN destroy(DAT_HANDLE_TYPE type, DAT_HANDLE handle)
{
	static DAT_RETURN (*const free_calls[])(DAT_HANDLE) = {
		[DAT_HANDLE_TYPE_EP] = dat_ep_free,   [DAT_HANDLE_TYPE_EVD] = dat_evd_free,
		[DAT_HANDLE_TYPE_LMR] = dat_lmr_free, [DAT_HANDLE_TYPE_PSP] = dat_psp_free,
		[DAT_HANDLE_TYPE_PZ] = dat_pz_free,   [DAT_HANDLE_TYPE_RSP] = dat_rsp_free,
		[DAT_HANDLE_TYPE_CNO] = dat_cno_free, [DAT_HANDLE_TYPE_SRQ] = dat_srq_free,
	};

	if (type == DAT_HANDLE_TYPE_CR)
		return dat_cr_reject(handle, 0, NULL);
	if (type == DAT_HANDLE_TYPE_IA)
		return dat_ia_close(handle, DAT_CLOSE_ABRUPT_FLAG);
	return free_calls[type](handle);
}

#define refused(call) assert_error(call, DAT_INVALID_HANDLE)

static void expect_refused_as_ep(DAT_HANDLE bad)
{
	struct side side = server;
	DAT_EP_PARAM param = { 0 };
	DAT_BOOLEAN idle;

	side.ep = bad;
	refused(dat_ep_query(bad, DAT_EP_FIELD_ALL, &param));
	refused(dat_ep_modify(bad, DAT_EP_FIELD_EP_ATTR_QOS, &param));
	refused(dat_ep_get_status(bad, &param.ep_state, &idle, &idle));
	refused(try_connect(&side, server.qualifier, DEADLINE, 0, NULL));
	refused(dat_ep_disconnect(bad, DAT_CLOSE_ABRUPT_FLAG));
	refused(dat_ep_reset(bad));
	for (int operation = DAT_DTO_SEND; operation <= DAT_DTO_RECEIVE; operation++)
		refused(try_post(&side, operation, 0, 8, DAT_COMPLETION_DEFAULT_FLAG));
	if (offers(DAT_IB_ATTR_FETCH_AND_ADD))
		refused(try_post(&side, DAT_IB_DTO_FETCH_ADD, 0, 8, DAT_COMPLETION_DEFAULT_FLAG));
}

static void expect_refused_as_evd(DAT_HANDLE bad)
{
	DAT_EVD_PARAM param;
	DAT_EVENT event;

	refused(dat_evd_query(bad, DAT_EVD_FIELD_ALL, &param));
	refused(dat_evd_dequeue(bad, &event));
	refused(try_wait(bad, 0, &event));
	refused(try_signal(bad, 0));
	refused(dat_evd_resize(bad, 8));
	refused(dat_evd_enable(bad));
	refused(dat_evd_disable(bad));
	refused(dat_evd_set_unwaitable(bad));
	refused(dat_evd_clear_unwaitable(bad));
	refused(dat_evd_modify_cno(bad, DAT_HANDLE_NULL));
}

static void expect_refused_as(DAT_HANDLE_TYPE type, DAT_HANDLE bad)
{
	/* Room for the output of any query. */
	static uint64_t room[256];
	void *out = room;

	switch (type) {
	case DAT_HANDLE_TYPE_EP:
		expect_refused_as_ep(bad);
		break;
	case DAT_HANDLE_TYPE_EVD:
		expect_refused_as_evd(bad);
		break;
	case DAT_HANDLE_TYPE_IA:
		refused(dat_ia_query(bad, out, 0, NULL, 0, NULL));
		refused(dat_pz_create(bad, out));
		refused(dat_evd_create(bad, 4, DAT_HANDLE_NULL, DAT_EVD_DTO_FLAG, out));
		refused(dat_cno_create(bad, DAT_OS_WAIT_PROXY_AGENT_NULL, out));
		break;
	case DAT_HANDLE_TYPE_CR:
		refused(dat_cr_query(bad, DAT_CR_FIELD_ALL, out));
		refused(dat_cr_accept(bad, server.ep, 0, NULL));
		break;
	case DAT_HANDLE_TYPE_CNO:
		refused(dat_cno_query(bad, DAT_CNO_FIELD_ALL, out));
		refused(dat_cno_wait(bad, 0, out));
		refused(dat_cno_modify_agent(bad, DAT_OS_WAIT_PROXY_AGENT_NULL));
		break;
	case DAT_HANDLE_TYPE_SRQ:
		refused(dat_srq_query(bad, DAT_SRQ_FIELD_ALL, out));
		refused(dat_srq_post_recv(bad, 0, NULL, cookie(0)));
		refused(dat_srq_resize(bad, 8));
		refused(dat_srq_set_lw(bad, 1));
		break;
	case DAT_HANDLE_TYPE_LMR:
		refused(dat_lmr_query(bad, DAT_LMR_FIELD_ALL, out));
		break;
	case DAT_HANDLE_TYPE_PSP:
		refused(dat_psp_query(bad, DAT_PSP_FIELD_ALL, out));
		break;
	case DAT_HANDLE_TYPE_RSP:
		refused(dat_rsp_query(bad, DAT_RSP_FIELD_ALL, out));
		break;
	default:
		refused(dat_pz_query(bad, DAT_PZ_FIELD_ALL, out));
	}
	refused(destroy(type, bad));
}

static void expect_refused_as_anything(DAT_HANDLE bad)
{
	DAT_HANDLE_TYPE type;
	DAT_CONTEXT context;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		expect_refused_as(types[i], bad);
	refused(dat_get_handle_type(bad, &type));
	refused(dat_get_consumer_context(bad, &context));
	refused(dat_set_consumer_context(bad, cookie(1)));
}

TEST(each_has_its_type_and_its_own_context)
{
	const uint64_t base = 0xfedcba9876543200;
	DAT_HANDLE_TYPE type;
	DAT_CONTEXT context;

	create_one_of_each();
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		assert_ok(dat_get_handle_type(objects[types[i]], &type));
		assert_int_equal(type, types[i]);
		assert_ok(dat_get_consumer_context(objects[type], &context));
		assert_int_equal(context.as_64, 0);
		assert_ok(dat_set_consumer_context(objects[type], cookie(base + i)));
	}
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		assert_ok(dat_get_consumer_context(objects[types[i]], &context));
		assert_int_equal(context.as_64, base + i);
	}
	assert_error(dat_get_consumer_context(server.pz, NULL), DAT_INVALID_PARAMETER);
}

TEST(a_new_object_inherits_no_context)
{
	DAT_CONTEXT context;

	assert_ok(dat_set_consumer_context(client.ep, cookie(7)));
	replace_ep(&client, NULL);
	assert_ok(dat_get_consumer_context(client.ep, &context));
	assert_int_equal(context.as_64, 0);
}

TEST(null_is_refused)
{
	expect_refused_as_anything(DAT_HANDLE_NULL);
}

TEST(small_integers_are_refused)
{
	expect_refused_as_anything((DAT_HANDLE)40);
	expect_refused_as_anything((DAT_HANDLE)999);
}

TEST(wrong_types_are_refused)
{
	create_one_of_each();
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		for (size_t j = 0; j < ARRAY_SIZE(types); j++)
			if (i != j)
				expect_refused_as(types[i], objects[types[j]]);
	establish(&client, &server, objects[DAT_HANDLE_TYPE_CR]);
	exchange(&client, &server);
}

TEST(freed_ones_are_refused)
{
	create_one_of_each();
	for (size_t i = 0; types[i] != DAT_HANDLE_TYPE_IA; i++) {
		assert_ok(destroy(types[i], objects[types[i]]));
		expect_refused_as_anything(objects[types[i]]);
	}
}

TEST(those_of_a_closed_ia_are_refused)
{
	const struct side closed = client;
	DAT_SRQ_HANDLE srq = new_srq(&client, 4);

	close_ia(&client, DAT_CLOSE_ABRUPT_FLAG);
	expect_refused_as_anything(closed.ep);
	expect_refused_as_anything(closed.recv_evd);
	expect_refused_as_anything(closed.async_evd);
	expect_refused_as_anything(closed.memory.lmr);
	expect_refused_as_anything(srq);
}

TEST(those_of_another_ia_are_refused)
{
	DAT_CR_HANDLE cr = request_connection(&client, &server);
	DAT_SRQ_ATTR srq_attr = { .max_recv_dtos = 4, .max_recv_iov = 1 };
	struct side mixed[] = { server, server, server, server };
	DAT_EP_HANDLE foreign_ep = with_new_ep(&client).ep;
	DAT_HANDLE cno, created;
	struct region region;

	mixed[0].pz = client.pz;
	mixed[1].recv_evd = client.recv_evd;
	mixed[2].request_evd = client.request_evd;
	mixed[3].connect_evd = client.connect_evd;
	for (size_t i = 0; i < ARRAY_SIZE(mixed); i++)
		refused(try_create_ep(&mixed[i], NULL));
	refused(try_register(&mixed[0], server.memory.bytes, KIB, ALL_RIGHTS, &region));
	refused(dat_srq_create(server.ia, client.pz, &srq_attr, &created));
	refused(dat_psp_create(server.ia, unused_qualifier(), client.cr_evd, DAT_PSP_CONSUMER_FLAG,
			       &created));
	refused(dat_rsp_create(server.ia, unused_qualifier(), foreign_ep, server.cr_evd, &created));
	assert_ok(dat_cno_create(client.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &cno));
	refused(dat_evd_create(server.ia, 4, cno, DAT_EVD_DTO_FLAG, &created));
	refused(dat_evd_modify_cno(server.recv_evd, cno));
	refused(dat_cr_accept(cr, foreign_ep, 0, NULL));

	establish(&client, &server, cr);
	exchange(&client, &server);
}
