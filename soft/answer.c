/* SPDX-License-Identifier: BSD-2-Clause */
/* Answers the peer's reads and atomics, in the order in which it asked. */
#include "soft/qp.h"

static enum soft_fault check_read(const struct dapl_qp *qp, const struct soft_frame *question)
{
	return question->length ? soft_check_access(qp, question, question->length,
						    DAT_MEM_PRIV_REMOTE_READ_FLAG)
				: 0;
}

/* Leaves the old value as the first operand. */
static enum soft_fault perform_atomic(const struct dapl_qp *qp, struct soft_frame *question)
{
	uint64_t *const target = (uint64_t *)(void *)soft_pointer(question->address);
	uint64_t *const operands = question->operands;
	const enum soft_fault fault =
		soft_check_access(qp, question, sizeof(*target), DAT_IB_MEM_PRIV_REMOTE_ATOMIC);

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

bool soft_take_question(struct dapl_qp *qp, const struct soft_frame *frame)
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
