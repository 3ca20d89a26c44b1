/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts events on an EVD, and takes them off without waiting. */
#include "dapl/completion.h"
#include "dapl/ep.h"
#include "dapl/log.h"

/* A consumer that lets this many flushed events pile up beyond the length has lost track. */
enum {
	MAX_EXCESS = 1 << 20
};

static bool append(struct dapl_evd *evd, const DAT_EVENT *event)
{
	if (evd->backlog.count >= evd->length)
		return false;

	DAT_EVENT *const slot = dapl_backlog_end(&evd->backlog);

	*slot = *event;
	slot->evd_handle = evd;
	evd->backlog.count++;
	dapl_evd_announce(evd);
	return true;
}

bool dapl_evd_try_post(struct dapl_evd *evd, const DAT_EVENT *event)
{
	DAPL_GUARD(&evd->lock);

	return append(evd, event);
}

static void report_overflow(const struct dapl_evd *evd, DAT_HANDLE subject)
{
	dapl_log(DAPL_LOG_EVD, "EVD %p of length %u overflowed", (const void *)evd, evd->length);
	dapl_count(evd->object.ia, DCNT_IA_ASYNC_CQ_ERROR);
	dapl_ia_report(evd->object.ia, DAT_ASYNC_ERROR_EVD_OVERFLOW, subject,
		       DAT_EVD_OVERFLOW_ERROR);
}

bool dapl_evd_post(struct dapl_evd *evd, const DAT_EVENT *event)
{
	if (dapl_evd_try_post(evd, event))
		return true;
	report_overflow(evd, dapl_ia_handle(evd->object.ia));
	return false;
}

void dapl_evd_overran(struct dapl_evd *evd)
{
	report_overflow(evd, evd);
}

DAT_RETURN dapl_evd_post_se(DAT_EVD_HANDLE handle, const DAT_EVENT *event)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (!evd)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	if (!event || event->event_number != DAT_SOFTWARE_EVENT)
		return DAPL_BAD_ARGUMENT(2);

	const DAT_EVENT copy = {
		.event_number = DAT_SOFTWARE_EVENT,
		.event_data.software_event_data = event->event_data.software_event_data,
	};

	return dapl_evd_try_post(evd, &copy) ? DAT_SUCCESS : DAT_QUEUE_FULL;
}

DAPL_NOINLINE DAPL_HOT void dapl_evd_fill(struct dapl_evd *evd)
{
	while (evd->cq && evd->backlog.count < evd->length && dapl_cq_has_completion(evd->cq)) {
		DAT_EVENT *const event = dapl_backlog_end(&evd->backlog);

		evd->backlog.count += dapl_complete_ordinary(evd, event) ||
				      dapl_complete(evd, dapl_cq_take(evd->cq), event);
	}
}

bool dapl_evd_fetch_event(struct dapl_evd *evd)
{
	while (!evd->backlog.count && dapl_cq_has_completion(evd->cq))
		evd->backlog.count +=
			dapl_complete(evd, dapl_cq_take(evd->cq), dapl_backlog_end(&evd->backlog));
	return evd->backlog.count;
}

static void complete_into_backlog(struct dapl_evd *evd, struct dapl_completion completion)
{
	struct dapl_backlog *const backlog = &evd->backlog;
	DAT_EVENT lost;

	if (backlog->count < backlog->capacity ||
	    (backlog->count < evd->length + MAX_EXCESS &&
	     dapl_backlog_reserve(backlog, 2 * backlog->capacity)))
		backlog->count += dapl_complete(evd, completion, dapl_backlog_end(backlog));
	else if (dapl_complete(evd, completion, &lost))
		report_overflow(evd, evd);
}

void dapl_evd_collect(struct dapl_evd *evd)
{
	DAPL_GUARD(&evd->lock);
	const uint32_t before = evd->backlog.count;

	while (dapl_cq_has_completion(evd->cq))
		complete_into_backlog(evd, dapl_cq_take(evd->cq));
	if (evd->backlog.count > before)
		dapl_evd_announce(evd);
}

void dapl_evd_reclaim(struct dapl_evd *evd)
{
	DAPL_GUARD(&evd->lock);
	const uint32_t before = evd->backlog.count;

	dapl_evd_fill(evd);
	if (evd->backlog.count > before)
		dapl_evd_announce(evd);
}

bool dapl_evd_is_overfull(struct dapl_evd *evd, uint32_t excess)
{
	DAPL_GUARD(&evd->lock);

	return evd->backlog.count >= evd->length + excess;
}

void dapl_evd_flush(struct dapl_evd *evd, struct dapl_work *work)
{
	DAPL_GUARD(&evd->lock);
	const uint32_t before = evd->backlog.count;

	complete_into_backlog(
		evd, (struct dapl_completion){ .work = work, .status = DAT_DTO_ERR_FLUSHED });
	if (evd->backlog.count > before)
		dapl_evd_announce(evd);
}

void dapl_evd_follow_up(const DAT_EVENT *event)
{
	const DAT_DTO_COMPLETION_EVENT_DATA *const dto =
		&event->event_data.dto_completion_event_data;

	if (unlikely(dapl_is_transfer_event(event) && dto->status > DAT_DTO_ERR_FLUSHED))
		dapl_ep_settle_failure(dto->ep_handle);
	else if (unlikely(event->event_number == DAT_CONNECTION_EVENT_PEER_REJECTED))
		dapl_ep_note_rejection_taken(event->event_data.connect_event_data.ep_handle);
}

/* The codes for an empty EVD differ as DAPL 2.1.10's do. */
static DAT_RETURN take_event(struct dapl_evd *evd, DAT_EVENT *event)
{
	if (evd->waiter)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EVD_WAITER);
	if (evd->backlog.count) {
		dapl_backlog_pop(&evd->backlog, event);
		return DAT_SUCCESS;
	}
	if (!evd->cq) {
		dapl_nic_progress(dapl_device_of(&evd->object)->nic);
		return DAPL_ERROR(DAT_QUEUE_EMPTY, DAT_NO_SUBTYPE);
	}
	while (dapl_cq_has_completion(evd->cq))
		if (dapl_complete(evd, dapl_cq_take(evd->cq), event))
			return DAT_SUCCESS;
	return DAT_QUEUE_EMPTY;
}

/* Dequeuing is a chain of tail calls, from the most usual case to the most general. */

static DAPL_NOINLINE DAT_RETURN dequeue_anything_and_unlock(struct dapl_evd *evd, DAT_EVENT *event)
{
	const DAT_RETURN status = take_event(evd, event);

	dapl_unlock(&evd->lock);
	if (!status)
		dapl_evd_follow_up(event);
	return status;
}

static DAPL_NOINLINE DAT_RETURN dequeue_contended(struct dapl_evd *evd, DAT_EVENT *event)
{
	dapl_lock(&evd->lock);
	return dequeue_anything_and_unlock(evd, event);
}

static inline DAT_RETURN dequeue_stock_and_unlock(struct dapl_evd *evd, DAT_EVENT *event)
{
	if (unlikely(!dapl_complete_ordinary(evd, event)))
		return dequeue_anything_and_unlock(evd, event);
	dapl_unlock(&evd->lock);
	return DAT_SUCCESS;
}

/* Out of line, or its registers would be saved for every empty poll. */
static DAPL_NOINLINE DAPL_HOT DAT_RETURN dequeue_new_stock_and_unlock(struct dapl_evd *evd,
								      DAT_EVENT *event)
{
	return dequeue_stock_and_unlock(evd, event);
}

static DAPL_NOINLINE DAPL_HOT DAT_RETURN restock_dequeue_and_unlock(struct dapl_evd *evd,
								    DAT_EVENT *event)
{
	if (dapl_cq_restock(evd->cq))
		return dequeue_new_stock_and_unlock(evd, event);
	dapl_unlock(&evd->lock);
	return DAT_QUEUE_EMPTY;
}

DAPL_HOT DAT_RETURN dapl_evd_dequeue(DAT_EVD_HANDLE handle, DAT_EVENT *event)
{
	struct dapl_evd *const evd = handle;

	if (unlikely(!dapl_object_is(handle, DAT_HANDLE_TYPE_EVD)))
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	if (unlikely(!event))
		return DAPL_BAD_ARGUMENT(2);
	if (unlikely(!dapl_try_lock(&evd->lock)))
		return dequeue_contended(evd, event);
	if (unlikely(evd->backlog.count | (uintptr_t)evd->waiter) || unlikely(!evd->cq))
		return dequeue_anything_and_unlock(evd, event);
	if (!dapl_cq_is_stocked(evd->cq))
		return restock_dequeue_and_unlock(evd, event);
	return dequeue_stock_and_unlock(evd, event);
}

DAT_RETURN dapl_evd_dequeue_counting(struct dapl_evd *evd, DAT_EVENT *event)
{
	dapl_lock(&evd->lock);

	const bool polls = evd->cq && !evd->backlog.count && !evd->waiter;
	const DAT_RETURN status = dequeue_anything_and_unlock(evd, event);

	dapl_count(evd, DCNT_EVD_DEQUEUE);
	if (!polls)
		dapl_count(evd, status ? DCNT_EVD_DEQUEUE_NOT_FOUND : DCNT_EVD_DEQUEUE_FOUND);
	else
		dapl_count(evd, DCNT_EVD_DEQUEUE_POLL);
	if (polls && !status)
		dapl_count(evd, DCNT_EVD_DEQUEUE_POLL_FOUND);
	return status;
}
