/* SPDX-License-Identifier: BSD-2-Clause */
/* Posts transfers, with their segments converted on the stack. */
#include "dat/compat/compat.h"

#define COMPLETION_FLAGS(flags) \
	((flags) & ~(DAT_COMPLETION_FLAGS)DAT_COMPLETION_LMR_INVALIDATE_FENCE_FLAG)

struct vector {
	DAT_COUNT count;
	DAT_LMR_TRIPLET *segments; /* null if libdat2 is to refuse them */
	DAT_LMR_TRIPLET room[DAT1_MAX_SEGMENTS];
};

/* Returns false if a segment is too long. Empty ones are dropped: their keys may be anything. */
static inline bool convert(struct vector *vector, DAT_COUNT count,
			   const struct dat1_lmr_triplet *segments)
{
	vector->count = count;
	vector->segments = NULL;
	if (!segments || count < 0 || count > DAT1_MAX_SEGMENTS)
		return true;

	vector->count = 0;
	vector->segments = vector->room;
	for (DAT_COUNT i = 0; i < count; i++) {
		if (!dat1_length_fits(segments[i].segment_length))
			return false;
		if (segments[i].segment_length)
			vector->room[vector->count++] = dat1_segment(&segments[i]);
	}
	return true;
}

static inline DAT_RETURN post_message(__typeof__(dat_ep_post_send) *post, DAT_EP_HANDLE ep,
				      DAT_COUNT count, const struct dat1_lmr_triplet *segments,
				      DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	struct vector local;

	if (!convert(&local, count, segments))
		return DAT1_TOO_LONG;
	return dat1_status(post(ep, local.count, local.segments, cookie, COMPLETION_FLAGS(flags)));
}

static inline DAT_RETURN post_rdma(__typeof__(dat_ep_post_rdma_write) *post, DAT_EP_HANDLE ep,
				   DAT_COUNT count, const struct dat1_lmr_triplet *segments,
				   DAT_DTO_COOKIE cookie, const struct dat1_rmr_triplet *remote,
				   DAT_COMPLETION_FLAGS flags)
{
	DAT_RMR_TRIPLET target;
	struct vector local;

	if (!convert(&local, count, segments))
		return DAT1_TOO_LONG;
	if (remote)
		target = (DAT_RMR_TRIPLET){ remote->target_address,
					    dat1_saturate(remote->segment_length),
					    remote->rmr_context };
	return dat1_status(post(ep, local.count, local.segments, cookie, remote ? &target : NULL,
				COMPLETION_FLAGS(flags)));
}

DAT1_CALL(dat_ep_post_send, DAT_EP_HANDLE ep, DAT_COUNT count,
	  const struct dat1_lmr_triplet *segments, DAT_DTO_COOKIE cookie,
	  DAT_COMPLETION_FLAGS flags)
{
	return post_message(v2_dat_ep_post_send, ep, count, segments, cookie, flags);
}

DAT1_CALL(dat_ep_post_recv, DAT_EP_HANDLE ep, DAT_COUNT count,
	  const struct dat1_lmr_triplet *segments, DAT_DTO_COOKIE cookie,
	  DAT_COMPLETION_FLAGS flags)
{
	return post_message(v2_dat_ep_post_recv, ep, count, segments, cookie, flags);
}

DAT1_CALL(dat_ep_post_rdma_read, DAT_EP_HANDLE ep, DAT_COUNT count,
	  const struct dat1_lmr_triplet *segments, DAT_DTO_COOKIE cookie,
	  const struct dat1_rmr_triplet *remote, DAT_COMPLETION_FLAGS flags)
{
	return post_rdma(v2_dat_ep_post_rdma_read, ep, count, segments, cookie, remote, flags);
}

DAT1_CALL(dat_ep_post_rdma_write, DAT_EP_HANDLE ep, DAT_COUNT count,
	  const struct dat1_lmr_triplet *segments, DAT_DTO_COOKIE cookie,
	  const struct dat1_rmr_triplet *remote, DAT_COMPLETION_FLAGS flags)
{
	return post_rdma(v2_dat_ep_post_rdma_write, ep, count, segments, cookie, remote, flags);
}

DAT1_CALL(dat_srq_post_recv, DAT_SRQ_HANDLE srq, DAT_COUNT count,
	  const struct dat1_lmr_triplet *segments, DAT_DTO_COOKIE cookie)
{
	struct vector local;

	if (!convert(&local, count, segments))
		return DAT1_TOO_LONG;
	return dat1_status(v2_dat_srq_post_recv(srq, local.count, local.segments, cookie));
}
