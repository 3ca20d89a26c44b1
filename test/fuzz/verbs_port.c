/* SPDX-License-Identifier: BSD-2-Clause */
/* A verbs port with no device behind it. A queue pair is only ever started on a sensible path. */
#include "handshake.h"
#include "openib_common/datagram.h"

enum {
	READS = 4
};

const bool dapl_locks_are_biased = false;

static struct ibv_device adapter = { .name = "fuzz0" };
static struct ibv_context context = { .device = &adapter };
static struct ibv_gid_entry gid = { .gid_index = 3, .gid_type = IBV_GID_TYPE_ROCE_V2 };
static struct dapl_nic nic = { .device = &device,
			       .context = &context,
			       .port = 1,
			       .port_attributes.lid = 5,
			       .mtu = IBV_MTU_2048,
			       .gids = &gid,
			       .gid_count = 1 };
static struct ibv_qp verbs_qp = { .qp_num = 0x123 };
static struct dapl_qp own_qp;

void verbs_port_begin(struct dapl_ep *ep, bool for_datagrams)
{
	verbs_qp.qp_type = for_datagrams ? IBV_QPT_UD : IBV_QPT_RC;
	if (for_datagrams)
		ep->config.attributes.service_type = (DAT_SERVICE_TYPE)DAT_IB_SERVICE_TYPE_UD;
	device.nic = &nic;
	device.settings.gid_index = gid.gid_index;
	own_qp = (struct dapl_qp){ .qp = &verbs_qp, .nic = &nic };
	ep->qp = &own_qp;
	ep->config.attributes.max_rdma_read_in = ep->config.attributes.max_rdma_read_out = READS;
}

void manager_retire_qp(DAPL_UNUSED struct dapl_qp *qp)
{
}

int verbs_qp_start(struct dapl_qp *qp, const struct verbs_path *path)
{
	CHECK(!qp->started && path->qp_number < 1 << 24);
	CHECK(path->mtu >= IBV_MTU_256 && path->mtu <= nic.mtu);
	CHECK(path->reads_in == READS && path->reads_out <= READS);
	CHECK(!path->own_gid_index || path->own_gid_index == gid.gid_index);
	qp->started = true;
	return path->qp_number ? 0 : EHOSTUNREACH;
}

int verbs_datagram_resolve(struct dapl_qp *qp, const struct verbs_path *path,
			   DAPL_UNUSED DAT_IB_ADDR_HANDLE *destination)
{
	CHECK(qp->qp->qp_type == IBV_QPT_UD);
	return verbs_qp_start(qp, path);
}
