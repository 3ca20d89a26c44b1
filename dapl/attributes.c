/* SPDX-License-Identifier: BSD-2-Clause */
/* Fills in IA, provider and named attributes. */
#include "dapl/attributes.h"

#include <endian.h>
#include <stdio.h>

#include "dapl/ia.h"

enum {
	STREAMS = 6
};

/* The order of evd_stream_merging_supported. */
static const DAT_EVD_FLAGS streams[STREAMS] = {
	DAT_EVD_SOFTWARE_FLAG,	 DAT_EVD_CR_FLAG,	DAT_EVD_DTO_FLAG,
	DAT_EVD_CONNECTION_FLAG, DAT_EVD_RMR_BIND_FLAG, DAT_EVD_ASYNC_FLAG,
};

static const DAT_PROVIDER_ATTR common_attributes = {
	.provider_version_major = 2,
	.provider_version_minor = 0,
	.lmr_mem_types_supported = DAT_MEM_TYPE_VIRTUAL | DAT_MEM_TYPE_LMR,
	.iov_ownership_on_return = DAT_IOV_CONSUMER,
	.dat_qos_supported = DAT_QOS_BEST_EFFORT,
	.completion_flags_supported =
		DAT_COMPLETION_SUPPRESS_FLAG | DAT_COMPLETION_SOLICITED_WAIT_FLAG |
		DAT_COMPLETION_UNSIGNALLED_FLAG | DAT_COMPLETION_BARRIER_FENCE_FLAG |
		DAT_COMPLETION_EVD_THRESHOLD_FLAG,
	.ep_creator = DAT_PSP_CREATES_EP_IFASKED,
	.pz_support = DAT_PZ_UNIQUE,
	.optimal_buffer_alignment = 256,
	/* DAPL 2.1.10's table. Consumers choose their EVDs by it, and expect its refusals. */
	.evd_stream_merging_supported = { { 1, 1, 1, 1, 1, 0 },
					  { 1, 1, 1, 1, 1, 0 },
					  { 1, 1, 1, 0, 1, 0 },
					  { 1, 1, 0, 1, 1, 0 },
					  { 1, 1, 1, 1, 1, 0 },
					  { 0, 0, 0, 0, 0, 0 } },
	.ha_loadbalancing = DAT_HA_LB_NONE,
};

/* Digits of srq_watermarks_supported, srq_info_supported and ep_recv_info_supported. */
enum {
	SRQ_LOW_WATERMARK = 0x001,
	SRQ_HIGH_WATERMARKS = 0x110,
	SRQ_OUTSTANDING_COUNT = 0x10,
	EP_RECEIVES_ALLOCATED = 0x01,
	EP_RECEIVES_SPAN = 0x10
};

bool dapl_streams_merge(DAT_EVD_FLAGS flags)
{
	for (size_t row = 0; row < STREAMS; row++)
		for (size_t column = 0; column < STREAMS; column++)
			if ((flags & streams[row]) && (flags & streams[column]) &&
			    !common_attributes.evd_stream_merging_supported[row][column])
				return false;
	return true;
}

static void format_groups(char *text, const void *bytes, size_t size)
{
	const uint8_t *const byte = bytes;

	for (size_t i = 0; i < size; i += 2)
		text += sprintf(text, "%s%02x%02x", i ? ":" : "", byte[i], byte[i + 1]);
}

static const char *truth(bool value)
{
	return value ? "TRUE" : "FALSE";
}

static void name_attributes(struct dapl_named_attributes *named,
			    const struct dapl_capabilities *found)
{
	const uint64_t guid = htobe64(found->node_guid);
	const DAT_NAMED_ATTR list[DAPL_NAMED_ATTRIBUTES - 1] = {
		{ "DAT_IB_PROVIDER_NAME", dapl_manager.name },
		{ "DAT_IB_DEVICE_NAME", found->limits.adapter_name },
		{ "DAT_IB_CONNECTIVITY_MODE", "DIRECT" },
		{ "DAT_IB_RDMA_READ", truth(found->limits.max_rdma_read_per_ep_out > 0) },
		{ "DAT_IB_NODE_GUID", named->guid },
		{ "DAT_IB_GID", named->gid },
		{ "DAT_IB_TRANSPORT_MTU", named->mtu },
		{ "DAT_IB_PORT_STATUS", found->port_state },
		{ "DAT_IB_PORT_NUMBER", named->port },
		{ "DAT_EXTENSION_INTERFACE", truth(found->immediates) },
		{ DAT_IB_ATTR_FETCH_AND_ADD, truth(found->atomics) },
		{ DAT_IB_ATTR_CMP_AND_SWAP, truth(found->atomics) },
		{ DAT_IB_ATTR_IMMED_DATA, truth(found->immediates) },
		{ DAT_IB_ATTR_UD, truth(found->datagrams) },
	};

	format_groups(named->guid, &guid, sizeof(guid));
	format_groups(named->gid, found->gid, sizeof(found->gid));
	snprintf(named->mtu, sizeof(named->mtu), "%u", found->mtu);
	snprintf(named->port, sizeof(named->port), "%u", found->port);
	memcpy(named->list, list, sizeof(list));
	named->count = (DAT_COUNT)ARRAY_SIZE(list) - !dapl_manager.lists_datagrams;
	named->list[named->count++] = (DAT_NAMED_ATTR){ DAT_IB_ATTR_COUNTERS, truth(true) };
}

void dapl_attributes_complete(struct dapl_device *device)
{
	DAT_IA_ATTR *const limits = &device->capabilities.limits;

	limits->ia_address_ptr = &device->address.any;
	/* One slot of each request queue is kept for a marker, which drains it or probes the peer.
	 */
	limits->max_dto_per_ep--;
	if (device->settings.max_queue_depth)
		limits->max_dto_per_ep =
			MIN(limits->max_dto_per_ep, (DAT_COUNT)device->settings.max_queue_depth);
	limits->extension_supported =
		device->capabilities.immediates ? DAT_EXTENSION_IB : DAT_EXTENSION_NONE;
	limits->extension_version = DAT_IB_EXTENSION_VERSION;
	name_attributes(&device->named, &device->capabilities);
}

static void describe_provider(const struct dapl_ia *ia, DAT_PROVIDER_ATTR *attributes)
{
	const DAT_PROVIDER_INFO *const entry = &ia->adapter->info;
	struct dapl_device *const device = ia->device;

	memcpy(attributes, &common_attributes, sizeof(*attributes));
	/* DAPL 2.1.10's libdat2 finds the entry again by these four when it closes the IA. */
	memcpy(attributes->provider_name, entry->ia_name, sizeof(attributes->provider_name));
	attributes->dapl_version_major = entry->dapl_version_major;
	attributes->dapl_version_minor = entry->dapl_version_minor;
	attributes->is_thread_safe = entry->is_thread_safe;

	attributes->max_private_data_size = (DAT_COUNT)dapl_manager.connect_data;
	attributes->rdma_write_for_rdma_read_req = device->capabilities.reads_need_remote_write;
	attributes->rdma_read_lmr_rmr_context_exposure =
		device->capabilities.reads_need_remote_write;
	attributes->ep_recv_info_supported = EP_RECEIVES_ALLOCATED | EP_RECEIVES_SPAN;
	attributes->rmr_scope_supported = device->capabilities.rmr_scope;
	if (device->capabilities.limits.max_srqs) {
		attributes->srq_supported = DAT_TRUE;
		attributes->srq_ep_pz_difference_supported = DAT_TRUE;
		attributes->srq_watermarks_supported =
			SRQ_LOW_WATERMARK |
			(device->capabilities.tracks_shared_receives ? SRQ_HIGH_WATERMARKS : 0);
		attributes->srq_info_supported = SRQ_OUTSTANDING_COUNT;
	}
	attributes->num_provider_specific_attr = device->named.count;
	attributes->provider_specific_attr = device->named.list;
}

DAT_RETURN dapl_ia_query(DAT_IA_HANDLE handle, DAT_EVD_HANDLE *async_evd, DAT_IA_ATTR_MASK ia_mask,
			 DAT_IA_ATTR *ia_attributes, DAT_PROVIDER_ATTR_MASK provider_mask,
			 DAT_PROVIDER_ATTR *provider_attributes)
{
	const struct dapl_ia *const ia = dapl_object_from(handle, DAT_HANDLE_TYPE_IA);

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (ia_mask & ~DAT_IA_FIELD_ALL)
		return DAPL_BAD_ARGUMENT(3);
	if (ia_mask && !ia_attributes)
		return DAPL_BAD_ARGUMENT(4);
	if (provider_mask && !provider_attributes)
		return DAPL_BAD_ARGUMENT(6);

	if (async_evd)
		*async_evd = ia->async_evd;
	if (ia_mask)
		*ia_attributes = ia->device->capabilities.limits;
	if (provider_mask)
		describe_provider(ia, provider_attributes);
	return DAT_SUCCESS;
}

/* No adapter takes over another's connections, which is why ha_supported is false. */
DAT_RETURN dapl_ia_ha_related(DAT_IA_HANDLE handle, DAPL_UNUSED DAT_NAME_PTR other,
			      DAT_BOOLEAN *related)
{
	if (!dapl_object_from(handle, DAT_HANDLE_TYPE_IA))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (!related)
		return DAPL_BAD_ARGUMENT(3);
	*related = DAT_FALSE;
	return DAT_SUCCESS;
}
