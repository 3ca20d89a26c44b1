/* SPDX-License-Identifier: BSD-2-Clause */
/* Converts the attributes of an adapter and of its provider. */
#include <string.h>
#include <sys/param.h>

#include "dat/compat/compat.h"
#include "dat/conf/v1.h"

/* Copies the members before this one, which have the same types and places in both versions. */
#define COPY_UP_TO(member) \
	do { \
		_Static_assert(offsetof(__typeof__(*to), member) == \
				       offsetof(__typeof__(*from), member), \
			       "the structures begin alike"); \
		memcpy(to, from, offsetof(__typeof__(*to), member)); \
	} while (0)

#define COPY_SEGMENT_LIMIT(member) (to->member = MIN(from->member, DAT1_MAX_SEGMENTS))

static void convert_adapter(struct dat1_ia_attr *to, const DAT_IA_ATTR *from)
{
	COPY_UP_TO(max_lmr_block_size);
	COPY_SEGMENT_LIMIT(max_iov_segments_per_dto);
	COPY(max_lmr_block_size);
	COPY(max_lmr_virtual_address);
	COPY(max_pzs);
	COPY(max_message_size);
	COPY(max_rdma_size);
	COPY(max_rmrs);
	COPY(max_rmr_target_address);
	COPY(max_srqs);
	COPY(max_ep_per_srq);
	COPY(max_recv_per_srq);
	COPY_SEGMENT_LIMIT(max_iov_segments_per_rdma_read);
	COPY_SEGMENT_LIMIT(max_iov_segments_per_rdma_write);
	COPY(max_rdma_read_in);
	COPY(max_rdma_read_out);
	COPY(max_rdma_read_per_ep_in_guaranteed);
	COPY(max_rdma_read_per_ep_out_guaranteed);
	COPY(num_transport_attr);
	COPY(transport_attr);
	COPY(num_vendor_attr);
	COPY(vendor_attr);
}

static void convert_provider(struct dat1_provider_attr *to, const DAT_PROVIDER_ATTR *from)
{
	COPY_UP_TO(rdma_write_for_rdma_read_req);
	to->dapl_version_major = DAT_V1_MAJOR;
	to->dapl_version_minor = DAT_V1_MINOR;
	to->completion_flags_supported &= DAT_COMPLETION_LMR_INVALIDATE_FENCE_FLAG - 1;
	COPY(rdma_write_for_rdma_read_req);
	COPY(num_provider_specific_attr);
	COPY(provider_specific_attr);
}

DAT1_CALL(dat_ia_query, DAT_IA_HANDLE ia, DAT_EVD_HANDLE *async_evd, DAT_UINT64 ia_mask,
	  struct dat1_ia_attr *ia_attr, DAT_UINT64 provider_mask,
	  struct dat1_provider_attr *provider_attr)
{
	DAT_PROVIDER_ATTR provider = { 0 };
	DAT_IA_ATTR adapter = { 0 };
	DAT_RETURN status = v2_dat_ia_query(
		ia, async_evd, dat1_spread_mask(ia_mask, DAT_IA_FIELD_IA_ZB_SUPPORTED, 3),
		ia_attr ? &adapter : NULL,
		dat1_spread_mask(provider_mask,
				 DAT_PROVIDER_FIELD_RDMA_READ_LMR_RMR_CONTEXT_EXPOSURE, 5),
		provider_attr ? &provider : NULL);

	if (status == DAT_SUCCESS && ia_mask && ia_attr)
		convert_adapter(ia_attr, &adapter);
	if (status == DAT_SUCCESS && provider_mask && provider_attr)
		convert_provider(provider_attr, &provider);
	return dat1_status(status);
}
