/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates, starts and destroys queue pairs. */
#include "openib_common/qp.h"

#include "dapl/log.h"
#include "openib_common/cq.h"
#include "openib_common/datagram.h"
#include "openib_common/memory.h"
#include "openib_common/srq.h"

enum {
	MODEST_INLINE = 64
};
/* DAPL 2.1.10 never exchanges a sequence number, and assumes this one. */
enum {
	FIRST_PSN = 1
};

/* What a peer may do is left to the memory regions. */
unsigned int verbs_qp_access(const struct dapl_nic *nic)
{
	return IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
	       (nic->device->capabilities.atomics ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

static struct ibv_cq *cq_or_unused(struct dapl_nic *nic, const struct dapl_cq *cq)
{
	if (!cq && !nic->unused_cq)
		nic->unused_cq = ibv_create_cq(nic->context, 1, NULL, NULL, 0);
	return cq ? cq->cq : nic->unused_cq;
}

/* Verbs cannot be asked how much a QP may inline: that depends on its shape, and shows by trying.
 */
static int create_inlining(struct dapl_qp *qp, struct ibv_pd *pd,
			   const struct ibv_qp_init_attr *wanted)
{
	for (qp->max_inline = qp->nic->max_inline;;
	     qp->max_inline = qp->max_inline > MODEST_INLINE ? MODEST_INLINE : 0) {
		struct ibv_qp_init_attr attributes = *wanted;

		attributes.cap.max_inline_data = (uint32_t)qp->max_inline;
		qp->qp = ibv_create_qp(pd, &attributes);
		if (qp->qp)
			return 0;
		if (!qp->max_inline)
			return errno;
	}
}

static int initialise(const struct dapl_qp *qp)
{
	if (qp->qp->qp_type == IBV_QPT_UD)
		return verbs_datagram_start(qp->nic, qp->qp);

	struct ibv_qp_attr attributes = {
		.qp_state = IBV_QPS_INIT,
		.pkey_index = qp->nic->pkey_index,
		.port_num = qp->nic->port,
		.qp_access_flags = verbs_qp_access(qp->nic),
	};

	return ibv_modify_qp(qp->qp, &attributes,
			     IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS |
				     (verbs_is_iwarp(qp->nic) ? 0 : IBV_QP_PKEY_INDEX));
}

int dapl_qp_create(struct dapl_nic *nic, struct dapl_ep *ep, const struct dapl_qp_shape *shape,
		   struct dapl_qp **created)
{
	const uint32_t least_receives = shape->shared_queue ? 0 : 1;
	const struct ibv_qp_init_attr attributes = {
		.qp_context = ep,
		.qp_type = shape->datagrams ? IBV_QPT_UD : IBV_QPT_RC,
		.send_cq = cq_or_unused(nic, shape->request_cq),
		.recv_cq = cq_or_unused(nic, shape->receive_cq),
		.srq = shape->shared_queue ? shape->shared_queue->srq : NULL,
		/* Some drivers refuse an empty queue. */
		.cap = { .max_send_wr = shape->request_depth ?: 1,
			 .max_send_sge = shape->request_segments ?: 1,
			 .max_recv_wr = shape->receive_depth ?: least_receives,
			 .max_recv_sge = shape->receive_segments ?: least_receives },
	};

	if (!attributes.send_cq || !attributes.recv_cq)
		return errno;

	struct dapl_qp *const qp = calloc(1, sizeof(*qp));

	if (!qp)
		return ENOMEM;
	qp->nic = nic;
	qp->max_length =
		shape->datagrams ? nic->device->capabilities.mtu : nic->port_attributes.max_msg_sz;

	const int error = create_inlining(qp, verbs_pd(shape->pd), &attributes) ?: initialise(qp);

	if (error)
		dapl_qp_destroy(qp);
	else
		*created = qp;
	return error;
}

uint32_t dapl_qp_number(const struct dapl_qp *qp)
{
	return qp->qp->qp_num;
}

struct ibv_ah_attr verbs_route(const struct dapl_nic *nic, const struct verbs_path *path)
{
	const struct dapl_settings *const settings = &nic->device->settings;

	return (struct ibv_ah_attr){
		.dlid = path->lid,
		.sl = (uint8_t)settings->service_level,
		.port_num = nic->port,
		.is_global = settings->global_routing ||
			     nic->port_attributes.link_layer == IBV_LINK_LAYER_ETHERNET ||
			     (nic->port_attributes.flags & IBV_QPF_GRH_REQUIRED),
		.grh = { .dgid = path->gid,
			 .sgid_index = path->own_gid_index,
			 .hop_limit = (uint8_t)settings->hop_limit,
			 .traffic_class = (uint8_t)settings->traffic_class },
	};
}

int verbs_qp_start(struct dapl_qp *qp, const struct verbs_path *path)
{
	const struct dapl_settings *const settings = &qp->nic->device->settings;
	struct ibv_qp_attr receiving = {
		.qp_state = IBV_QPS_RTR,
		.ah_attr = verbs_route(qp->nic, path),
		.path_mtu = path->mtu,
		.dest_qp_num = path->qp_number,
		.rq_psn = FIRST_PSN,
		.max_dest_rd_atomic = path->reads_in,
		.min_rnr_timer = (uint8_t)settings->rnr_timer,
	};
	struct ibv_qp_attr sending = {
		.qp_state = IBV_QPS_RTS,
		.timeout =
			(uint8_t)MAX(settings->ack_timer, qp->nic->attributes.local_ca_ack_delay),
		.retry_cnt = (uint8_t)settings->ack_retries,
		.rnr_retry = (uint8_t)settings->rnr_retries,
		.sq_psn = FIRST_PSN,
		.max_rd_atomic = path->reads_out,
	};

	qp->started = true;
	return ibv_modify_qp(qp->qp, &receiving,
			     IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				     IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				     IBV_QP_MIN_RNR_TIMER)
		       ?: ibv_modify_qp(qp->qp, &sending,
					IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
						IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
						IBV_QP_MAX_QP_RD_ATOMIC);
}

bool dapl_qp_halt(struct dapl_qp *qp)
{
	struct ibv_qp_attr attributes = { .qp_state = IBV_QPS_ERR };

	return qp->started && ibv_modify_qp(qp->qp, &attributes, IBV_QP_STATE) == 0;
}

void dapl_qp_destroy(struct dapl_qp *qp)
{
	const int error = qp->qp ? ibv_destroy_qp(qp->qp) : 0;

	if (error)
		dapl_report(error, "cannot destroy queue pair %#x", qp->qp->qp_num);
	verbs_datagram_forget_all(qp);
	free(qp);
}
