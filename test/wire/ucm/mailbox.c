/* SPDX-License-Identifier: BSD-2-Clause */
/* The transport half of the UCM peer: a datagram QP that talks to the provider on the same port. */
#include <stdlib.h>

#include "datagram_peer.h"

#define QKEY 0x78654321
#define GRH_SIZE 40
#define DEPTH 128
#define PATIENT "DAPL_UCM_REP_TIME=600000 DAPL_UCM_RTU_TIME=600000 DAPL_UCM_DREQ_RETRY=0"

uint8_t gid_index;
struct ibv_qp *manager_qp;

static struct mailbox {
	struct ibv_pd *pd;
	struct ibv_cq *sent, *received;
	struct ibv_qp *qp;
	struct ibv_ah *route;
	struct ibv_mr *mr;
	struct sockaddr_in6 address;
	uint32_t providers_qpn;
} box;

/* The last is for sending. */
static uint8_t buffers[DEPTH + 1][sizeof(((struct message *)NULL)->bytes)];

static void *must(void *object)
{
	if (!object)
		fail_at(HERE, "verbs refused the peer an object");
	return object;
}

static void close_mailbox(void)
{
	ibv_destroy_qp(box.qp);
	ibv_destroy_ah(box.route);
	ibv_dereg_mr(box.mr);
	ibv_destroy_cq(box.sent);
	ibv_destroy_cq(box.received);
	ibv_dealloc_pd(box.pd);
}

static void post_buffer(uint64_t number)
{
	struct ibv_sge buffer = { (uintptr_t)buffers[number], sizeof(buffers[0]), box.mr->lkey };
	struct ibv_recv_wr request = { .wr_id = number, .sg_list = &buffer, .num_sge = 1 }, *bad;

	assert_int_equal(ibv_post_recv(box.qp, &request, &bad), 0);
}

static uint8_t index_of(const struct in6_addr *gid)
{
	const struct port *port = test_port();
	struct ibv_gid_entry entry;

	/* A RoCE v2 entry follows its v1 twin. */
	for (int i = port->attr.gid_tbl_len < 32 ? port->attr.gid_tbl_len : 32; i--;)
		if (!ibv_query_gid_ex(port->device, port->number, (uint32_t)i, &entry, 0) &&
		    !memcmp(entry.gid.raw, gid, sizeof(*gid)))
			return (uint8_t)i;
	fail_at(HERE, "the IA address has no GID of the port");
}

static void start_qp(void)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
	};
	struct ibv_qp_attr attr = { .port_num = test_port()->number, .qkey = QKEY };

	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
		assert_int_equal(ibv_modify_qp(box.qp, &attr, IBV_QP_STATE | masks[attr.qp_state]),
				 0);
	for (uint64_t i = 0; i < DEPTH; i++)
		post_buffer(i);
}

static void open_mailbox(void)
{
	struct ibv_context *device = test_port()->device;
	struct ibv_qp_init_attr shape = { .qp_type = IBV_QPT_UD,
					  .sq_sig_all = true,
					  .cap = { 1, DEPTH, 1, 1, 0 } };
	struct ibv_ah_attr route;

	memcpy(&box.address, ia_attr.ia_address_ptr, ADDRESS_SIZE);
	box.providers_qpn = ntohl(box.address.sin6_flowinfo);
	gid_index = index_of(&box.address.sin6_addr);
	route = route_to_self(gid_index);
	box.pd = must(ibv_alloc_pd(device));
	box.route = must(ibv_create_ah(box.pd, &route));
	box.mr = must(ibv_reg_mr(box.pd, buffers, sizeof(buffers), IBV_ACCESS_LOCAL_WRITE));
	box.sent = shape.send_cq = must(ibv_create_cq(device, 1, NULL, NULL, 0));
	box.received = shape.recv_cq = must(ibv_create_cq(device, DEPTH, NULL, NULL, 0));
	box.qp = must(ibv_create_qp(box.pd, &shape));
	on_test_end(close_mailbox);
	start_qp();
	box.address.sin6_flowinfo = htonl(box.qp->qp_num);
	peer = (struct end){ .cm_qpn = box.qp->qp_num };
	provider = (struct end){ .cm_qpn = box.providers_qpn };
}

static void apply(const char *settings, bool set)
{
	char *copy = strdup(settings), *rest = copy;

	for (char *value; (value = strsep(&rest, " ")) && *value;) {
		const char *name = strsep(&value, "=");

		assert_int_equal(set ? setenv(name, value, true) : unsetenv(name), 0);
	}
	free(copy);
}

/* The provider reads its settings when the first IA opens. */
void open_with(const char *settings)
{
	apply(PATIENT, true);
	apply(settings, true);
	open_sides();
	apply(settings, false);
	apply(PATIENT, false);
	manager_qp = spy.datagram_qp;
	open_mailbox();
}

DAT_SOCK_ADDR *peer_address(void)
{
	return (DAT_SOCK_ADDR *)&box.address;
}

static struct ibv_wc next_completion(struct ibv_cq *cq)
{
	struct ibv_wc completion;

	eventually(ibv_poll_cq(cq, 1, &completion) == 1);
	assert_int_equal(completion.status, IBV_WC_SUCCESS);
	return completion;
}

void send_message(struct message message)
{
	struct ibv_sge buffer = { (uintptr_t)buffers[DEPTH], (uint32_t)message.size, box.mr->lkey };
	struct ibv_send_wr *bad, request = { .sg_list = &buffer,
					     .num_sge = message.size > 0,
					     .opcode = IBV_WR_SEND,
					     .wr.ud = { box.route, box.providers_qpn, QKEY } };

	memcpy(buffers[DEPTH], message.bytes, message.size);
	assert_int_equal(ibv_post_send(box.qp, &request, &bad), 0);
	next_completion(box.sent);
}

struct message receive(void)
{
	const struct ibv_wc completion = next_completion(box.received);
	struct message message = { .size = completion.byte_len - GRH_SIZE };

	assert_int_equal(completion.src_qp, box.providers_qpn);
	memcpy(message.bytes, buffers[completion.wr_id] + GRH_SIZE, message.size);
	post_buffer(completion.wr_id);
	return message;
}
