/* SPDX-License-Identifier: BSD-2-Clause */
/* The shared receive queue. Its receives complete in any order, so their slots are a free list. */
#ifndef DAPL_SRQ_H
#define DAPL_SRQ_H

#include "dapl/pz.h"
#include "dapl/queue.h"

struct dapl_srq {
	struct dapl_object object;
	struct dapl_pz *pz;
	struct dapl_shared_queue *queue;
	uint32_t max_segments;

	/* The device's mutex guards these. */
	size_t users;
	uint32_t low_watermark;
	bool faulted;
	SLIST_HEAD(, dapl_srq_slab) slabs;
	uint32_t slots;

	struct dapl_lock lock;
	uint32_t depth; /* changing it needs the mutex too */
	uint32_t outstanding;
	struct dapl_work *free_slots;
};

void dapl_srq_release(struct dapl_work *work);
void dapl_srq_destroy(struct dapl_object *object);

DAT_RETURN dapl_srq_create(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE pz_handle,
			   DAT_SRQ_ATTR *attributes, DAT_SRQ_HANDLE *handle);
DAT_RETURN dapl_srq_post_recv(DAT_SRQ_HANDLE handle, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			      DAT_DTO_COOKIE cookie);
DAT_RETURN dapl_srq_query(DAT_SRQ_HANDLE handle, DAT_SRQ_PARAM_MASK mask,
			  DAT_SRQ_PARAM *parameters);
DAT_RETURN dapl_srq_resize(DAT_SRQ_HANDLE handle, DAT_COUNT depth);
DAT_RETURN dapl_srq_set_lw(DAT_SRQ_HANDLE handle, DAT_COUNT low_watermark);
DAT_RETURN dapl_srq_free(DAT_SRQ_HANDLE handle);

#endif
