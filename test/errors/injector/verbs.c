/* SPDX-License-Identifier: BSD-2-Clause */
/* How each function of libibverbs and librdmacm fails, and what it makes or frees. */
#include <stdatomic.h>

#include <rdma/rdma_cma.h>

#include "ledger.h"

#define CREATES NULL_WITH(ENOMEM), MAKES
#define DESTROYS RETURNS(ENOMEM), FREES, .releases = true

/* The driver's functions, which verbs.h calls inline. */
CALL(post_send, RETURNS(ENOMEM));
CALL(post_recv, RETURNS(ENOMEM));
CALL(post_srq_recv, RETURNS(ENOMEM));
CALL(req_notify_cq, RETURNS(ENOMEM));
CALL(alloc_mw, CREATES);
CALL(bind_mw, RETURNS(ENOMEM));
CALL(dealloc_mw, DESTROYS);

static void divert(void **slot, struct call *call)
{
	if (!*slot)
		return;
	call->real = *slot;
	*slot = call->stand_in;
}

/* poll_cq is left alone. It fails only on a queue that is broken, which an event reports. */
static void divert_driver(const struct call *call, const word *arguments, word result)
{
	struct ibv_context *const context = (struct ibv_context *)result;

	holds_result(call, arguments, result);
	if (!context)
		return;
	divert((void **)&context->ops.post_send, &post_send_call);
	divert((void **)&context->ops.post_recv, &post_recv_call);
	divert((void **)&context->ops.post_srq_recv, &post_srq_recv_call);
	divert((void **)&context->ops.req_notify_cq, &req_notify_cq_call);
	divert((void **)&context->ops.alloc_mw, &alloc_mw_call);
	divert((void **)&context->ops.bind_mw, &bind_mw_call);
	divert((void **)&context->ops.dealloc_mw, &dealloc_mw_call);
}

CALL(ibv_fork_init, RETURNS(ENOMEM));
CALL(ibv_get_device_list, CREATES);
CALL(ibv_free_device_list, FREES);
CALL(ibv_open_device, NULL_WITH(EMFILE), .after = divert_driver);
CALL(ibv_close_device, MINUS_ONE_WITH(ENOMEM), FREES, .releases = true);
CALL(ibv_query_device, RETURNS(ENOMEM));
CALL(ibv_query_port, RETURNS(ENOMEM));
CALL(ibv_query_gid, MINUS_ONE_WITH(ENOMEM));
CALL(_ibv_query_gid_table, .failure = -ENOMEM, .error = ENOMEM);
CALL(ibv_get_pkey_index, MINUS_ONE_WITH(ENOMEM));
/* These two only read a descriptor. Any other error of theirs means that the device is gone. */
CALL(ibv_get_async_event, MINUS_ONE_WITH(EAGAIN));
CALL(ibv_get_cq_event, MINUS_ONE_WITH(EAGAIN));

CALL(ibv_alloc_pd, CREATES);
CALL(ibv_dealloc_pd, DESTROYS);
CALL(ibv_create_comp_channel, NULL_WITH(EMFILE), MAKES);
CALL(ibv_destroy_comp_channel, DESTROYS);
CALL(ibv_create_cq, CREATES);
CALL(ibv_resize_cq, RETURNS(ENOMEM));
CALL(ibv_destroy_cq, DESTROYS);
CALL(ibv_create_qp, CREATES);
CALL(ibv_modify_qp, RETURNS(ENOMEM));
CALL(ibv_destroy_qp, RETURNS(ENOMEM), FREES, .releases_late = true);
CALL(ibv_create_srq, CREATES);
CALL(ibv_modify_srq, RETURNS(ENOMEM));
CALL(ibv_destroy_srq, DESTROYS);
CALL(ibv_create_ah, CREATES);
CALL(ibv_destroy_ah, DESTROYS);

/* dat_lmr_free passes the failure on, and so may be called again for a region that is gone. */
static _Atomic word gone_in_secret;

static void note_secret(const struct call *call, const word *arguments, word result)
{
	(void)call;
	gone_in_secret = (int)result ? arguments[0] : 0;
}

static struct call *unless_gone(struct call *call, word *arguments)
{
	word region = arguments[0];

	if (atomic_compare_exchange_strong(&gone_in_secret, &region, 0))
		return NULL;
	return gives_up_first(call, arguments);
}

static void holds_region(const struct call *call, const word *arguments, word result)
{
	gone_in_secret = 0;
	holds_result(call, arguments, result);
}

CALL(ibv_reg_mr, NULL_WITH(ENOMEM), .after = holds_region);
CALL(ibv_reg_mr_iova2, NULL_WITH(ENOMEM), .after = holds_region);
CALL(ibv_dereg_mr, RETURNS(ENOMEM), .releases = true, .before = unless_gone, .after = note_secret);

/* A request comes with an id of its own. */
static void holds_event(const struct call *call, const word *arguments, word result)
{
	if ((int)result)
		return;

	const struct rdma_cm_event *const event = *(struct rdma_cm_event **)arguments[1];

	ledger_add(call, (word)event);
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		ledger_add(call, (word)event->id);
}

CALL(rdma_create_event_channel, NULL_WITH(EMFILE), MAKES);
CALL(rdma_destroy_event_channel, FREES);
CALL(rdma_create_id, MINUS_ONE_WITH(ENOMEM), .after = holds_second_output);
CALL(rdma_destroy_id, MINUS_ONE_WITH(ENOMEM), FREES, .releases = true);
CALL(rdma_get_cm_event, MINUS_ONE_WITH(ENOMEM), .after = holds_event);
CALL(rdma_ack_cm_event, FREES);
CALL(rdma_set_option, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_bind_addr, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_listen, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_resolve_addr, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_resolve_route, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_init_qp_attr, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_connect, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_accept, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_establish, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_notify, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_reject, MINUS_ONE_WITH(ENOMEM));
CALL(rdma_disconnect, MINUS_ONE_WITH(ENOMEM));
