/* SPDX-License-Identifier: BSD-2-Clause */
/* Executes the peer's requests. Key, zone, range and right are checked before a byte moves. */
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

DAPL_INLINE bool execute_send(struct dapl_qp *qp, const struct soft_frame *frame,
			      const void *payload)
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

static bool execute_immediate(struct dapl_qp *qp, const struct soft_frame *frame)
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

DAPL_INLINE enum soft_fault check_access(const struct dapl_qp *qp, const struct soft_frame *frame,
					 uint64_t length, uint32_t right)
{
	const enum soft_fault fault = soft_check(qp->pd, frame->key, frame->address, length, right);

	if (likely(fault != SOFT_BAD_ZONE))
		return fault;
	return soft_check(&qp->own_zone, frame->key, frame->address, length, right);
}

/* All that is known to be left of the write, so that a bad one touches nothing. */
DAPL_INLINE enum soft_fault check_write(const struct dapl_qp *qp, const struct soft_frame *frame)
{
	const uint32_t length = MAX(frame->size, frame->length);

	return length ? check_access(qp, frame, length, DAT_MEM_PRIV_REMOTE_WRITE_FLAG) : 0;
}

DAPL_INLINE void execute_write(struct dapl_qp *qp, const struct soft_frame *frame,
			       const void *payload)
{
	const enum soft_fault fault = check_write(qp, frame);

	if (unlikely(fault))
		soft_fault(qp, fault, frame);
	else if (unlikely(!soft_place(qp->nic, soft_pointer(frame->address), payload, frame->size)))
		soft_fault(qp, SOFT_BAD_MEMORY, frame);
}

static enum soft_fault check_read(const struct dapl_qp *qp, const struct soft_frame *question)
{
	return question->length
		       ? check_access(qp, question, question->length, DAT_MEM_PRIV_REMOTE_READ_FLAG)
		       : 0;
}

/* Leaves the old value as the first operand. */
static enum soft_fault perform_atomic(const struct dapl_qp *qp, struct soft_frame *question)
{
	uint64_t *const target = (uint64_t *)(void *)soft_pointer(question->address);
	uint64_t *const operands = question->operands;
	const enum soft_fault fault =
		check_access(qp, question, sizeof(*target), DAT_IB_MEM_PRIV_REMOTE_ATOMIC);

	if (fault || question->address % sizeof(*target))
		return fault ?: SOFT_BAD_RANGE;
	if (qp->nic->careful && !soft_can_touch(question->address, sizeof(*target), true))
		return SOFT_BAD_MEMORY;
	if (question->kind == SOFT_FETCH_ADD)
		operands[0] = __atomic_fetch_add(target, operands[0], __ATOMIC_SEQ_CST);
	else
		__atomic_compare_exchange_n(target, &operands[0], operands[1], false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	return 0;
}

static bool execute_question(struct dapl_qp *qp, const struct soft_frame *frame)
{
	struct soft_responder *const responder = &qp->responder;
	struct soft_answer *const answer = &responder->answers[responder->queued % SOFT_MAX_READS];

	if (responder->queued - responder->answered == SOFT_MAX_READS)
		return false;
	*answer = (struct soft_answer){ .question = *frame };

	const enum soft_fault fault = frame->kind == SOFT_READ
					      ? check_read(qp, frame)
					      : perform_atomic(qp, &answer->question);

	if (fault) {
		soft_send_answers(qp);
		soft_fault(qp, fault, frame);
	} else {
		responder->queued++;
	}
	return true;
}

bool soft_execute(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload)
{
	bool done = true;

	if (frame->kind == SOFT_SEND)
		done = execute_send(qp, frame, payload);
	else if (frame->kind == SOFT_WRITE)
		execute_write(qp, frame, payload);
	else if (frame->kind == SOFT_IMMEDIATE)
		done = execute_immediate(qp, frame);
	else
		done = execute_question(qp, frame);

	if (likely(done) && soft_is_running(qp)) {
		qp->responder.executed += soft_ends_request(frame);
		qp->responder.placed += frame->size;
	}
	return done;
}

/* Answers pass parked requests, or two peers could each wait for the other. */
bool soft_receive(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload)
{
	if (soft_is_response(frame->kind)) {
		soft_take_answer(qp, frame, payload);
		return true;
	}
	return (!soft_has_parked(qp) && soft_execute(qp, frame, payload)) ||
	       soft_park(qp, frame, payload);
}

static struct soft_sink find_request_sink(struct dapl_qp *qp, const struct soft_frame *frame)
{
	struct soft_responder *const responder = &qp->responder;

	if (frame->kind == SOFT_WRITE && !check_write(qp, frame))
		return (struct soft_sink){ soft_pointer(frame->address), frame->size, frame->key };
	if (frame->kind == SOFT_WRITE || frame->address != responder->offset)
		return (struct soft_sink){};

	const struct soft_receive *const receive = find_receive(qp);

	if (receive)
		keep_landing(responder, receive);
	if (!receive || !fits(responder, receive, frame) || check_invalidation(qp, frame))
		return (struct soft_sink){};
	return soft_locate(responder->receives->pd, receive->segments, responder->offset,
			   DAT_MEM_PRIV_LOCAL_WRITE_FLAG);
}

struct soft_sink soft_find_sink(struct dapl_qp *qp, const struct soft_frame *frame)
{
	struct soft_sink sink = {};

	if (frame->size <= SOFT_TAIL)
		return sink;
	if (frame->kind == SOFT_READ_DATA)
		sink = soft_find_answer_sink(qp, frame);
	else if (!soft_has_parked(qp))
		sink = find_request_sink(qp, frame);
	sink.size = MIN(sink.size, frame->size - SOFT_TAIL);
	return sink;
}

void soft_sink_filled(struct dapl_qp *qp, struct soft_frame *frame, uint32_t size)
{
	if (frame->kind == SOFT_READ_DATA)
		qp->requester.answer_offset += size;
	else if (frame->kind == SOFT_SEND)
		qp->responder.offset += size;
	qp->responder.placed += size;
	soft_frame_skip(frame, size);
}

/* True once all of it has gone. */
static bool send_answer(struct dapl_qp *qp, struct soft_answer *answer)
{
	const struct soft_frame *const question = &answer->question;
	struct soft_frame frame = { .kind = SOFT_ATOMIC_DATA,
				    .flags = SOFT_LAST,
				    .operands = { question->operands[0] },
				    .key = question->length };

	if (question->kind != SOFT_READ)
		return qp->link->ops->transmit(qp->link, &frame, NULL, 0) >= 0;

	/* The region may have been freed since the read was accepted. */
	const enum soft_fault fault = check_read(qp, question);

	if (fault) {
		soft_fault(qp, fault, question);
		return false;
	}
	do {
		frame.kind = SOFT_READ_DATA;
		frame.size = question->length - answer->offset;
		frame.address = question->operands[0] + answer->offset;
		frame.key = (uint32_t)question->operands[1];

		const int64_t taken = qp->link->ops->transmit(
			qp->link, &frame, soft_pointer(question->address + answer->offset),
			question->key);

		if (taken < 0)
			return false;
		answer->offset += (uint32_t)taken;
	} while (answer->offset < question->length);
	return true;
}

DAPL_NOINLINE bool soft_send_answers(struct dapl_qp *qp)
{
	struct soft_responder *const responder = &qp->responder;
	const uint32_t answered = responder->answered, offset = soft_answer_offset(qp);

	if (soft_would_interleave(qp, qp->requester.offset))
		return false;
	while (responder->answered != responder->queued && soft_is_running(qp) &&
	       send_answer(qp, &responder->answers[responder->answered % SOFT_MAX_READS]))
		responder->answered++;
	return answered != responder->answered || offset != soft_answer_offset(qp);
}
