/* SPDX-License-Identifier: BSD-2-Clause */
/* The data half of a peer that knows verbs and nothing of DAT. */
#include <poll.h>
#include <stdlib.h>

#include "peer.h"

const char *harness_value(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		fail_at(HERE, "%s is not set", name);
	return value;
}

bool becomes_readable(int descriptor, unsigned int microseconds)
{
	struct pollfd wanted = { .fd = descriptor, .events = POLLIN };

	return poll(&wanted, 1, (int)(microseconds / MILLISECONDS)) == 1;
}

struct ibv_qp_init_attr prepare_verbs_peer(struct verbs_peer *peer, struct ibv_context *device)
{
	peer->pd = ibv_alloc_pd(device);
	peer->cq = ibv_create_cq(device, 16, NULL, NULL, 0);
	assert_true(peer->pd && peer->cq);
	peer->mr = ibv_reg_mr(peer->pd, map_zeros(SLOT_SIZE), SLOT_SIZE,
			      IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
	assert_non_null(peer->mr);
	return (struct ibv_qp_init_attr){
		.send_cq = peer->cq,
		.recv_cq = peer->cq,
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = true,
		.cap = { .max_send_wr = 4, .max_recv_wr = 4, .max_send_sge = 1, .max_recv_sge = 1 },
	};
}

void release_verbs_peer(struct verbs_peer *peer)
{
	if (peer->mr)
		ibv_dereg_mr(peer->mr);
	if (peer->cq)
		ibv_destroy_cq(peer->cq);
	if (peer->pd)
		ibv_dealloc_pd(peer->pd);
	*peer = (struct verbs_peer){ 0 };
}

static struct ibv_wc complete(const struct verbs_peer *peer, enum ibv_wc_opcode opcode)
{
	struct ibv_wc completion;

	eventually(ibv_poll_cq(peer->cq, 1, &completion) == 1);
	assert_int_equal(completion.status, IBV_WC_SUCCESS);
	assert_int_equal(completion.opcode, opcode);
	return completion;
}

static struct ibv_sge buffer_of(const struct verbs_peer *peer)
{
	return (struct ibv_sge){ (uintptr_t)peer->mr->addr, SLOT_SIZE, peer->mr->lkey };
}

static void post_receive(const struct verbs_peer *peer)
{
	struct ibv_sge buffer = buffer_of(peer);
	struct ibv_recv_wr request = { .sg_list = &buffer, .num_sge = 1 }, *bad;

	assert_int_equal(ibv_post_recv(peer->qp, &request, &bad), 0);
}

static void post_send(const struct verbs_peer *peer, enum ibv_wr_opcode opcode)
{
	struct ibv_sge buffer = buffer_of(peer);
	struct ibv_send_wr request = {
		.sg_list = &buffer, .num_sge = 1, .opcode = opcode, .imm_data = IMMEDIATE
	};
	struct ibv_send_wr *bad;

	assert_int_equal(ibv_post_send(peer->qp, &request, &bad), 0);
	complete(peer, IBV_WC_SEND);
}

static void exchange_immediates(const struct verbs_peer *peer, const struct side *side)
{
	const DAT_RMR_TRIPLET remote = { (uintptr_t)peer->mr->addr, 8, peer->mr->rkey };
	DAT_LMR_TRIPLET local = local_part(&side->memory, 0, 8);
	DAT_IB_EXTENSION_EVENT_DATA extension;
	DAT_EVENT event;

	post_receive(peer);
	assert_ok(try_post_iov(side, DAT_IB_DTO_RDMA_WRITE_IMMED, 1, &local, &remote, 3, 0));
	assert_int_equal(complete(peer, IBV_WC_RECV_RDMA_WITH_IMM).imm_data, IMMEDIATE);
	expect_done(side, DAT_IB_DTO_RDMA_WRITE_IMMED, 3, 8);

	post(side, DAT_DTO_RECEIVE, 4, SLOT_SIZE);
	post_send(peer, IBV_WR_SEND_WITH_IMM);
	event = expect_status(side->recv_evd, 4, DAT_DTO_SUCCESS);
	memcpy(&extension, event.event_extension_data, sizeof(extension));
	assert_int_equal(event.event_data.dto_completion_event_data.operation,
			 DAT_IB_DTO_RECV_MSG_IMMED);
	assert_int_equal(extension.type, DAT_IB_RDMA_WRITE_IMMED_DATA);
	assert_int_equal(extension.val.immed.data, IMMEDIATE);
}

/* A whole slot is several packets unless both ends use the largest MTU, so they must agree. */
void exchange_with_verbs_peer(const struct verbs_peer *peer, const struct side *side)
{
	fill_pattern(peer->mr->addr, SLOT_SIZE, 1);
	post(side, DAT_DTO_RECEIVE, 1, SLOT_SIZE);
	post_send(peer, IBV_WR_SEND);
	expect_done(side, DAT_DTO_RECEIVE, 1, SLOT_SIZE);
	expect_pattern(slot(side, 1), SLOT_SIZE, 1);

	fill_pattern(slot(side, 2), SLOT_SIZE, 2);
	post_receive(peer);
	post(side, DAT_DTO_SEND, 2, SLOT_SIZE);
	assert_int_equal(complete(peer, IBV_WC_RECV).byte_len, SLOT_SIZE);
	expect_pattern(peer->mr->addr, SLOT_SIZE, 2);
	expect_done(side, DAT_DTO_SEND, 2, SLOT_SIZE);

	if (offers(DAT_IB_ATTR_IMMED_DATA))
		exchange_immediates(peer, side);
}
