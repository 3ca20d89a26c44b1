/* SPDX-License-Identifier: BSD-2-Clause */
/* The data-path calls again, with counting and the check of watermarks around them. */
#include "dapl/detour.h"

#include <pthread.h>

#include "dapl/ep.h"
#include "dapl/extension.h"
#include "dapl/rmr.h"
#include "dapl/table.h"

static DAT_PROVIDER detour_table;
static pthread_once_t detour_table_once = PTHREAD_ONCE_INIT;

/* A post that has succeeded vouches for its handle and its segments. */
static DAT_RETURN count_post(DAT_RETURN status, struct dapl_ep *ep, DAT_EP_COUNTERS counter,
			     DAT_COUNT count, const DAT_LMR_TRIPLET *segments)
{
	uint64_t bytes = 0;

	if (status || !dapl_is_counted(&ep->object))
		return status;
	for (DAT_COUNT i = 0; i < count; i++)
		bytes += segments[i].segment_length;
	dapl_ep_count_transfer(ep, counter, bytes);
	return DAT_SUCCESS;
}

static DAT_RETURN post_send(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			    DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	return count_post(dapl_ep_post_send(ep, count, segments, cookie, flags), ep,
			  DCNT_EP_POST_SEND, count, segments);
}

static DAT_RETURN post_send_with_invalidate(DAT_EP_HANDLE ep, DAT_COUNT count,
					    DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
					    DAT_COMPLETION_FLAGS flags, DAT_BOOLEAN invalidate,
					    DAT_RMR_CONTEXT context)
{
	return count_post(dapl_ep_post_send_with_invalidate(ep, count, segments, cookie, flags,
							    invalidate, context),
			  ep, DCNT_EP_POST_SEND, count, segments);
}

static DAT_RETURN post_recv(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			    DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	const DAT_RETURN status = dapl_ep_post_recv(ep, count, segments, cookie, flags);

	if (!status)
		dapl_ep_check_watermarks(ep);
	return count_post(status, ep, DCNT_EP_POST_RECV, count, segments);
}

static DAT_RETURN post_write(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			     DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
			     DAT_COMPLETION_FLAGS flags)
{
	return count_post(dapl_ep_post_rdma_write(ep, count, segments, cookie, remote, flags), ep,
			  DCNT_EP_POST_WRITE, count, segments);
}

static DAT_RETURN post_read(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			    DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
			    DAT_COMPLETION_FLAGS flags)
{
	return count_post(dapl_ep_post_rdma_read(ep, count, segments, cookie, remote, flags), ep,
			  DCNT_EP_POST_READ, count, segments);
}

static DAT_RETURN post_read_to_rmr(DAT_EP_HANDLE ep, const DAT_RMR_TRIPLET *local,
				   DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				   DAT_COMPLETION_FLAGS flags)
{
	const DAT_LMR_TRIPLET segment = { .segment_length = local ? local->segment_length : 0 };

	return count_post(dapl_ep_post_rdma_read_to_rmr(ep, local, cookie, remote, flags), ep,
			  DCNT_EP_POST_READ, 1, &segment);
}

static void count_extension(struct dapl_ep *ep, DAT_EXTENDED_OP operation, va_list arguments)
{
	if (operation == DAT_IB_FETCH_AND_ADD_OP) {
		dapl_count(ep, DCNT_EP_POST_FETCH_ADD);
	} else if (operation == DAT_IB_CMP_AND_SWAP_OP) {
		dapl_count(ep, DCNT_EP_POST_CMP_SWAP);
	} else if (operation == DAT_IB_RDMA_WRITE_IMMED_OP || operation == DAT_IB_UD_SEND_OP) {
		const DAT_COUNT count = va_arg(arguments, DAT_COUNT);

		count_post(DAT_SUCCESS, ep,
			   operation == DAT_IB_UD_SEND_OP ? DCNT_EP_POST_SEND_UD
							  : DCNT_EP_POST_WRITE_IMM,
			   count, va_arg(arguments, DAT_LMR_TRIPLET *));
	}
}

static DAT_RETURN extend(DAT_HANDLE handle, DAT_EXTENDED_OP operation, va_list arguments)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);
	va_list copy;

	va_copy(copy, arguments);
	const DAT_RETURN status = dapl_extensions(handle, operation, copy);

	va_end(copy);
	if (!status && ep && dapl_is_counted(&ep->object))
		count_extension(ep, operation, arguments);
	return status;
}

/* An event names an SRQ in place of its EP, so dapl_complete() has counted those. */
static DAT_RETURN count_event(DAT_RETURN status, const DAT_EVENT *event)
{
	if (!status && dapl_is_transfer_event(event))
		dapl_ep_count_arrival(
			dapl_object_from(event->event_data.dto_completion_event_data.ep_handle,
					 DAT_HANDLE_TYPE_EP),
			event);
	return status;
}

static DAT_RETURN dequeue(DAT_EVD_HANDLE handle, DAT_EVENT *event)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (!evd || !event)
		return dapl_evd_dequeue(handle, event);
	return count_event(dapl_evd_dequeue_counting(evd, event), event);
}

static DAT_RETURN wait_on(DAT_EVD_HANDLE handle, DAT_TIMEOUT timeout, DAT_COUNT threshold,
			  DAT_EVENT *event, DAT_COUNT *remaining)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (evd)
		dapl_count(evd, DCNT_EVD_WAIT);
	return count_event(dapl_evd_wait(handle, timeout, threshold, event, remaining), event);
}

static void make_detour_table(void)
{
	detour_table = dapl_table;
	detour_table.ep_post_send_func = post_send;
	detour_table.ep_post_send_with_invalidate_func = post_send_with_invalidate;
	detour_table.ep_post_recv_func = post_recv;
	detour_table.ep_post_rdma_write_func = post_write;
	detour_table.ep_post_rdma_read_func = post_read;
	detour_table.ep_post_rdma_read_to_rmr_func = post_read_to_rmr;
	detour_table.handle_extendedop_func = extend;
	detour_table.evd_dequeue_func = dequeue;
	detour_table.evd_wait_func = wait_on;
}

void dapl_detour_choose(struct dapl_object *object)
{
	const struct dapl_ep *const ep = dapl_object_from(object, DAT_HANDLE_TYPE_EP);

	if (!ep && !dapl_object_is(object, DAT_HANDLE_TYPE_EVD))
		return;

	const bool needed = dapl_is_counted(object) || (ep && ep->watermarks.set);

	if (needed)
		pthread_once(&detour_table_once, make_detour_table);
	/* A thread that is posting finds one table or the other, and the new one complete. */
	__atomic_store_n(&object->table, needed ? &detour_table : object->ia->object.table,
			 __ATOMIC_RELEASE);
}

static void switch_tables(struct dapl_ia *ia, bool counting)
{
	DAPL_GUARD(&ia->objects_lock);
	struct dapl_object *object;

	ia->counting = counting;
	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_EP], link)
		dapl_detour_choose(object);
	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_EVD], link)
		dapl_detour_choose(object);
}

void dapl_detour_for_counting(struct dapl_ia *ia, bool counting)
{
	DAPL_DEVICE_GUARD(ia->device);
	struct dapl_object *object;

	switch_tables(ia, counting);
	/* This also asks the transport to say which EP has taken each receive of an SRQ. */
	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_EP], link)
		dapl_ep_check_watermarks(container_of(object, struct dapl_ep, object));
}

void dapl_detour_for_watermarks(struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->object.ia->objects_lock);

	dapl_detour_choose(&ep->object);
}
