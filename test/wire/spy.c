/* SPDX-License-Identifier: BSD-2-Clause */
/* Stands between the provider and rdma-core: notes the arguments, and passes each call on. */
#include <dlfcn.h>

#include <rdma/rdma_cma.h>

#include "spy.h"

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

struct spy spy;

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	struct ibv_qp *qp;

	spy.max_inline = qp_init_attr->cap.max_inline_data;
	qp = REAL(ibv_create_qp)(pd, qp_init_attr);
	if (qp_init_attr->qp_type == IBV_QPT_UD)
		spy.datagram_qp = qp;
	return qp;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	if (attr_mask & IBV_QP_PKEY_INDEX)
		spy.init = *attr;
	if (attr_mask & IBV_QP_DEST_QPN)
		spy.rtr = *attr;
	if (attr_mask & IBV_QP_SQ_PSN)
		spy.rts = *attr;
	return REAL(ibv_modify_qp)(qp, attr, attr_mask);
}

int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr, struct sockaddr *dst_addr,
		      int timeout_ms)
{
	spy.address_timeout_ms = timeout_ms;
	return REAL(rdma_resolve_addr)(id, src_addr, dst_addr, timeout_ms);
}

int rdma_resolve_route(struct rdma_cm_id *id, int timeout_ms)
{
	spy.route_timeout_ms = timeout_ms;
	return REAL(rdma_resolve_route)(id, timeout_ms);
}
