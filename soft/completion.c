/* SPDX-License-Identifier: BSD-2-Clause */
/* Completes requests, in order, as the peer acknowledges, answers or refuses them. */
#include "soft/placement.h"
#include "soft/qp.h"

DAPL_INLINE void complete_oldest(struct dapl_qp *qp, DAT_DTO_COMPLETION_STATUS status)
{
	struct soft_requester *const requester = &qp->requester;
	const struct soft_request *const request =
		soft_request_at(requester, requester->completed++);

	if (request->signalled || status)
		soft_cq_push(requester->cq,
			     (struct dapl_completion){ .work = request->work,
						       .status = status,
						       .qp_number = qp->number },
			     false);
}

DAPL_INLINE void complete_acknowledged(struct dapl_qp *qp)
{
	const struct soft_requester *const requester = &qp->requester;

	while (requester->completed != requester->acknowledged &&
	       !soft_request_at(requester, requester->completed)->unanswered)
		complete_oldest(qp, DAT_DTO_SUCCESS);
}

void soft_acknowledge(struct dapl_qp *qp, uint32_t count)
{
	struct soft_requester *const requester = &qp->requester;

	/* Acknowledgements come by more than one way, so an older one may come second. */
	if ((int32_t)(count - requester->acknowledged) <= 0 || !soft_is_running(qp))
		return;
	if (unlikely((int32_t)(count - requester->sent) > 0)) {
		soft_fault(qp, SOFT_MALFORMED, NULL);
		return;
	}
	requester->acknowledged = count;
	complete_acknowledged(qp);
}

static void flush_until(struct dapl_qp *qp, uint32_t number)
{
	while (qp->requester.completed != number)
		complete_oldest(qp, DAT_DTO_ERR_FLUSHED);
}

DAPL_COLD void soft_flush_requests(struct dapl_qp *qp)
{
	flush_until(qp, qp->requester.posted);
}

DAPL_COLD void soft_fail_request(struct dapl_qp *qp, uint32_t number,
				 DAT_DTO_COMPLETION_STATUS status)
{
	flush_until(qp, number);
	complete_oldest(qp, status);
}

DAPL_COLD void soft_refused(struct dapl_qp *qp, DAT_DTO_COMPLETION_STATUS status,
			    bool (*is_culprit)(const struct soft_request *request, uint32_t number,
					       const void *evidence),
			    const void *evidence)
{
	const struct soft_requester *const requester = &qp->requester;
	const uint32_t begun =
		requester->sent + (requester->offset || requester->immediate_is_next);
	uint32_t number = requester->completed;

	if (!soft_is_running(qp))
		return;
	while (number != begun && !is_culprit(soft_request_at(requester, number), number, evidence))
		number++;
	if (number == begun)
		number = requester->completed;
	if (number != begun)
		soft_fail_request(qp, number, status);
	soft_end(qp, DAT_CONNECTION_EVENT_BROKEN);
}

static uint32_t oldest_question(const struct soft_requester *requester)
{
	return requester->questions[requester->answered % SOFT_MAX_READS];
}

/* The request that the frame is the next part of the answer to, or null. */
static struct soft_request *question_for(const struct soft_requester *requester,
					 const struct soft_frame *frame)
{
	if (requester->answered == requester->asked)
		return NULL;

	struct soft_request *const request = soft_request_at(requester, oldest_question(requester));
	const uint32_t left = request->length - requester->answer_offset;

	if (frame->kind == SOFT_ATOMIC_DATA)
		return request->kind == SOFT_READ ? NULL : request;
	if (request->kind != SOFT_READ || frame->key != SOFT_SINK_KEY ||
	    frame->address != requester->answer_offset || frame->size > left ||
	    ((frame->flags & SOFT_LAST) && frame->size != left))
		return NULL;
	return request;
}

struct soft_sink soft_find_answer_sink(struct dapl_qp *qp, const struct soft_frame *frame)
{
	const struct soft_request *const request = question_for(&qp->requester, frame);

	if (!request)
		return (struct soft_sink){};
	return soft_locate(qp->pd, request->segments, qp->requester.answer_offset,
			   DAT_MEM_PRIV_LOCAL_WRITE_FLAG);
}

DAPL_NOINLINE void soft_take_answer(struct dapl_qp *qp, const struct soft_frame *frame,
				    const void *payload)
{
	struct soft_requester *const requester = &qp->requester;
	struct soft_request *const request = question_for(requester, frame);
	const uint32_t number = oldest_question(requester);
	const bool atomic = frame->kind == SOFT_ATOMIC_DATA;

	if (!request) {
		soft_fault(qp, SOFT_MALFORMED, frame);
		return;
	}
	if (!soft_scatter(qp->pd, request->segments, requester->answer_offset,
			  atomic ? (const void *)frame->operands : payload,
			  atomic ? sizeof(frame->operands[0]) : frame->size)) {
		soft_acknowledge(qp, number);
		soft_fail_request(qp, number, DAT_DTO_ERR_LOCAL_PROTECTION);
		soft_abort(qp);
		return;
	}
	requester->answer_offset += frame->size;
	if (!atomic && !(frame->flags & SOFT_LAST))
		return;

	requester->answer_offset = 0;
	requester->answered++;
	request->unanswered = false;
	soft_acknowledge(qp, number + 1);
	complete_acknowledged(qp);
}
