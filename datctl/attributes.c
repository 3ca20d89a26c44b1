/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists every member of DAT_IA_ATTR and DAT_PROVIDER_ATTR. */
#include "datctl/attributes.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>

/* These use `object` and `from`. */
#define SET(member, value) json_object_set_new(object, #member, value)
#define NAME(member) set_textf(object, #member, "%.*s", DAT_NAME_MAX_LENGTH, from->member)
#define NUMBER(member) SET(member, json_integer(from->member))
#define TRUTH(member) SET(member, json_boolean(from->member))
#define HEX(member) set_textf(object, #member, "%#" PRIx64, (uint64_t)from->member)

/* Of UCM's address, which poses as IPv6, this gives the GID. The rest differs in each process. */
static json_t *describe_address(const struct sockaddr *address)
{
	char host[INET6_ADDRSTRLEN];

	if (!address)
		return json_null();
	return text(inet_ntop(address->sa_family,
			      (const char *)address +
				      (address->sa_family == AF_INET6
					       ? offsetof(struct sockaddr_in6, sin6_addr)
					       : offsetof(struct sockaddr_in, sin_addr)),
			      host, sizeof(host)));
}

static json_t *describe_adapter(const DAT_IA_ATTR *from)
{
	json_t *object = json_object();

	NAME(adapter_name);
	NAME(vendor_name);
	NUMBER(hardware_version_major);
	NUMBER(hardware_version_minor);
	NUMBER(firmware_version_major);
	NUMBER(firmware_version_minor);
	SET(ia_address, describe_address(from->ia_address_ptr));
	NUMBER(max_eps);
	NUMBER(max_dto_per_ep);
	NUMBER(max_rdma_read_per_ep_in);
	NUMBER(max_rdma_read_per_ep_out);
	NUMBER(max_evds);
	NUMBER(max_evd_qlen);
	NUMBER(max_iov_segments_per_dto);
	NUMBER(max_lmrs);
	NUMBER(max_lmr_block_size);
	HEX(max_lmr_virtual_address);
	NUMBER(max_pzs);
	NUMBER(max_message_size);
	NUMBER(max_rdma_size);
	NUMBER(max_rmrs);
	HEX(max_rmr_target_address);
	NUMBER(max_srqs);
	NUMBER(max_ep_per_srq);
	NUMBER(max_recv_per_srq);
	NUMBER(max_iov_segments_per_rdma_read);
	NUMBER(max_iov_segments_per_rdma_write);
	NUMBER(max_rdma_read_in);
	NUMBER(max_rdma_read_out);
	TRUTH(max_rdma_read_per_ep_in_guaranteed);
	TRUTH(max_rdma_read_per_ep_out_guaranteed);
	TRUTH(zb_supported);
	NUMBER(extension_supported);
	NUMBER(extension_version);
	NUMBER(num_transport_attr);
	NUMBER(num_vendor_attr);
	return object;
}

/* A word of 0s and 1s for each row. */
static json_t *describe_merging(const DAT_PROVIDER_ATTR *from)
{
	const size_t streams = ARRAY_SIZE(from->evd_stream_merging_supported);
	char digits[sizeof(from->evd_stream_merging_supported)], *out = digits;

	for (size_t row = 0; row < streams; row++) {
		for (size_t column = 0; column < streams; column++)
			*out++ = from->evd_stream_merging_supported[row][column] ? '1' : '0';
		*out++ = row + 1 < streams ? ' ' : '\0';
	}
	return text(digits);
}

static json_t *describe_provider(const DAT_PROVIDER_ATTR *from)
{
	json_t *object = json_object();

	NAME(provider_name);
	NUMBER(provider_version_major);
	NUMBER(provider_version_minor);
	NUMBER(dapl_version_major);
	NUMBER(dapl_version_minor);
	HEX(lmr_mem_types_supported);
	NUMBER(iov_ownership_on_return);
	HEX(dat_qos_supported);
	HEX(completion_flags_supported);
	TRUTH(is_thread_safe);
	NUMBER(max_private_data_size);
	TRUTH(supports_multipath);
	NUMBER(ep_creator);
	NUMBER(pz_support);
	NUMBER(optimal_buffer_alignment);
	SET(evd_stream_merging_supported, describe_merging(from));
	TRUTH(srq_supported);
	HEX(srq_watermarks_supported);
	TRUTH(srq_ep_pz_difference_supported);
	HEX(srq_info_supported);
	HEX(ep_recv_info_supported);
	TRUTH(lmr_sync_req);
	TRUTH(dto_async_return_guaranteed);
	TRUTH(rdma_write_for_rdma_read_req);
	TRUTH(rdma_read_lmr_rmr_context_exposure);
	NUMBER(rmr_scope_supported);
	TRUTH(is_signal_safe);
	TRUTH(ha_supported);
	NUMBER(ha_loadbalancing);
	NUMBER(num_provider_specific_attr);
	return object;
}

static void add_named(json_t *object, const DAT_NAMED_ATTR *list, DAT_COUNT count)
{
	for (DAT_COUNT i = 0; list && i < count; i++)
		set_text(object, list[i].name, list[i].value);
}

json_t *describe_attributes(const DAT_IA_ATTR *ia, const DAT_PROVIDER_ATTR *provider)
{
	json_t *named = json_object();

	add_named(named, ia->transport_attr, ia->num_transport_attr);
	add_named(named, ia->vendor_attr, ia->num_vendor_attr);
	add_named(named, provider->provider_specific_attr, provider->num_provider_specific_attr);
	return json_pack("{so so so}", "adapter", describe_adapter(ia), "provider",
			 describe_provider(provider), "named", named);
}

const struct dat_port *port_of_attributes(const struct network *network, const json_t *attributes)
{
	const char *device = get_text(json_object_get(attributes, "adapter"), "adapter_name");
	const char *port = get_text(json_object_get(attributes, "named"), "DAT_IB_PORT_NUMBER");

	return device && port ? dat_ports_get(&network->ports, device, strtoul(port, NULL, 10))
			      : NULL;
}
