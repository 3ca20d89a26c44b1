/* SPDX-License-Identifier: BSD-2-Clause */
/* The probes that look for a dead peer find it, and do not otherwise show. */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/verbs.h>

#include "faults.h"

#define DEPTH 8
#define CROWD 12
#define PROBED .settings = "DAPL_PEER_TIMEOUT_S=2"
#define BEAT (1200 * MILLISECONDS)

static bool cannot_resize;
static int (*real_post)(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad);
static _Atomic DAT_EP_HANDLE unprobed;

static void *real_verb(const char *name)
{
	return dlsym(dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
}

int ibv_resize_cq(struct ibv_cq *cq, int cqe)
{
	__typeof__(ibv_resize_cq) *real = real_verb("ibv_resize_cq");

	return cannot_resize ? EOPNOTSUPP : real(cq, cqe);
}

static int watch_post(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad)
{
	if (request->opcode == IBV_WR_RDMA_WRITE && !request->num_sge && qp->qp_context == unprobed)
		unprobed = NULL;
	return real_post(qp, request, bad);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	__typeof__(ibv_create_qp) *real = real_verb("ibv_create_qp");

	if (pd->context->ops.post_send != watch_post) {
		real_post = pd->context->ops.post_send;
		pd->context->ops.post_send = watch_post;
	}
	return real(pd, qp_init_attr);
}

static void await_probe(const struct side *side)
{
	unprobed = side->ep;
	eventually(!unprobed);
}

static DAT_COUNT requests_of(const struct side *side)
{
	DAT_BOOLEAN count;

	assert_ok(dat_ep_get_status(side->ep, NULL, NULL, &count));
	return (DAT_COUNT)count;
}

TEST(make_no_event_and_trigger_no_cno, PROBED)
{
	DAT_EVD_HANDLE triggered;
	DAT_CNO_HANDLE cno;

	assert_ok(dat_cno_create(client.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &cno));
	assert_ok(dat_evd_modify_cno(client.request_evd, cno));
	connect_sides(&client, &server);

	struct task *const waiter = start_waiter(server.request_evd, 1);

	await_probe(&client);
	await_probe(&server);
	assert_code(dat_cno_wait(cno, QUIET, &triggered), DAT_QUEUE_EMPTY);
	expect_still_waiting(waiter);
	assert_int_equal(requests_of(&client), 0);

	post(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	assert_ok(dat_cno_wait(cno, DEADLINE, &triggered));
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, 8);
	post(&server, DAT_DTO_RDMA_WRITE, 2, 8);
	assert_ok(finish_task(waiter));
	assert_int_equal(waiter->event.event_data.dto_completion_event_data.user_cookie.as_64, 2);
}

/* The first send finds no receive, so the probe behind it stays in the queue. */
static void fill_queue_around_a_probe(void)
{
	set_depths(&client, DEPTH, DEPTH);
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < DEPTH; id++) {
		fill_pattern(slot(&client, id), 8, id);
		assert_ok(try_post(&client, DAT_DTO_SEND, id, 8, DAT_COMPLETION_SUPPRESS_FLAG));
		if (!id)
			await_probe(&client);
		assert_int_equal(requests_of(&client), id + 1);
	}
	assert_code(try_post(&client, DAT_DTO_SEND, DEPTH, 8, 0), POST_QUEUE_FULL);
}

TEST(take_no_slot_and_let_a_full_queue_drain, PROBED)
{
	fill_queue_around_a_probe();
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG));
	for (uint64_t id = 0; id < DEPTH; id++)
		post(&server, DAT_DTO_RECEIVE, id, 8);
	for (uint64_t id = 0; id < DEPTH; id++) {
		expect_done(&server, DAT_DTO_RECEIVE, id, 8);
		expect_pattern(slot(&server, id), 8, id);
	}
	expect_connection(&client, DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_no_event(client.request_evd);
}

TEST(are_not_among_the_flushes, PROBED)
{
	fill_queue_around_a_probe();
	assert_ok(dat_ep_disconnect(client.ep, DAT_CLOSE_ABRUPT_FLAG));
	for (uint64_t id = 0; id < DEPTH; id++)
		expect_status(client.request_evd, id, DAT_DTO_ERR_FLUSHED);
	expect_no_event(client.request_evd);
}

/* Idle connections to the child, which share one short EVD. */
static struct side connect_crowd(void)
{
	fork_twins();

	const DAT_CONN_QUAL qualifier = open_twins();
	struct side side = *own;

	side.connect_evd = new_evd(own, CROWD, DAT_EVD_CONNECTION_FLAG);
	side.request_evd = side.recv_evd = new_evd(own, 2, DAT_EVD_DTO_FLAG);
	for (int i = 0; i < CROWD; i++) {
		side = with_new_ep(&side);
		for (uint64_t id = 0; id < DEFAULT_DEPTH; id++)
			post(&side, DAT_DTO_RECEIVE, id, 8);
		connect_twin_eps(&side, qualifier);
	}
	leave_child_idle();
	return side;
}

TEST(that_all_fail_overrun_nothing, PROBED, .bare = true)
{
	const struct side side = connect_crowd();

	kill_child();
	for (int i = 0; i < CROWD; i++)
		expect_event(side.connect_evd, DAT_CONNECTION_EVENT_BROKEN);
	for (int i = 0; i < CROWD * DEFAULT_DEPTH; i++)
		assert_int_equal(next_completion(side.recv_evd).status, DAT_DTO_ERR_FLUSHED);
	expect_no_event(side.async_evd);
}

static void allow_resizing(void)
{
	cannot_resize = false;
}

TEST(are_left_out_where_they_would_overrun, PROBED, .bare = true)
{
	on_test_end(allow_resizing);
	cannot_resize = true;

	const struct side side = connect_crowd();

	sleep_for(BEAT);
	expect_no_event(side.async_evd);
	expect_no_event(side.connect_evd);
}

TEST(go_on_while_the_evd_is_full, PROBED, .bare = true)
{
	fork_twins();

	const DAT_CONN_QUAL qualifier = open_twins();

	own->request_evd = new_evd(own, 1, DAT_EVD_DTO_FLAG);
	replace_ep(own, NULL);
	post(own, DAT_DTO_RECEIVE, 1, 8);
	connect_twin_eps(own, qualifier);
	leave_child_idle();
	post(own, DAT_DTO_SEND, 1, 8);
	await_probe(own);
	await_probe(own);
	kill_child();
	expect_connection(own, DAT_CONNECTION_EVENT_BROKEN);
	expect_done(own, DAT_DTO_SEND, 1, 8);
}

/* Both the probe's tries and the patience of the disconnect would outlast the test. */
TEST(do_not_hold_up_a_graceful_disconnect, PROBED, .bare = true)
{
	use_setting("DAPL_ACK_TIMER", "25");
	use_setting("DAPL_DISCONNECT_TIMEOUT_MS", "600000");
	fork_twins();
	connect_twins();
	leave_child_idle();
	await_probe(own);
	kill_child();
	/* Not await_probe(), for one may be in flight already, and then no other follows. */
	sleep_for(BEAT);
	assert_ok(dat_ep_disconnect(own->ep, DAT_CLOSE_GRACEFUL_FLAG));
	expect_connection(own, DAT_CONNECTION_EVENT_DISCONNECTED);
}
