/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Posts transfers. The usual post (one segment, no flag, an open queue with room, a free lock) is
 * one straight run of code down to the transport. Anything else leaves it by a tail call.
 */
#include "dapl/ep.h"
#include "dapl/log.h"

DAPL_INLINE uint16_t traits_of(uint16_t operation)
{
	return operation >= DAT_DTO_EXTENSION_BASE ? DAPL_WORK_EXTENSION : 0;
}

DAPL_INLINE bool has_room(const struct dapl_queue *queue)
{
	return dapl_queue_outstanding(queue) < queue->open_depth;
}

/* Only the completions of suppressed requests can free a slot without the consumer's help. */
static DAPL_NOINLINE bool reclaim_slots(struct dapl_queue *queue, uint32_t depth)
{
	if (dapl_queue_slot(queue, queue->completed)->traits & DAPL_WORK_SUPPRESSED)
		dapl_evd_reclaim(queue->evd);
	return dapl_queue_occupancy(queue) < depth;
}

/* Consumers use a post on a disconnected EP as an end marker. */
static DAPL_COLD DAT_RETURN flush_at_once(struct dapl_queue *queue, DAT_DTO_COOKIE cookie,
					  uint16_t operation)
{
	struct dapl_work work = {
		.cookie = cookie,
		.queue = queue,
		.sequence = queue->posted,
		.operation = operation,
		.traits = operation == DAT_DTO_BIND_MW ? DAPL_WORK_BIND : traits_of(operation),
	};

	if (dapl_evd_is_overfull(queue->evd, queue->depth))
		return DAPL_NO_MEMORY;
	dapl_evd_flush(queue->evd, &work);
	return DAT_SUCCESS;
}

/* True, with the queue locked, if the post can go to the transport. Otherwise sets status. */
static bool admit(struct dapl_queue *queue, const struct dapl_request *request,
		  DAT_DTO_COOKIE cookie, DAT_RETURN *status)
{
	dapl_lock(&queue->lock);

	const uint32_t depth =
		request->operation == DAT_IB_DTO_SEND_UD ? queue->depth : queue->open_depth;

	if (!queue->depth)
		*status = DAPL_BAD_STATE(request->operation == DAT_DTO_RECEIVE
						 ? DAT_INVALID_STATE_EP_EVD_RECV
						 : DAT_INVALID_STATE_EP_EVD_REQUEST);
	else if (request->segment_count > queue->max_segments)
		*status = DAPL_BAD_ARGUMENT(2);
	else if (request->segment_count && !request->segments)
		*status = DAPL_BAD_ARGUMENT(3);
	else if (queue->flushing)
		*status = flush_at_once(queue, cookie, request->operation);
	else if (!depth)
		*status = dapl_ep_state_error(queue->ep);
	else if (dapl_queue_outstanding(queue) < depth || reclaim_slots(queue, depth))
		return true;
	else
		*status = DAPL_NO_MEMORY;
	dapl_unlock(&queue->lock);
	return false;
}

/* True, with the queue locked, for the usual post. An open queue takes at least one segment. */
DAPL_INLINE bool admit_usual(struct dapl_queue *queue, DAT_COUNT count, const void *segments,
			     DAT_COMPLETION_FLAGS flags)
{
	if (unlikely(((uint32_t)count ^ 1) | flags) || unlikely(!segments) ||
	    unlikely(!dapl_try_lock(&queue->lock)))
		return false;
	if (likely(has_room(queue)))
		return true;
	dapl_unlock(&queue->lock);
	return false;
}

DAPL_INLINE struct dapl_work *claim_slot(struct dapl_queue *queue, DAT_DTO_COOKIE cookie)
{
	struct dapl_work *const work = dapl_queue_slot(queue, queue->posted);

	work->sequence = ++queue->posted;
	work->cookie = cookie;
	return work;
}

static DAPL_COLD DAT_RETURN take_back_and_unlock(struct dapl_ep *ep, bool receive, int error)
{
	struct dapl_queue *const queue = receive ? &ep->receives : &ep->requests;

	queue->posted--;
	dapl_unlock(&queue->lock);
	errno = abs(error);
	dapl_log(DAPL_LOG_DTO_ERROR, "EP %p: the transport refused a post: %m", (void *)ep);
	return dapl_status_from_errno(error);
}

/* Nobody can tell whether the device knows of the request, so the connection cannot go on. */
DAPL_COLD void dapl_post_cancelled(const struct dapl_work *work)
{
	struct dapl_ep *const ep = work->queue->ep;

	dapl_ep_note_failure(ep, DAT_DTO_ERR_LOCAL_EP);
	dapl_unlock(&ep->requests.lock);
}

DAPL_INLINE DAT_RETURN submit_and_unlock(struct dapl_ep *ep, struct dapl_request *request,
					 DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	struct dapl_queue *const queue = &ep->requests;
	uint16_t traits = traits_of(request->operation);
	uint32_t unsignalled = 0;

	if (flags & DAT_COMPLETION_SUPPRESS_FLAG) {
		traits |= DAPL_WORK_SUPPRESSED;
		unsignalled = dapl_queue_unsignalled_run(queue) + 1;
		/* One in every half queue is signalled, or nothing would free their slots. */
		if (2 * unsignalled >= queue->depth)
			unsignalled = 0;
	}
	request->signalled = !unsignalled;
	request->solicited = flags & DAT_COMPLETION_SOLICITED_WAIT_FLAG;
	request->fenced = flags & DAT_COMPLETION_BARRIER_FENCE_FLAG;
	for (uint32_t i = 0; i < request->segment_count; i++)
		request->length += request->segments[i].segment_length;

	struct dapl_work *const work = claim_slot(queue, cookie);

	work->length = (uint32_t)request->length;
	work->operation = request->operation;
	work->traits = traits;
	work->unsignalled = unsignalled;

	const int error = dapl_qp_post_request(ep->qp, work, request);

	if (unlikely(error))
		return take_back_and_unlock(ep, false, error);
	dapl_unlock(&queue->lock);
	return DAT_SUCCESS;
}

/* The remote length is not checked: consumers of DAPL 2.1.10 leave anything in it. */
DAPL_INLINE void aim(struct dapl_request *request, const DAT_RMR_TRIPLET *remote)
{
	request->remote_address = remote->virtual_address;
	request->remote_key = remote->rmr_context;
}

DAPL_INLINE struct dapl_request request_for(DAT_DTOS operation, DAT_COUNT count,
					    DAT_LMR_TRIPLET *segments)
{
	return (struct dapl_request){ .operation = (uint16_t)operation,
				      .segment_count = (uint32_t)count,
				      .segments = segments };
}

DAPL_HOT DAT_RETURN dapl_ep_post_request(struct dapl_ep *ep, struct dapl_request *request,
					 DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
					 DAT_COMPLETION_FLAGS flags)
{
	DAT_RETURN refusal;

	if (remote)
		aim(request, remote);
	else if (request->operation != DAT_DTO_SEND && request->operation != DAT_IB_DTO_SEND_UD)
		return DAPL_BAD_ARGUMENT(5);
	if (!admit(&ep->requests, request, cookie, &refusal))
		return refusal;
	return submit_and_unlock(ep, request, cookie, flags);
}

/* Always signalled, so that the core learns when the window may be destroyed. */
DAT_RETURN dapl_ep_post_bind(struct dapl_ep *ep, struct dapl_window *window, DAT_DTO_COOKIE cookie,
			     DAT_COMPLETION_FLAGS flags)
{
	const bool fenced = flags & DAT_COMPLETION_BARRIER_FENCE_FLAG;
	const struct dapl_request bind = request_for(DAT_DTO_BIND_MW, 0, NULL);
	/* An unbind asks nothing of the device, but must complete in its turn. */
	const struct dapl_request empty = { .operation = DAT_DTO_RDMA_WRITE,
					    .signalled = true,
					    .fenced = fenced };
	DAT_RETURN refusal;

	if (!admit(&ep->requests, &bind, cookie, &refusal))
		return refusal;

	struct dapl_work *const work = claim_slot(&ep->requests, cookie);

	work->operation = bind.operation;
	work->traits =
		DAPL_WORK_BIND | (flags & DAT_COMPLETION_SUPPRESS_FLAG ? DAPL_WORK_SUPPRESSED : 0);
	work->unsignalled = 0;

	const int error = window ? dapl_qp_post_bind(ep->qp, work, window, fenced)
				 : dapl_qp_post_request(ep->qp, work, &empty);

	if (error)
		return take_back_and_unlock(ep, false, error);
	dapl_unlock(&ep->requests.lock);
	return DAT_SUCCESS;
}

/* Each entry point has a general twin with the same arguments, which keeps the call a jump. */

static DAPL_NOINLINE DAPL_HOT DAT_RETURN post_any_send(struct dapl_ep *ep, DAT_COUNT count,
						       DAT_LMR_TRIPLET *segments,
						       DAT_DTO_COOKIE cookie,
						       DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_SEND, count, segments);

	return dapl_ep_post_request(ep, &request, cookie, NULL, flags);
}

/* Streams and ping-pongs suppress most completions, so that flag has its own straight run. */
static DAPL_NOINLINE DAPL_HOT DAT_RETURN post_unusual_send(struct dapl_ep *ep, DAT_COUNT count,
							   DAT_LMR_TRIPLET *segments,
							   DAT_DTO_COOKIE cookie,
							   DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_SEND, 1, segments);

	if (!admit_usual(&ep->requests, count, segments, flags ^ DAT_COMPLETION_SUPPRESS_FLAG))
		return post_any_send(ep, count, segments, cookie, flags);
	return submit_and_unlock(ep, &request, cookie, DAT_COMPLETION_SUPPRESS_FLAG);
}

DAPL_HOT DAT_RETURN dapl_ep_post_send(DAT_EP_HANDLE handle, DAT_COUNT count,
				      DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
				      DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_SEND, 1, segments);
	struct dapl_ep *const ep = handle;

	if (unlikely(!dapl_object_is(handle, DAT_HANDLE_TYPE_EP)))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (!admit_usual(&ep->requests, count, segments, flags))
		return post_unusual_send(ep, count, segments, cookie, flags);
	return submit_and_unlock(ep, &request, cookie, DAT_COMPLETION_DEFAULT_FLAG);
}

static DAPL_NOINLINE DAPL_HOT DAT_RETURN post_any_write(struct dapl_ep *ep, DAT_COUNT count,
							DAT_LMR_TRIPLET *segments,
							DAT_DTO_COOKIE cookie,
							const DAT_RMR_TRIPLET *remote,
							DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_RDMA_WRITE, count, segments);

	return dapl_ep_post_request(ep, &request, cookie, remote, flags);
}

DAPL_HOT DAT_RETURN dapl_ep_post_rdma_write(DAT_EP_HANDLE handle, DAT_COUNT count,
					    DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
					    const DAT_RMR_TRIPLET *remote,
					    DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_RDMA_WRITE, 1, segments);
	struct dapl_ep *const ep = handle;

	if (unlikely(!dapl_object_is(handle, DAT_HANDLE_TYPE_EP)))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (unlikely(!remote) || !admit_usual(&ep->requests, count, segments, flags))
		return post_any_write(ep, count, segments, cookie, remote, flags);
	aim(&request, remote);
	return submit_and_unlock(ep, &request, cookie, DAT_COMPLETION_DEFAULT_FLAG);
}

/* A read takes a round trip, beside which the general path is cheap. */
DAT_RETURN dapl_ep_post_rdma_read(DAT_EP_HANDLE handle, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
				  DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				  DAT_COMPLETION_FLAGS flags)
{
	struct dapl_request request = request_for(DAT_DTO_RDMA_READ, count, segments);

	if (unlikely(!dapl_object_is(handle, DAT_HANDLE_TYPE_EP)))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	return dapl_ep_post_request(handle, &request, cookie, remote, flags);
}

DAPL_INLINE DAT_RETURN submit_receive_and_unlock(struct dapl_ep *ep, uint32_t count,
						 DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie)
{
	struct dapl_work *const work = claim_slot(&ep->receives, cookie);
	const int error = dapl_qp_post_receive(ep->qp, work, segments, count);

	if (unlikely(error))
		return take_back_and_unlock(ep, true, error);
	dapl_unlock(&ep->receives.lock);
	return DAT_SUCCESS;
}

static DAPL_NOINLINE DAT_RETURN post_any_receive(struct dapl_ep *ep, DAT_COUNT count,
						 DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie)
{
	const struct dapl_request request = request_for(DAT_DTO_RECEIVE, count, segments);
	DAT_RETURN refusal;

	if (!admit(&ep->receives, &request, cookie, &refusal))
		return refusal;
	return submit_receive_and_unlock(ep, request.segment_count, segments, cookie);
}

DAPL_HOT DAT_RETURN dapl_ep_post_recv(DAT_EP_HANDLE handle, DAT_COUNT count,
				      DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
				      DAPL_UNUSED DAT_COMPLETION_FLAGS flags)
{
	struct dapl_ep *const ep = handle;

	if (unlikely(!dapl_object_is(handle, DAT_HANDLE_TYPE_EP)))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (!admit_usual(&ep->receives, count, segments, 0))
		return post_any_receive(ep, count, segments, cookie);
	return submit_receive_and_unlock(ep, 1, segments, cookie);
}
