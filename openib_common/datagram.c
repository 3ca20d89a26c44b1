/* SPDX-License-Identifier: BSD-2-Clause */
/* Starts datagram queue pairs, and keeps their address handles. */
#include "openib_common/datagram.h"

#include <search.h>

struct route {
	union ibv_gid gid;
	uint16_t lid;
	uint8_t own_gid_index;
	struct ibv_ah *handle;
};

int verbs_datagram_start(const struct dapl_nic *nic, struct ibv_qp *qp)
{
	struct ibv_qp_attr initial = { .qp_state = IBV_QPS_INIT,
				       .pkey_index = nic->pkey_index,
				       .port_num = nic->port,
				       .qkey = VERBS_QKEY };
	struct ibv_qp_attr receiving = { .qp_state = IBV_QPS_RTR };
	struct ibv_qp_attr sending = { .qp_state = IBV_QPS_RTS };
	const int error = ibv_modify_qp(
		qp, &initial, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);

	if (error)
		return error;
	return ibv_modify_qp(qp, &receiving, IBV_QP_STATE)
		       ?: ibv_modify_qp(qp, &sending, IBV_QP_STATE | IBV_QP_SQ_PSN);
}

static int compare_routes(const void *left, const void *right)
{
	const struct route *const a = left, *const b = right;

	if (a->lid != b->lid)
		return a->lid - b->lid;
	return memcmp(a->gid.raw, b->gid.raw, sizeof(a->gid.raw))
		       ?: a->own_gid_index - b->own_gid_index;
}

static void destroy_route(void *route)
{
	ibv_destroy_ah(((struct route *)route)->handle);
	free(route);
}

/* Sets errno on failure. */
static struct ibv_ah *add_route(struct dapl_qp *qp, const struct route *key,
				const struct verbs_path *path)
{
	struct ibv_ah_attr attributes = verbs_route(qp->nic, path);
	struct route *const route = malloc(sizeof(*route));

	if (!route)
		return NULL;
	*route = *key;
	route->handle = ibv_create_ah(qp->qp->pd, &attributes);
	if (!route->handle) {
		free(route);
		return NULL;
	}
	if (tsearch(route, &qp->routes, compare_routes))
		return route->handle;
	destroy_route(route);
	errno = ENOMEM;
	return NULL;
}

int verbs_datagram_resolve(struct dapl_qp *qp, const struct verbs_path *path,
			   DAT_IB_ADDR_HANDLE *destination)
{
	const struct route key = { path->gid, path->lid, path->own_gid_index, NULL };
	struct route *const *const known = tfind(&key, &qp->routes, compare_routes);

	destination->ah = known ? (*known)->handle : add_route(qp, &key, path);
	if (!destination->ah)
		return errno;
	destination->qpn = path->qp_number;
	qp->any_destination = *destination;
	qp->started = true;
	return 0;
}

void verbs_datagram_forget_all(struct dapl_qp *qp)
{
	tdestroy(qp->routes, destroy_route);
}
