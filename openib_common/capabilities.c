/* SPDX-License-Identifier: BSD-2-Clause */
/* Translates what verbs says of a device into DAT's attributes. */
#include <endian.h>
#include <stdio.h>

#include "openib_common/nic.h"

static const char *port_state_name(enum ibv_port_state state)
{
	static const char *const names[] = {
		[IBV_PORT_NOP] = "NOP",	      [IBV_PORT_DOWN] = "DOWN",
		[IBV_PORT_INIT] = "INIT",     [IBV_PORT_ARMED] = "ARMED",
		[IBV_PORT_ACTIVE] = "ACTIVE", [IBV_PORT_ACTIVE_DEFER] = "DEFER",
	};

	return state < ARRAY_SIZE(names) ? names[state] : "UNKNOWN";
}

static void describe_identity(const struct dapl_nic *nic, DAT_IA_ATTR *limits)
{
	const struct ibv_device_attr *const device = &nic->attributes;
	char *rest;

	snprintf(limits->adapter_name, sizeof(limits->adapter_name), "%s",
		 ibv_get_device_name(nic->context->device));
	/* Verbs knows the vendor only by its IEEE or PCI number. */
	snprintf(limits->vendor_name, sizeof(limits->vendor_name), "%#06x", device->vendor_id);
	limits->hardware_version_major = device->hw_ver;
	limits->firmware_version_major = (DAT_UINT32)strtoul(device->fw_ver, &rest, 10);
	if (*rest == '.')
		limits->firmware_version_minor = (DAT_UINT32)strtoul(rest + 1, NULL, 10);
}

static DAT_IA_ATTR describe_limits(const struct dapl_nic *nic)
{
	const struct ibv_device_attr *const device = &nic->attributes;
	const int read_segments = device->max_sge_rd ?: device->max_sge;

	return (DAT_IA_ATTR){
		.max_eps = device->max_qp,
		.max_dto_per_ep = device->max_qp_wr,
		.max_rdma_read_per_ep_in = device->max_qp_rd_atom,
		.max_rdma_read_per_ep_out = device->max_qp_init_rd_atom,
		.max_rdma_read_in = device->max_qp_rd_atom,
		.max_rdma_read_out = device->max_qp_init_rd_atom,
		.max_rdma_read_per_ep_in_guaranteed = DAT_TRUE,
		.max_rdma_read_per_ep_out_guaranteed = DAT_TRUE,
		.max_evds = device->max_cq,
		.max_evd_qlen = device->max_cqe,
		.max_iov_segments_per_dto = device->max_sge,
		.max_iov_segments_per_rdma_write = device->max_sge,
		.max_iov_segments_per_rdma_read =
			verbs_is_iwarp(nic) ? 1 : MIN(read_segments, device->max_sge),
		.max_lmrs = device->max_mr,
		.max_lmr_block_size = (DAT_SEG_LENGTH)MIN(device->max_mr_size, UINT32_MAX),
		.max_lmr_virtual_address = device->max_mr_size,
		.max_rmr_target_address = device->max_mr_size,
		.max_pzs = device->max_pd,
		.max_message_size = nic->port_attributes.max_msg_sz,
		.max_rdma_size = nic->port_attributes.max_msg_sz,
		.max_srqs = device->max_srq,
		.max_ep_per_srq = device->max_srq ? device->max_qp : 0,
		.max_recv_per_srq = device->max_srq_wr,
	};
}

static void describe_windows(const struct ibv_device_attr *device,
			     struct dapl_capabilities *capabilities)
{
	const bool type_1 = device->device_cap_flags & IBV_DEVICE_MEM_WINDOW;
	const bool type_2 = device->device_cap_flags &
			    (IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B);

	capabilities->limits.max_rmrs = type_1 || type_2 ? device->max_mw : 0;
	if (type_2)
		capabilities->rmr_scope = type_1 ? DAT_RMR_SCOPE_ANY : DAT_RMR_SCOPE_EP;
	else
		capabilities->rmr_scope = DAT_RMR_SCOPE_PZ;
}

void verbs_describe(const struct dapl_nic *nic, struct dapl_capabilities *capabilities)
{
	const bool iwarp = verbs_is_iwarp(nic);

	*capabilities = (struct dapl_capabilities){
		.limits = describe_limits(nic),
		.immediates = !iwarp,
		.atomics = !iwarp && nic->attributes.atomic_cap != IBV_ATOMIC_NONE,
		.reads_need_remote_write = iwarp,
		.destroys_running_qps = !iwarp,
		.node_guid = be64toh(nic->attributes.node_guid),
		.mtu = 128U << nic->mtu,
		.port = nic->port,
		.port_state = port_state_name(nic->port_attributes.state),
	};
	describe_windows(&nic->attributes, capabilities);
	describe_identity(nic, &capabilities->limits);
	memcpy(capabilities->gid, nic->gid.raw, sizeof(capabilities->gid));
}
