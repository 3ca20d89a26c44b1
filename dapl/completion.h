/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns a completion into an event, and frees the slot of its work. The EVD's lock is held. */
#ifndef DAPL_COMPLETION_H
#define DAPL_COMPLETION_H

#include "dapl/evd.h"

static inline bool dapl_completion_is_ordinary(const struct dapl_completion *completion)
{
	return !(completion->status | completion->arrival | completion->work->traits);
}

static inline void dapl_event_describe(DAT_EVENT *event, struct dapl_evd *evd, DAT_HANDLE owner,
				       const struct dapl_completion *completion)
{
	const struct dapl_work *const work = completion->work;

	event->event_number = DAT_DTO_COMPLETION_EVENT;
	event->evd_handle = evd;
	event->event_data.dto_completion_event_data = (DAT_DTO_COMPLETION_EVENT_DATA){
		.ep_handle = owner,
		.user_cookie = work->cookie,
		.status = completion->status,
		.transfered_length =
			work->operation == DAT_DTO_RECEIVE ? completion->length : work->length,
		.operation = work->operation,
	};
}

/* Work completes in order, so this frees any unsignalled slots before it too. */
static inline void dapl_work_release(const struct dapl_work *work)
{
	atomic_store_explicit(&work->queue->completed, work->sequence, memory_order_release);
}

static inline void dapl_complete_ordinary(struct dapl_evd *evd,
					  const struct dapl_completion *completion,
					  DAT_EVENT *event)
{
	dapl_event_describe(event, evd, completion->work->queue->ep, completion);
	dapl_work_release(completion->work);
}

/* For any completion. False, with the event untouched, if the consumer is not to hear of it. */
bool dapl_complete(struct dapl_evd *evd, struct dapl_completion completion, DAT_EVENT *event);

#endif
