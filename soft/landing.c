/* SPDX-License-Identifier: BSD-2-Clause */
/* Lands the peer's sends and immediates in receives, and completes those. */
#include "soft/placement.h"
#include "soft/qp.h"

DAPL_INLINE void complete_receive(struct dapl_qp *qp, const struct soft_receive *receive,
				  struct dapl_completion completion, bool solicited)
{
	completion.work = receive->work;
	completion.qp_number = qp->number;
	soft_cq_push(qp->responder.cq, completion, solicited);
	qp->responder.landing->work = NULL;
	qp->responder.offset = 0;
}

void soft_flush_landing(struct dapl_qp *qp)
{
	if (qp->responder.landing->work)
		complete_receive(qp, qp->responder.landing,
				 (struct dapl_completion){ .status = DAT_DTO_ERR_FLUSHED }, false);
}

DAPL_INLINE const struct soft_receive *find_receive(struct dapl_qp *qp)
{
	const struct soft_receive *const receive =
		qp->responder.landing->work ? qp->responder.landing
					    : soft_take_receive(qp->responder.receives, qp);

	if (unlikely(!receive))
		soft_set_starved(qp, true);
	return receive;
}

/* The queue's slot may be posted to again before the rest of the message comes. */
static void keep_landing(struct soft_responder *responder, const struct soft_receive *receive)
{
	if (receive != responder->landing)
		memcpy(responder->landing, receive,
		       sizeof(*receive) + receive->segment_count * sizeof(receive->segments[0]));
}

DAPL_INLINE bool fits(const struct soft_responder *responder, const struct soft_receive *receive,
		      const struct soft_frame *frame)
{
	return MAX(frame->size, frame->length) <= receive->capacity - responder->offset;
}

static DAPL_COLD void fail_receive(struct dapl_qp *qp, const struct soft_receive *receive,
				   const struct soft_frame *frame, enum soft_fault fault)
{
	const DAT_DTO_COMPLETION_STATUS status =
		fault == SOFT_TOO_LONG ? DAT_DTO_ERR_LOCAL_LENGTH : DAT_DTO_ERR_LOCAL_PROTECTION;

	complete_receive(qp, receive, (struct dapl_completion){ .status = status }, false);
	soft_fault(qp, fault, frame);
}

/* The peer may invalidate only a window in the queue pair's own zone, which it then leaves. */
DAPL_INLINE enum soft_fault check_invalidation(const struct dapl_qp *qp,
					       const struct soft_frame *frame)
{
	if (likely(!(frame->flags & SOFT_INVALIDATES)))
		return 0;

	const struct dapl_mr *const region = soft_find_region(qp->nic, frame->key);

	if (!region)
		return SOFT_BAD_KEY;
	return region->pd == &qp->own_zone ? 0 : SOFT_BAD_ZONE;
}

DAPL_INLINE void finish_send(struct dapl_qp *qp, const struct soft_receive *receive,
			     const struct soft_frame *frame)
{
	struct dapl_completion completion = { .length = qp->responder.offset + frame->size };

	if (unlikely(frame->flags & SOFT_INVALIDATES)) {
		soft_find_region(qp->nic, frame->key)->pd = NULL;
		completion.arrival = DAPL_SEND_WITH_INVALIDATE;
		completion.immediate = frame->key;
	}
	complete_receive(qp, receive, completion, frame->flags & SOFT_SOLICITED);
}

bool soft_land_send(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload)
{
	struct soft_responder *const responder = &qp->responder;

	if (unlikely(frame->address != responder->offset)) {
		soft_fault(qp, SOFT_MALFORMED, frame);
		return true;
	}

	const struct soft_receive *const receive = find_receive(qp);

	if (unlikely(!receive))
		return false;

	const enum soft_fault fault =
		fits(responder, receive, frame) ? check_invalidation(qp, frame) : SOFT_TOO_LONG;

	if (unlikely(fault)) {
		fail_receive(qp, receive, frame, fault);
	} else if (unlikely(!soft_scatter(responder->receives->pd, receive->segments,
					  responder->offset, payload, frame->size))) {
		fail_receive(qp, receive, frame, SOFT_OWN_FAULT);
	} else if (likely(frame->flags & SOFT_LAST)) {
		finish_send(qp, receive, frame);
	} else {
		keep_landing(responder, receive);
		responder->offset += frame->size;
	}
	return true;
}

uint8_t *soft_accept_whole_send(struct dapl_qp *qp, uint32_t size)
{
	struct soft_responder *const responder = &qp->responder;
	struct dapl_shared_queue *const queue = responder->receives;
	const struct soft_receive *const receive = soft_receive_at(queue, queue->taken);
	const DAT_LMR_TRIPLET *const segment = receive->segments;

	if (unlikely(responder->landing->work || soft_has_parked(qp) ||
		     queue->posted - queue->taken <= queue->limit || !receive->segment_count ||
		     size > segment->segment_length || !soft_is_leased_sink(queue->pd, segment)))
		return NULL;
	queue->taken++;
	responder->executed++;
	soft_cq_push(responder->cq,
		     (struct dapl_completion){ .work = receive->work, .length = size }, false);
	return soft_pointer(segment->virtual_address);
}

struct soft_sink soft_find_send_sink(struct dapl_qp *qp, const struct soft_frame *frame)
{
	struct soft_responder *const responder = &qp->responder;

	if (frame->address != responder->offset)
		return (struct soft_sink){};

	const struct soft_receive *const receive = find_receive(qp);

	if (receive)
		keep_landing(responder, receive);
	if (!receive || !fits(responder, receive, frame) || check_invalidation(qp, frame))
		return (struct soft_sink){};
	return soft_locate(responder->receives->pd, receive->segments, responder->offset,
			   DAT_MEM_PRIV_LOCAL_WRITE_FLAG);
}

bool soft_land_immediate(struct dapl_qp *qp, const struct soft_frame *frame)
{
	const struct dapl_completion completion = { .arrival = DAPL_WRITE_WITH_IMMEDIATE,
						    .length = frame->length,
						    .immediate = (uint32_t)frame->operands[0] };

	if (qp->responder.landing->work) {
		soft_fault(qp, SOFT_MALFORMED, frame);
		return true;
	}

	const struct soft_receive *const receive = find_receive(qp);

	if (receive)
		complete_receive(qp, receive, completion, frame->flags & SOFT_SOLICITED);
	return receive;
}
