/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes each frame that arrives to where its kind is executed. A write needs only placing. */
#include "soft/placement.h"
#include "soft/qp.h"

/* All that is known to be left of the write, so that a bad one touches nothing. */
DAPL_INLINE enum soft_fault check_write(const struct dapl_qp *qp, const struct soft_frame *frame)
{
	const uint32_t length = MAX(frame->size, frame->length);

	return length ? soft_check_access(qp, frame, length, DAT_MEM_PRIV_REMOTE_WRITE_FLAG) : 0;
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

bool soft_execute(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload)
{
	bool done = true;

	if (frame->kind == SOFT_SEND)
		done = soft_land_send(qp, frame, payload);
	else if (frame->kind == SOFT_WRITE)
		execute_write(qp, frame, payload);
	else if (frame->kind == SOFT_IMMEDIATE)
		done = soft_land_immediate(qp, frame);
	else
		done = soft_take_question(qp, frame);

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
	if (frame->kind != SOFT_WRITE)
		return soft_find_send_sink(qp, frame);
	if (check_write(qp, frame))
		return (struct soft_sink){};
	return (struct soft_sink){ soft_pointer(frame->address), frame->size, frame->key };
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
