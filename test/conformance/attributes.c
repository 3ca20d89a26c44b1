/* SPDX-License-Identifier: BSD-2-Clause */
/* Every IA and provider attribute is filled in, and says what the provider really does. */
#include "fixture/fixture.h"

#include <dat2/dat_registry.h>

struct field {
	const char *name;
	size_t offset, size;
};

#define FIELD(type, member) \
	{ \
		.name = #member, .offset = offsetof(type, member), \
		.size = sizeof(__typeof__(((type *)NULL)->member)) \
	}
/* Members that lie side by side with no padding between them. */
#define SPAN(type, first, last) \
	{ \
		.name = #first " to " #last, .offset = offsetof(type, first), \
		.size = offsetof(type, last) + sizeof(__typeof__(((type *)NULL)->last)) - \
			offsetof(type, first) \
	}

static void expect_same_fields(const void *one, const void *other, const struct field *fields,
			       size_t count)
{
	for (const struct field *field = fields; field < fields + count; field++)
		for (size_t at = field->offset; at < field->offset + field->size; at++)
			if (((const char *)one)[at] != ((const char *)other)[at])
				fail_at(HERE, "offset %zu, in %s, is not written", at, field->name);
}

TEST(every_field_is_written)
{
	static const struct field ia_fields[] = {
		SPAN(DAT_IA_ATTR, hardware_version_major, max_lmr_block_size),
		SPAN(DAT_IA_ATTR, max_lmr_virtual_address, num_transport_attr),
		SPAN(DAT_IA_ATTR, transport_attr, num_vendor_attr),
		FIELD(DAT_IA_ATTR, vendor_attr),
	};
	static const struct field provider_fields[] = {
		SPAN(DAT_PROVIDER_ATTR, provider_version_major, num_provider_specific_attr),
		FIELD(DAT_PROVIDER_ATTR, provider_specific_attr),
	};
	DAT_PROVIDER_ATTR *provider = (void *)map_zeros(2 * sizeof(*provider));
	DAT_IA_ATTR *ia = (void *)map_zeros(2 * sizeof(*ia));

	memset(&ia[1], 0xff, sizeof(*ia));
	memset(&provider[1], 0xff, sizeof(*provider));
	for (int i = 0; i < 2; i++)
		assert_ok(dat_ia_query(client.ia, NULL, DAT_IA_FIELD_ALL, &ia[i],
				       DAT_PROVIDER_FIELD_ALL, &provider[i]));
	expect_same_fields(&ia[0], &ia[1], ia_fields, ARRAY_SIZE(ia_fields));
	expect_same_fields(&provider[0], &provider[1], provider_fields,
			   ARRAY_SIZE(provider_fields));
	assert_string_equal(ia[0].adapter_name, ia[1].adapter_name);
	assert_string_equal(ia[0].vendor_name, ia[1].vendor_name);
	assert_string_equal(provider[1].provider_name, ia_name);
}

TEST(limits_are_usable)
{
	const DAT_COUNT counts[] = { ia_attr.max_eps,
				     ia_attr.max_dto_per_ep,
				     ia_attr.max_rdma_read_per_ep_in,
				     ia_attr.max_rdma_read_per_ep_out,
				     ia_attr.max_rdma_read_in,
				     ia_attr.max_rdma_read_out,
				     ia_attr.max_evds,
				     ia_attr.max_evd_qlen,
				     ia_attr.max_iov_segments_per_dto,
				     ia_attr.max_iov_segments_per_rdma_read,
				     ia_attr.max_iov_segments_per_rdma_write,
				     ia_attr.max_lmrs,
				     ia_attr.max_pzs };
	const DAT_UINT32 alignment = provider_attr.optimal_buffer_alignment;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		assert_in_range(counts[i], 1, INT32_MAX);
	assert_true(ia_attr.adapter_name[0]);
	assert_true(ia_attr.max_message_size >= MIB);
	assert_true(ia_attr.max_rdma_size >= MIB);
	assert_true(ia_attr.max_lmr_block_size >= MIB);
	assert_true(ia_attr.max_lmr_virtual_address > (uintptr_t)client.memory.bytes);
	assert_true(provider_attr.max_private_data_size >= 56);
	assert_true(alignment && !(alignment & (alignment - 1)));
	assert_int_equal(provider_attr.iov_ownership_on_return, DAT_IOV_CONSUMER);
}

/* The original's registry finds the entry to close by these three. */
TEST(the_key_is_the_one_opened)
{
	assert_int_equal(provider_attr.dapl_version_major, 2);
	assert_int_equal(provider_attr.dapl_version_minor, 0);
	assert_int_equal(provider_attr.is_thread_safe, DAT_FALSE);
}

TEST(masks_select_whole_structures)
{
	DAT_EVD_HANDLE async_evd;
	DAT_IA_ATTR attr = { 0 };

	assert_ok(dat_ia_query(client.ia, &async_evd, 0, NULL, 0, NULL));
	assert_ptr_equal(async_evd, client.async_evd);
	assert_ok(dat_ia_query(client.ia, NULL, DAT_IA_FIELD_IA_MAX_EPS, &attr, 0, NULL));
	assert_int_equal(attr.max_evd_qlen, ia_attr.max_evd_qlen);
	assert_error(dat_ia_query(client.ia, NULL, DAT_IA_FIELD_ALL + 1, &attr, 0, NULL),
		     DAT_INVALID_PARAMETER);
}

TEST(named_attributes_keep_their_order)
{
	static const char *const names[] = {
		"DAT_IB_PROVIDER_NAME",	   "DAT_IB_DEVICE_NAME",   "DAT_IB_CONNECTIVITY_MODE",
		"DAT_IB_RDMA_READ",	   "DAT_IB_NODE_GUID",	   "DAT_IB_GID",
		"DAT_IB_TRANSPORT_MTU",	   "DAT_IB_PORT_STATUS",   "DAT_IB_PORT_NUMBER",
		"DAT_EXTENSION_INTERFACE", "DAT_IB_FETCH_AND_ADD", "DAT_IB_CMP_AND_SWAP",
		"DAT_IB_IMMED_DATA",
	};

	assert_true(provider_attr.num_provider_specific_attr >= (DAT_COUNT)ARRAY_SIZE(names));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_string_equal(provider_attr.provider_specific_attr[i].name, names[i]);
		assert_true(provider_attr.provider_specific_attr[i].value[0]);
	}
	assert_true(offers("DAT_IB_RDMA_READ"));
	assert_string_equal(named_attribute(&provider_attr, "DAT_IB_PORT_STATUS"), "ACTIVE");
	assert_int_equal(offers("DAT_EXTENSION_INTERFACE"),
			 ia_attr.extension_supported == DAT_EXTENSION_IB);
	if (ia_attr.extension_supported)
		assert_int_equal(ia_attr.extension_version, DAT_IB_EXTENSION_VERSION);
}

TEST(named_attributes_outlive_other_queries_and_ias)
{
	DAT_IA_ATTR *attr = (void *)map_zeros(sizeof(*attr));

	assert_ok(dat_ia_query(client.ia, NULL, DAT_IA_FIELD_ALL, attr, 0, NULL));
	memset(attr, 0, sizeof(*attr));
	close_ia(&client, DAT_CLOSE_ABRUPT_FLAG);
	assert_string_equal(named_attribute(&provider_attr, "DAT_IB_DEVICE_NAME"),
			    ia_attr.adapter_name);
}

TEST(the_merging_table_is_true)
{
	static const DAT_EVD_FLAGS streams[] = { DAT_EVD_SOFTWARE_FLAG, DAT_EVD_CR_FLAG,
						 DAT_EVD_DTO_FLAG,	DAT_EVD_CONNECTION_FLAG,
						 DAT_EVD_RMR_BIND_FLAG, DAT_EVD_ASYNC_FLAG };
	const DAT_RETURN refused = ERROR_CODE(DAT_INVALID_PARAMETER, DAT_INVALID_ARG4);
	DAT_EVD_HANDLE evd;

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(streams); j++) {
			const DAT_EVD_FLAGS flags = streams[i] | streams[j];
			const bool merges = !(flags & DAT_EVD_ASYNC_FLAG) &&
					    flags != (DAT_EVD_DTO_FLAG | DAT_EVD_CONNECTION_FLAG);

			assert_int_equal(provider_attr.evd_stream_merging_supported[i][j], merges);
			assert_code(dat_evd_create(client.ia, 4, NULL, flags, &evd),
				    merges ? DAT_SUCCESS : refused);
		}
	}
	assert_code(dat_evd_create(client.ia, 4, NULL, DAT_EVD_DEFAULT_FLAG, &evd), refused);
}

static DAT_RETURN if_claimed(bool claimed)
{
	return claimed ? DAT_SUCCESS : DAT_MODEL_NOT_SUPPORTED;
}

TEST(optional_features_exist_if_and_only_if_claimed)
{
	DAT_EP_ATTR datagram = query_ep(client.ep).ep_attr;
	struct region region;
	DAT_COUNT count, span;
	DAT_RMR_HANDLE rmr;
	DAT_VADDR address;
	DAT_VLEN length;

	assert_error(dat_rmr_create(client.pz, &rmr), if_claimed(ia_attr.max_rmrs));
	assert_error(dat_ep_recv_query(client.ep, &count, &span),
		     if_claimed(provider_attr.ep_recv_info_supported));
	assert_error(dat_lmr_create(client.ia, DAT_MEM_TYPE_LMR,
				    (DAT_REGION_DESCRIPTION){ .for_lmr_handle = client.memory.lmr },
				    client.memory.size, client.pz, DAT_MEM_PRIV_ALL_FLAG,
				    DAT_VA_TYPE_VA, &region.lmr, &region.local_key,
				    &region.remote_key, &length, &address),
		     if_claimed(provider_attr.lmr_mem_types_supported & DAT_MEM_TYPE_LMR));
	datagram.service_type = (DAT_SERVICE_TYPE)DAT_IB_SERVICE_TYPE_UD;
	datagram.max_message_size = 256;
	assert_error(try_create_ep(&client, &datagram), if_claimed(offers(DAT_IB_ATTR_UD)));
}

TEST(no_adapter_stands_in_for_another)
{
	DAT_HA_RELATIONSHIP relationship;

	assert_false(provider_attr.ha_supported);
	assert_ok(dat_registry_providers_related(ia_name, ia_name, &relationship));
	assert_int_equal(relationship, DAT_HA_FALSE);
}

TEST(a_query_needs_no_open_ia, .bare = true)
{
	DAT_PROVIDER_ATTR *provider = (void *)map_zeros(sizeof(*provider));
	DAT_IA_HANDLE handle;
	DAT_IA_ATTR attr;

	assert_ok(dat_extension_op(NULL, DAT_IB_OPEN_QUERY_OP, ia_name, &handle, DAT_IA_FIELD_ALL,
				   &attr, DAT_PROVIDER_FIELD_ALL, provider));
	assert_string_equal(named_attribute(provider, "DAT_IB_DEVICE_NAME"), attr.adapter_name);
	assert_ok(dat_extension_op(handle, DAT_IB_CLOSE_QUERY_OP));
	open_sides();
	assert_string_equal(attr.adapter_name, ia_attr.adapter_name);
	assert_int_equal(attr.max_dto_per_ep, ia_attr.max_dto_per_ep);
	assert_int_equal(provider->max_private_data_size, provider_attr.max_private_data_size);
}
