/* SPDX-License-Identifier: BSD-2-Clause */
/* The loops on bare verbs, with a RoCE queue pair that is its own peer. */
#include <netinet/in.h>
#include <string.h>

#include <infiniband/verbs.h>

#include "bench/calls/calls.h"

enum {
	PORT = 1
};

static struct ibv_qp *qp;
static struct ibv_cq *sends, *receives;
static uint32_t key;

static void counted_post_receive(void)
{
	for (uint64_t i = 0; i < CALLS; i++) {
		struct ibv_sge in = { (uintptr_t)&messages.received[i], sizeof(uint64_t), key };
		struct ibv_recv_wr request = { .wr_id = i, .sg_list = &in, .num_sge = 1 }, *refused;

		MUST(!ibv_post_recv(qp, &request, &refused));
	}
}

static void counted_post_send(void)
{
	struct ibv_sge out = { (uintptr_t)&messages.sent, sizeof(uint64_t), key };
	struct ibv_send_wr request = { .sg_list = &out,
				       .num_sge = 1,
				       .opcode = IBV_WR_SEND,
				       .send_flags = IBV_SEND_SIGNALED | IBV_SEND_INLINE };
	struct ibv_send_wr *refused;

	for (uint64_t i = 0; i < CALLS; i++) {
		request.wr_id = i;
		MUST(!ibv_post_send(qp, &request, &refused));
	}
}

static void reap(struct ibv_cq *cq)
{
	struct ibv_wc completion;

	for (uint64_t i = 0; i < CALLS; i++)
		MUST(ibv_poll_cq(cq, 1, &completion) == 1 && completion.wr_id == i);
}

static void counted_reap_receive(void)
{
	reap(receives);
}

static void counted_reap_send(void)
{
	reap(sends);
}

static void counted_empty_poll(void)
{
	struct ibv_wc completion;

	for (uint64_t i = 0; i < CALLS; i++)
		MUST(!ibv_poll_cq(sends, 1, &completion));
}

/* Through the port's first IPv4 address. */
static void connect_to_itself(void)
{
	struct ibv_qp_attr path = {
		.qp_state = IBV_QPS_INIT,
		.port_num = PORT,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.ah_attr = { .port_num = PORT, .is_global = 1, .grh.hop_limit = 1 }
	};
	struct ibv_global_route *const route = &path.ah_attr.grh;
	struct in6_addr address = {};

	for (uint8_t i = 0; !IN6_IS_ADDR_V4MAPPED(&address); i++) {
		MUST(i < UINT8_MAX && !ibv_query_gid(qp->context, PORT, i, &route->dgid));
		memcpy(&address, &route->dgid, sizeof(address));
		route->sgid_index = i;
	}
	MUST(!ibv_modify_qp(qp, &path,
			    IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX));
	path.qp_state = IBV_QPS_RTR;
	MUST(!ibv_modify_qp(qp, &path,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				    IBV_QP_MIN_RNR_TIMER));
	path.qp_state = IBV_QPS_RTS;
	MUST(!ibv_modify_qp(qp, &path,
			    IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				    IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

struct loops open_verbs(void)
{
	struct ibv_device **const devices = ibv_get_device_list(NULL);
	struct ibv_context *const context = devices && *devices ? ibv_open_device(*devices) : NULL;
	struct ibv_pd *const pd = context ? ibv_alloc_pd(context) : NULL;

	if (!pd)
		errx(1, "cannot open an RDMA device");
	ibv_free_device_list(devices);
	sends = ibv_create_cq(context, 4 * CALLS, NULL, NULL, 0);
	receives = ibv_create_cq(context, 4 * CALLS, NULL, NULL, 0);
	MUST(sends && receives);

	const struct ibv_mr *const mr =
		ibv_reg_mr(pd, &messages, sizeof(messages), IBV_ACCESS_LOCAL_WRITE);
	struct ibv_qp_init_attr shape = { .qp_type = IBV_QPT_RC,
					  .send_cq = sends,
					  .recv_cq = receives,
					  .cap = { 2 * CALLS, 2 * CALLS, 1, 1, sizeof(uint64_t) } };

	qp = ibv_create_qp(pd, &shape);
	MUST(mr && qp);
	key = mr->lkey;
	connect_to_itself();
	return (struct loops){ counted_post_receive, counted_post_send, counted_reap_receive,
			       counted_reap_send, counted_empty_poll };
}
