/* SPDX-License-Identifier: BSD-2-Clause */
/* The completions that are not ordinary: failed, hidden, shared, of an RMR or of an IB extension.
 */
#include "dapl/completion.h"

#include "dapl/binding.h"
#include "dapl/ep.h"
#include "dapl/srq.h"

static DAT_IB_EXT_TYPE extension_type(uint32_t operation)
{
	switch (operation) {
	case DAT_IB_DTO_FETCH_ADD:
		return DAT_IB_FETCH_AND_ADD;
	case DAT_IB_DTO_CMP_SWAP:
		return DAT_IB_CMP_AND_SWAP;
	case DAT_IB_DTO_RDMA_WRITE_IMMED:
		return DAT_IB_RDMA_WRITE_IMMED;
	case DAT_IB_DTO_SEND_UD:
		return DAT_IB_UD_SEND;
	case DAT_IB_DTO_RECV_UD:
		return DAT_IB_UD_RECV;
	default:
		/* Also for a send's immediate, as consumers of DAPL 2.1.10 have always seen it. */
		return DAT_IB_RDMA_WRITE_IMMED_DATA;
	}
}

static void describe_extension(DAT_EVENT *event, const struct dapl_completion *completion)
{
	DAT_DTO_COMPLETION_EVENT_DATA *const dto = &event->event_data.dto_completion_event_data;

	if (completion->arrival == DAPL_WRITE_WITH_IMMEDIATE)
		dto->operation = (DAT_DTOS)DAT_IB_DTO_RECV_IMMED;
	else if (completion->arrival == DAPL_SEND_WITH_IMMEDIATE)
		dto->operation = (DAT_DTOS)DAT_IB_DTO_RECV_MSG_IMMED;
	else if (completion->arrival == DAPL_DATAGRAM)
		dto->operation = (DAT_DTOS)DAT_IB_DTO_RECV_UD;

	const DAT_IB_EXTENSION_EVENT_DATA extension = {
		.type = extension_type(dto->operation),
		.status = (DAT_IB_STATUS)completion->status,
		.val.immed.data = completion->arrival ? completion->immediate : 0,
	};

	_Static_assert(sizeof(extension) <= sizeof(event->event_extension_data), "it must fit");
	event->event_number = (DAT_EVENT_NUMBER)DAT_IB_DTO_EVENT;
	memcpy(event->event_extension_data, &extension, sizeof(extension));
}

static const struct dapl_queue *find_queue(const struct dapl_evd *evd,
					   const struct dapl_completion *completion)
{
	const struct dapl_queue *queue;

	if (!(completion->work->traits & DAPL_WORK_SHARED))
		return completion->work->queue;
	LIST_FOREACH(queue, &evd->feeders, feeder)
		if (queue->qp_number == completion->qp_number)
			return queue;
	return NULL;
}

static struct dapl_ep *find_ep(const struct dapl_evd *evd, const struct dapl_completion *completion)
{
	const struct dapl_queue *const queue = find_queue(evd, completion);

	return queue ? queue->ep : NULL;
}

static bool is_datagram(const struct dapl_evd *evd, const struct dapl_completion *completion)
{
	if (!evd->datagram_feeders ||
	    !(completion->work->traits & (DAPL_WORK_SHARED | DAPL_WORK_DATAGRAM)))
		return false;

	const struct dapl_queue *const queue = find_queue(evd, completion);

	return queue && queue->datagrams;
}

static void note_failure(const struct dapl_evd *evd, struct dapl_completion *completion)
{
	completion->length = completion->work->length = 0;

	struct dapl_ep *const ep = find_ep(evd, completion);

	if (ep && !(ep->requests.flushing && completion->status == DAT_DTO_ERR_FLUSHED))
		dapl_ep_note_failure(ep, completion->status);
}

static void take_invalidation(const struct dapl_evd *evd, const struct dapl_completion *completion,
			      DAT_EVENT *event)
{
	DAT_DTO_COMPLETION_EVENT_DATA *const dto = &event->event_data.dto_completion_event_data;
	struct dapl_ep *const ep = find_ep(evd, completion);

	dto->operation = DAT_DTO_RECEIVE_WITH_INVALIDATE;
	dto->rmr_context = completion->immediate;
	if (ep)
		dapl_binding_invalidated(ep, completion->immediate);
}

DAPL_NOINLINE bool dapl_complete(struct dapl_evd *evd, struct dapl_completion completion,
				 DAT_EVENT *event)
{
	struct dapl_work *const work = completion.work;
	const bool shared = work->traits & DAPL_WORK_SHARED;
	const bool hidden =
		work->traits & (completion.status ? DAPL_WORK_MARKER : DAPL_WORK_SUPPRESSED);

	if (completion.status)
		note_failure(evd, &completion);
	else if (is_datagram(evd, &completion))
		completion = (struct dapl_completion){ .work = work,
						       .arrival = DAPL_DATAGRAM,
						       .length = completion.length };
	if (work->traits & DAPL_WORK_BIND) {
		dapl_binding_complete(work->cookie.as_ptr, completion.status,
				      hidden ? NULL : event);
		if (!hidden)
			event->evd_handle = evd;
	} else if (!hidden) {
		/* DAPL 2.1.10 names the SRQ where the EP is expected; consumers have adapted. */
		dapl_event_describe(event, evd, shared ? (void *)work->srq : work->queue->ep,
				    &completion);
		if (completion.arrival == DAPL_SEND_WITH_INVALIDATE)
			take_invalidation(evd, &completion, event);
		else if (completion.arrival || (work->traits & DAPL_WORK_EXTENSION))
			describe_extension(event, &completion);
		if (shared && unlikely(dapl_is_counted(&evd->object)))
			dapl_ep_count_arrival(find_ep(evd, &completion), event);
	}
	if (shared)
		dapl_srq_release(work);
	else
		dapl_work_release(work);
	return !hidden;
}
