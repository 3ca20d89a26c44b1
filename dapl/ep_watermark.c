/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * How many receives an endpoint holds, and limits on that. A receive is held until its completion,
 * from its post or from when the endpoint takes it from an SRQ.
 */
#include "dapl/detour.h"
#include "dapl/ep.h"
#include "dapl/log.h"

#define UNLIMITED ((uint32_t)DAT_WATERMARK_INFINITE)

/* Holds the queue's lock. The queue counts a receive until the core has seen it complete. */
static uint32_t count_held(const struct dapl_ep *ep)
{
	const struct dapl_queue *const receives = &ep->receives;

	if (ep->config.srq)
		return ep->qp ? dapl_qp_shared_receives(ep->qp) : 0;
	if (dapl_queue_outstanding(receives))
		dapl_evd_collect(receives->evd);
	return dapl_queue_outstanding(receives);
}

static bool can_count(const struct dapl_ep *ep)
{
	return !ep->config.srq || dapl_device_of(&ep->object)->capabilities.tracks_shared_receives;
}

DAT_RETURN dapl_ep_recv_query(DAT_EP_HANDLE handle, DAT_COUNT *allocated, DAT_COUNT *span)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);

	DAPL_GUARD(&ep->receives.lock);
	const DAT_COUNT held = can_count(ep) ? (DAT_COUNT)count_held(ep) : DAT_VALUE_UNKNOWN;

	if (allocated)
		*allocated = held;
	/* Messages take receives in order, which leaves no gaps. */
	if (span)
		*span = held;
	return can_count(ep) ? DAT_SUCCESS : DAPL_NOT_SUPPORTED;
}

static void enforce(struct dapl_ep *ep, uint32_t held)
{
	struct dapl_watermarks *const marks = &ep->watermarks;

	if (!marks->set)
		return;
	if (held > marks->soft) {
		marks->soft = UNLIMITED;
		/* DAT gives this reason no event number of its own. */
		dapl_ia_report(ep->object.ia, DAT_ASYNC_ERROR_EP_BROKEN, ep,
			       DAT_SRQ_SOFT_HIGH_WATERMARK_EVENT);
	}
	if (held > marks->hard && ep->state == DAT_EP_STATE_CONNECTED) {
		dapl_log(DAPL_LOG_EP, "EP %p holds %u receives; its hard watermark is %u",
			 (void *)ep, held, marks->hard);
		ep->failed = true;
		dapl_reactor_defer(dapl_ep_reactor(ep), &ep->failure_task);
	}
}

/* Messages arrive one at a time, so an EP on an SRQ can only exceed a limit of 0. */
static void watch_taking(const struct dapl_ep *ep)
{
	const struct dapl_watermarks *const marks = &ep->watermarks;

	if (marks->set && !MIN(marks->soft, marks->hard))
		dapl_qp_watch_taking(ep->qp, DAPL_TAKING_REPORTED);
	else
		dapl_qp_watch_taking(ep->qp, dapl_is_counted(&ep->object) ? DAPL_TAKING_NAMED
									  : DAPL_TAKING_UNSEEN);
}

void dapl_ep_check_watermarks(struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->receives.lock);
	const struct dapl_watermarks *const marks = &ep->watermarks;

	if (ep->config.srq && ep->qp)
		watch_taking(ep);
	if (marks->set && (ep->config.srq ||
			   dapl_queue_outstanding(&ep->receives) > MIN(marks->soft, marks->hard)))
		enforce(ep, count_held(ep));
}

void dapl_ep_took_shared_receive(struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->receives.lock);

	enforce(ep, 1);
	watch_taking(ep);
}

static void watch(struct dapl_ep *ep, uint32_t soft, uint32_t hard)
{
	DAPL_GUARD(&ep->receives.lock);

	ep->watermarks.soft = soft;
	ep->watermarks.hard = hard;
	ep->watermarks.set = soft != UNLIMITED || hard != UNLIMITED;
	dapl_detour_for_watermarks(ep);
}

DAT_RETURN dapl_ep_set_watermark(DAT_EP_HANDLE handle, DAT_COUNT soft, DAT_COUNT hard)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (soft < 0 && soft != DAT_WATERMARK_INFINITE)
		return DAPL_BAD_ARGUMENT(2);
	if (hard < 0 && hard != DAT_WATERMARK_INFINITE)
		return DAPL_BAD_ARGUMENT(3);
	if (!can_count(ep) && (soft >= 0 || hard >= 0))
		return DAPL_NOT_SUPPORTED;
	watch(ep, (uint32_t)soft, (uint32_t)hard);
	dapl_ep_check_watermarks(ep);
	return DAT_SUCCESS;
}
