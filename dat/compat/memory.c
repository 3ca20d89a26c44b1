/* SPDX-License-Identifier: BSD-2-Clause */
/* The calls on LMRs and RMRs whose arguments differ. */
#include "dat/compat/compat.h"

/* Where DAT 2.0 has arguments that DAT 1.2 lacks. */
enum {
	LMR_CREATE_VA_TYPE = 7,
	RMR_BIND_LMR = 2,
	RMR_BIND_VA_TYPE = 5,
};

/* Any other bit meant nothing, and must not come to grant an extension's access. */
static DAT_MEM_PRIV_FLAGS known(DAT_MEM_PRIV_FLAGS privileges)
{
	return privileges & DAT_MEM_PRIV_ALL_FLAG;
}

DAT1_CALL(dat_lmr_create, DAT_IA_HANDLE ia, DAT_MEM_TYPE type, DAT_REGION_DESCRIPTION region,
	  DAT_VLEN length, DAT_PZ_HANDLE pz, DAT_MEM_PRIV_FLAGS privileges, DAT_LMR_HANDLE *lmr,
	  DAT_LMR_CONTEXT *lmr_context, DAT_RMR_CONTEXT *rmr_context, DAT_VLEN *registered_length,
	  DAT_VADDR *registered_address)
{
	DAT_RETURN status = v2_dat_lmr_create(ia, type, region, length, pz, known(privileges),
					      DAT_VA_TYPE_VA, lmr, lmr_context, rmr_context,
					      registered_length, registered_address);

	return dat1_status(dat1_without_argument(status, LMR_CREATE_VA_TYPE));
}

DAT1_CALL(dat_lmr_query, DAT_LMR_HANDLE lmr, DAT_UINT32 mask, struct dat1_lmr_param *to)
{
	DAT_LMR_PARAM param = { 0 }, *from = &param;
	DAT_RETURN status = v2_dat_lmr_query(
		lmr, (DAT_LMR_PARAM_MASK)dat1_spread_mask(mask, DAT_LMR_FIELD_VA_TYPE, 1),
		to ? from : NULL);

	if (status != DAT_SUCCESS || !to)
		return dat1_status(status);
	COPY(ia_handle);
	COPY(mem_type);
	COPY(region_desc);
	COPY(length);
	COPY(pz_handle);
	to->mem_priv = known(from->mem_priv);
	COPY(lmr_context);
	COPY(rmr_context);
	COPY(registered_size);
	COPY(registered_address);
	return DAT_SUCCESS;
}

/* One at a time and in pieces, because neither the count nor the lengths have a limit. */
static DAT_RETURN synchronise(__typeof__(dat_lmr_sync_rdma_read) *call, DAT_IA_HANDLE ia,
			      const struct dat1_lmr_triplet *segments, DAT_VLEN count)
{
	DAT_RETURN status = DAT_SUCCESS;

	if (!segments || !count)
		return dat1_status(call(ia, NULL, count));
	for (DAT_VLEN i = 0; i < count && status == DAT_SUCCESS; i++) {
		struct dat1_lmr_triplet rest = segments[i];

		if (rest.segment_length > UINT64_MAX - rest.virtual_address)
			return DAT1_TOO_LONG;
		do {
			DAT_LMR_TRIPLET piece = dat1_segment(&rest);

			status = call(ia, &piece, 1);
			rest.virtual_address += piece.segment_length;
			rest.segment_length -= piece.segment_length;
		} while (rest.segment_length && status == DAT_SUCCESS);
	}
	return dat1_status(status);
}

DAT1_CALL(dat_lmr_sync_rdma_read, DAT_IA_HANDLE ia, const struct dat1_lmr_triplet *segments,
	  DAT_VLEN count)
{
	return synchronise(v2_dat_lmr_sync_rdma_read, ia, segments, count);
}

DAT1_CALL(dat_lmr_sync_rdma_write, DAT_IA_HANDLE ia, const struct dat1_lmr_triplet *segments,
	  DAT_VLEN count)
{
	return synchronise(v2_dat_lmr_sync_rdma_write, ia, segments, count);
}

DAT1_CALL(dat_rmr_bind, DAT_RMR_HANDLE rmr, const struct dat1_lmr_triplet *range,
	  DAT_MEM_PRIV_FLAGS privileges, DAT_EP_HANDLE ep, DAT_RMR_COOKIE cookie,
	  DAT_COMPLETION_FLAGS flags, DAT_RMR_CONTEXT *context)
{
	DAT_LMR_TRIPLET converted;
	DAT_RETURN status;

	if (range && !dat1_length_fits(range->segment_length))
		return DAT1_TOO_LONG;
	if (range)
		converted = dat1_segment(range);
	/* Given the RMR in place of an LMR, our providers find the LMR by the range's key. */
	status = v2_dat_rmr_bind(rmr, rmr, range ? &converted : NULL, known(privileges),
				 DAT_VA_TYPE_VA, ep, cookie, flags, context);
	if (DAT_GET_SUBTYPE(status) == DAT_INVALID_HANDLE_LMR)
		status = DAT_CLASS_ERROR | DAT_INVALID_PARAMETER | DAT_INVALID_ARG3;
	status = dat1_without_argument(status, RMR_BIND_VA_TYPE);
	return dat1_status(dat1_without_argument(status, RMR_BIND_LMR));
}

DAT1_CALL(dat_rmr_query, DAT_RMR_HANDLE rmr, DAT_UINT32 mask, struct dat1_rmr_param *to)
{
	DAT_RMR_PARAM param = { 0 }, *from = &param;
	DAT_RETURN status = v2_dat_rmr_query(
		rmr, (DAT_RMR_PARAM_MASK)dat1_spread_mask(mask, DAT_RMR_FIELD_RMR_SCOPE, 2),
		to ? from : NULL);

	if (status != DAT_SUCCESS || !to)
		return dat1_status(status);
	COPY(ia_handle);
	COPY(pz_handle);
	COPY(lmr_triplet.lmr_context);
	to->lmr_triplet.pad = 0;
	COPY(lmr_triplet.virtual_address);
	COPY(lmr_triplet.segment_length);
	to->mem_priv = known(from->mem_priv);
	COPY(rmr_context);
	return DAT_SUCCESS;
}
