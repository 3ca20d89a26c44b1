/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates, feeds and frees shared receive queues. */
#include "dapl/srq.h"

#include "dapl/log.h"

/* The transport holds pointers to slots, so an SRQ grows by adding slabs and never moves one. */
struct dapl_srq_slab {
	SLIST_ENTRY(dapl_srq_slab) link;
	struct dapl_work slots[];
};

static void push_free(struct dapl_srq *srq, struct dapl_work *work)
{
	work->next_free = srq->free_slots;
	srq->free_slots = work;
}

static bool reserve_slots(struct dapl_srq *srq, uint32_t depth)
{
	if (depth <= srq->slots)
		return true;

	const uint32_t added = depth - srq->slots;
	struct dapl_srq_slab *const slab = malloc(sizeof(*slab) + added * sizeof(slab->slots[0]));

	if (!slab)
		return false;
	SLIST_INSERT_HEAD(&srq->slabs, slab, link);
	srq->slots = depth;

	DAPL_GUARD(&srq->lock);

	for (uint32_t i = 0; i < added; i++) {
		slab->slots[i] = (struct dapl_work){ .operation = DAT_DTO_RECEIVE,
						     .traits = DAPL_WORK_SHARED };
		push_free(srq, &slab->slots[i]);
	}
	return true;
}

void dapl_srq_release(struct dapl_work *work)
{
	struct dapl_srq *const srq = work->srq;
	DAPL_GUARD(&srq->lock);

	push_free(srq, work);
	srq->outstanding--;
}

static bool is_valid_depth(const struct dapl_ia *ia, DAT_COUNT depth)
{
	return depth > 0 && depth <= ia->device->capabilities.limits.max_recv_per_srq;
}

DAT_RETURN dapl_srq_create(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE pz_handle,
			   DAT_SRQ_ATTR *attributes, DAT_SRQ_HANDLE *handle)
{
	struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);
	struct dapl_pz *const pz = dapl_object_of(ia, pz_handle, DAT_HANDLE_TYPE_PZ);

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (!pz)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PZ);
	if (!ia->device->capabilities.limits.max_srqs)
		return DAPL_NOT_SUPPORTED;
	if (!attributes || !is_valid_depth(ia, attributes->max_recv_dtos) ||
	    attributes->max_recv_iov < 0 ||
	    attributes->max_recv_iov > ia->device->capabilities.limits.max_iov_segments_per_dto)
		return DAPL_BAD_ARGUMENT(3);
	if (!handle)
		return DAPL_BAD_ARGUMENT(4);

	DAPL_DEVICE_GUARD(ia->device);
	struct dapl_srq *const srq = dapl_object_create(ia, DAT_HANDLE_TYPE_SRQ, sizeof(*srq));
	int error = ENOMEM;

	if (!srq)
		return DAPL_NO_MEMORY;
	srq->pz = pz;
	pz->users++;
	srq->depth = (uint32_t)attributes->max_recv_dtos;
	srq->max_segments = (uint32_t)MAX(attributes->max_recv_iov, 1);
	/* Only recorded: an empty queue is below any watermark. dat_srq_set_lw asks for the event.
	 */
	srq->low_watermark = (uint32_t)attributes->low_watermark;

	if (reserve_slots(srq, srq->depth))
		error = dapl_shared_queue_create(pz->pd, srq, srq->depth, srq->max_segments,
						 &srq->queue);
	if (error) {
		dapl_srq_destroy(&srq->object);
		return dapl_fail_errno(error, "cannot create an SRQ of %d receives of %d segments",
				       attributes->max_recv_dtos, attributes->max_recv_iov);
	}
	dapl_count(ia, DCNT_IA_SRQ_CREATE);
	*handle = srq;
	return DAT_SUCCESS;
}

DAPL_HOT DAT_RETURN dapl_srq_post_recv(DAT_SRQ_HANDLE handle, DAT_COUNT count,
				       DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie)
{
	struct dapl_srq *const srq = dapl_object_from(handle, DAT_HANDLE_TYPE_SRQ);

	if (unlikely(!srq))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_SRQ);
	if (unlikely((uint32_t)count > srq->max_segments))
		return DAPL_BAD_ARGUMENT(2);
	if (unlikely(!segments && count))
		return DAPL_BAD_ARGUMENT(3);

	DAPL_GUARD(&srq->lock);
	struct dapl_work *const work = srq->free_slots;

	if (unlikely(srq->outstanding >= srq->depth))
		return DAPL_NO_MEMORY;
	srq->free_slots = work->next_free;
	work->srq = srq;
	work->cookie = cookie;

	const int error = dapl_shared_queue_post(srq->queue, work, segments, (uint32_t)count);

	if (unlikely(error)) {
		push_free(srq, work);
		return dapl_status_from_errno(error);
	}
	srq->outstanding++;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_srq_query(DAT_SRQ_HANDLE handle, DAPL_UNUSED DAT_SRQ_PARAM_MASK mask,
			  DAT_SRQ_PARAM *parameters)
{
	struct dapl_srq *const srq = dapl_object_from(handle, DAT_HANDLE_TYPE_SRQ);

	if (!srq)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_SRQ);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);

	DAT_IA_HANDLE ia_handle = dapl_ia_handle(srq->object.ia);
	DAPL_DEVICE_GUARD(dapl_device_of(&srq->object));
	DAPL_GUARD(&srq->lock);

	*parameters = (DAT_SRQ_PARAM){
		.ia_handle = ia_handle,
		.srq_state = srq->faulted ? DAT_SRQ_STATE_ERROR : DAT_SRQ_STATE_OPERATIONAL,
		.pz_handle = srq->pz,
		.max_recv_dtos = (DAT_COUNT)srq->depth,
		.max_recv_iov = (DAT_COUNT)srq->max_segments,
		.low_watermark = (DAT_COUNT)srq->low_watermark,
		.available_dto_count = DAT_VALUE_UNKNOWN,
		.outstanding_dto_count = (DAT_COUNT)srq->outstanding,
	};
	return DAT_SUCCESS;
}

DAT_RETURN dapl_srq_resize(DAT_SRQ_HANDLE handle, DAT_COUNT new_depth)
{
	struct dapl_srq *const srq = dapl_object_from(handle, DAT_HANDLE_TYPE_SRQ);
	const uint32_t depth = (uint32_t)new_depth;

	if (!srq)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_SRQ);
	if (!is_valid_depth(srq->object.ia, new_depth))
		return DAPL_BAD_ARGUMENT(2);

	DAPL_DEVICE_GUARD(dapl_device_of(&srq->object));

	if (!reserve_slots(srq, depth))
		return DAPL_NO_MEMORY;

	DAPL_GUARD(&srq->lock);

	if (depth < srq->outstanding || new_depth < (DAT_COUNT)srq->low_watermark)
		return DAPL_BAD_STATE(DAT_NO_SUBTYPE);

	const int error = dapl_shared_queue_reserve(srq->queue, depth);

	if (error)
		return dapl_fail_errno(error, "cannot resize an SRQ to %u receives", depth);
	srq->depth = depth;
	return DAT_SUCCESS;
}

void dapl_srq_ran_low(struct dapl_srq *srq)
{
	/* DAT gives this reason no event number of its own. */
	dapl_ia_report(srq->object.ia, DAT_ASYNC_ERROR_EP_BROKEN, srq, DAT_SRQ_LOW_WATERMARK_EVENT);
}

void dapl_srq_faulted(struct dapl_srq *srq)
{
	srq->faulted = true;
	dapl_ia_report(srq->object.ia, DAT_ASYNC_ERROR_EP_BROKEN, srq, DAT_SRQ_OTHER_ERROR);
}

DAT_RETURN dapl_srq_set_lw(DAT_SRQ_HANDLE handle, DAT_COUNT low_watermark)
{
	struct dapl_srq *const srq = dapl_object_from(handle, DAT_HANDLE_TYPE_SRQ);
	const uint32_t limit = (uint32_t)low_watermark;

	if (!srq)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_SRQ);

	DAPL_DEVICE_GUARD(dapl_device_of(&srq->object));

	if (limit > srq->depth)
		return DAPL_BAD_ARGUMENT(2);

	dapl_lock(&srq->lock);
	/* A device would not notice until the next message arrives. */
	const bool already_low = srq->outstanding < limit;
	const int error = dapl_shared_queue_set_limit(srq->queue, already_low ? 0 : limit);

	dapl_unlock(&srq->lock);
	if (error)
		return dapl_fail_errno(error, "cannot set an SRQ's low watermark to %u", limit);
	srq->low_watermark = limit;
	if (already_low)
		dapl_srq_ran_low(srq);
	return DAT_SUCCESS;
}

void dapl_srq_destroy(struct dapl_object *object)
{
	struct dapl_srq *const srq = container_of(object, struct dapl_srq, object);

	if (srq->queue)
		dapl_shared_queue_destroy(srq->queue);
	while (!SLIST_EMPTY(&srq->slabs)) {
		struct dapl_srq_slab *const slab = SLIST_FIRST(&srq->slabs);

		SLIST_REMOVE_HEAD(&srq->slabs, link);
		free(slab);
	}
	srq->pz->users--;
	dapl_object_destroy(object);
}

DAT_RETURN dapl_srq_free(DAT_SRQ_HANDLE handle)
{
	struct dapl_srq *const srq = dapl_object_from(handle, DAT_HANDLE_TYPE_SRQ);

	if (!srq)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_SRQ);

	DAPL_DEVICE_GUARD(dapl_device_of(&srq->object));

	if (srq->users)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_SRQ_IN_USE);
	dapl_count(srq->object.ia, DCNT_IA_SRQ_FREE);
	dapl_srq_destroy(&srq->object);
	return DAT_SUCCESS;
}
