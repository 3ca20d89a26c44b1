/* SPDX-License-Identifier: BSD-2-Clause */
/* Posts transfers. Each entry point becomes one straight run of code down to the transport. */
#include "dapl/ep.h"
#include "dapl/log.h"

/* Only the completions of suppressed requests can free a slot without the consumer's help. */
static bool reclaim_slots(struct dapl_queue *queue)
{
	if (!(dapl_queue_slot(queue, queue->completed)->traits & DAPL_WORK_SUPPRESSED))
		return false;
	dapl_evd_reclaim(queue->evd);
	return dapl_queue_outstanding(queue) < queue->open_depth;
}

/* Consumers use a post on a disconnected EP as an end marker. */
static DAT_RETURN flush_at_once(struct dapl_queue *queue, DAT_DTO_COOKIE cookie, uint32_t operation)
{
	struct dapl_work work = {
		.cookie = cookie,
		.queue = queue,
		.sequence = queue->posted,
		.operation = operation,
		.traits = operation >= DAT_DTO_EXTENSION_BASE ? DAPL_WORK_EXTENSION : 0,
	};

	if (dapl_evd_is_overfull(queue->evd, queue->depth))
		return DAPL_NO_MEMORY;
	dapl_evd_flush(queue->evd, &work);
	return DAT_SUCCESS;
}

/* Deals with a post that the quick test refused. True if it can go ahead after all. */
static DAPL_COLD bool divert(struct dapl_queue *queue, uint32_t count, const void *segments,
			     DAT_DTO_COOKIE cookie, uint32_t operation, DAT_RETURN *status)
{
	if (!queue->depth)
		*status = DAPL_BAD_STATE(operation == DAT_DTO_RECEIVE
						 ? DAT_INVALID_STATE_EP_EVD_RECV
						 : DAT_INVALID_STATE_EP_EVD_REQUEST);
	else if (count > queue->max_segments)
		*status = DAPL_BAD_ARGUMENT(2);
	else if (count && !segments)
		*status = DAPL_BAD_ARGUMENT(3);
	else if (queue->flushing)
		*status = flush_at_once(queue, cookie, operation);
	else if (!queue->open_depth)
		*status = dapl_ep_state_error(queue->ep);
	else if (dapl_queue_outstanding(queue) < queue->open_depth || reclaim_slots(queue))
		return true;
	else
		*status = DAPL_NO_MEMORY;
	return false;
}

static inline bool admits(const struct dapl_queue *queue, uint32_t count, const void *segments)
{
	return likely(dapl_queue_outstanding(queue) < queue->open_depth) &&
	       likely(count <= queue->max_segments) && likely(segments || !count);
}

static DAPL_COLD DAT_RETURN take_back(struct dapl_queue *queue, int error)
{
	queue->posted--;
	errno = error;
	dapl_log(DAPL_LOG_DTO_ERROR, "EP %p: the transport refused a post: %m", (void *)queue->ep);
	return dapl_status_from_errno(error);
}

static inline uint64_t total_length(const DAT_LMR_TRIPLET *segments, uint32_t count)
{
	uint64_t length = 0;

	if (likely(count == 1))
		return segments->segment_length;
	for (uint32_t i = 0; i < count; i++)
		length += segments[i].segment_length;
	return length;
}

/* One in every half queue of suppressed requests is signalled, or nothing would free them. */
static inline uint32_t suppress(const struct dapl_queue *queue, struct dapl_request *request)
{
	request->signalled = 2 * (queue->posted - queue->last_signalled) >= queue->depth;
	return DAPL_WORK_SUPPRESSED | (request->signalled ? 0 : DAPL_WORK_UNSIGNALLED);
}

static inline DAT_RETURN post_request(DAT_EP_HANDLE handle, struct dapl_request *request,
				      DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);
	DAT_RETURN refusal;

	if (unlikely(!ep))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);

	struct dapl_queue *const queue = &ep->requests;
	DAPL_GUARD(&queue->lock);

	if (!admits(queue, request->segment_count, request->segments) &&
	    !divert(queue, request->segment_count, request->segments, cookie, request->operation,
		    &refusal))
		return refusal;

	struct dapl_work *const work = dapl_queue_slot(queue, queue->posted);
	uint32_t traits = request->operation >= DAT_DTO_EXTENSION_BASE ? DAPL_WORK_EXTENSION : 0;

	work->sequence = ++queue->posted;
	request->length = total_length(request->segments, request->segment_count);
	request->signalled = true;
	if (flags) {
		request->solicited = flags & DAT_COMPLETION_SOLICITED_WAIT_FLAG;
		request->fenced = flags & DAT_COMPLETION_BARRIER_FENCE_FLAG;
		if (flags & DAT_COMPLETION_SUPPRESS_FLAG)
			traits |= suppress(queue, request);
	}
	work->cookie = cookie;
	work->length = (uint32_t)request->length;
	work->operation = request->operation;
	work->traits = traits;

	const int error = dapl_qp_post_request(ep->qp, work, request);

	if (unlikely(error))
		return take_back(queue, error);
	if (request->signalled)
		queue->last_signalled = queue->posted;
	return DAT_SUCCESS;
}

/* The remote length is not checked: consumers of DAPL 2.1.10 leave anything in it. */
DAPL_HOT DAT_RETURN dapl_ep_post_remote(DAT_EP_HANDLE handle, struct dapl_request *request,
					DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
					DAT_COMPLETION_FLAGS flags)
{
	if (unlikely(!remote))
		return DAPL_BAD_ARGUMENT(5);
	request->remote_address = remote->virtual_address;
	request->remote_key = remote->rmr_context;
	return post_request(handle, request, cookie, flags);
}

static inline struct dapl_request request_for(DAT_DTOS operation, DAT_COUNT count,
					      DAT_LMR_TRIPLET *segments)
{
	return (struct dapl_request){ .operation = operation,
				      .segment_count = (uint32_t)count,
				      .segments = segments };
}

DAPL_HOT DAT_RETURN dapl_ep_post_send(DAT_EP_HANDLE handle, DAT_COUNT count,
				      DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
				      DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_SEND, count, segments);

	return post_request(handle, &request, cookie, flags);
}

DAPL_HOT DAT_RETURN dapl_ep_post_rdma_read(DAT_EP_HANDLE handle, DAT_COUNT count,
					   DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
					   const DAT_RMR_TRIPLET *remote,
					   DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_RDMA_READ, count, segments);

	return dapl_ep_post_remote(handle, &request, cookie, remote, flags);
}

DAPL_HOT DAT_RETURN dapl_ep_post_rdma_write(DAT_EP_HANDLE handle, DAT_COUNT count,
					    DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
					    const DAT_RMR_TRIPLET *remote,
					    DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_RDMA_WRITE, count, segments);

	return dapl_ep_post_remote(handle, &request, cookie, remote, flags);
}

DAPL_HOT DAT_RETURN dapl_ep_post_recv(DAT_EP_HANDLE handle, DAT_COUNT count,
				      DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
				      DAPL_UNUSED DAT_COMPLETION_FLAGS flags)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);
	DAT_RETURN refusal;

	if (unlikely(!ep))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);

	struct dapl_queue *const queue = &ep->receives;
	DAPL_GUARD(&queue->lock);

	if (!admits(queue, (uint32_t)count, segments) &&
	    !divert(queue, (uint32_t)count, segments, cookie, DAT_DTO_RECEIVE, &refusal))
		return refusal;

	struct dapl_work *const work = dapl_queue_slot(queue, queue->posted);

	work->sequence = ++queue->posted;
	work->cookie = cookie;

	const int error = dapl_qp_post_receive(ep->qp, work, segments, (uint32_t)count);

	return unlikely(error) ? take_back(queue, error) : DAT_SUCCESS;
}
