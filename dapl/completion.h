/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns a completion into an event, and frees the slot of its work. The EVD's lock is held. */
#ifndef DAPL_COMPLETION_H
#define DAPL_COMPLETION_H

#include "dapl/evd.h"

DAPL_INLINE bool dapl_cq_has_completion(struct dapl_cq *cq)
{
	return dapl_cq_is_stocked(cq) || dapl_cq_restock(cq);
}

DAPL_INLINE void dapl_event_describe(DAT_EVENT *event, struct dapl_evd *evd, DAT_HANDLE owner,
				     const struct dapl_completion *completion)
{
	DAT_DTO_COMPLETION_EVENT_DATA *const dto = &event->event_data.dto_completion_event_data;
	const struct dapl_work *const work = completion->work;

	dto->transfered_length =
		work->operation == DAT_DTO_RECEIVE ? completion->length : work->length;
	dto->operation = work->operation;
	dto->status = completion->status;
	dto->rmr_context = 0;
	dto->user_cookie = work->cookie;
	dto->ep_handle = owner;
	event->evd_handle = evd;
	event->event_number = DAT_DTO_COMPLETION_EVENT;
}

/* Work completes in order, so this frees any unsignalled slots before it too. */
DAPL_INLINE void dapl_work_release(const struct dapl_work *work)
{
	atomic_store_explicit(&work->queue->completed, work->sequence, memory_order_release);
}

/* Takes the first completion in stock, unless it needs dapl_complete(). Calls nothing. */
DAPL_INLINE bool dapl_complete_ordinary(struct dapl_evd *evd, DAT_EVENT *event)
{
	const struct dapl_work *work;

	if (unlikely(!dapl_cq_peek(evd->cq, &work) || work->traits))
		return false;

	const struct dapl_completion completion = dapl_cq_take(evd->cq);

	dapl_event_describe(event, evd, work->queue->ep, &completion);
	dapl_work_release(work);
	return true;
}

/* For any completion. False, with the event untouched, if the consumer is not to hear of it. */
bool dapl_complete(struct dapl_evd *evd, struct dapl_completion completion, DAT_EVENT *event);

#endif
