/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives one queue pair its turn: takes in what has come, sends what is due, and tells the peer. */
#ifndef SOFT_SERVICE_H
#define SOFT_SERVICE_H

#include "soft/shm/shm.h"

/* A reply can carry the acknowledgement of a small message, so that waits a few passes for one. */
enum {
	SOFT_MAX_DEFERRALS = 4,
	SOFT_MAX_DEFERRED_BYTES = 4096
};

DAPL_INLINE bool soft_has_answers(const struct dapl_qp *qp)
{
	return qp->responder.answered != qp->responder.queued;
}

DAPL_INLINE bool soft_has_requests(const struct dapl_qp *qp)
{
	return qp->requester.sent != qp->requester.posted;
}

/* True if anything was sent. */
DAPL_INLINE bool soft_send_all(struct dapl_qp *qp)
{
	const bool answered = soft_has_answers(qp) && soft_send_answers(qp);

	return (soft_has_requests(qp) && soft_send_requests(qp)) || answered;
}

DAPL_INLINE void soft_flush_link(struct dapl_qp *qp)
{
	qp->deferrals = 0;
	qp->responder.placed = 0;
	if (soft_is_running(qp))
		qp->link->ops->flush(qp->link);
}

/* True if anything moved. */
DAPL_INLINE bool soft_serve(struct dapl_qp *qp, bool may_defer)
{
	const uint32_t executed = qp->responder.executed;
	bool moved = soft_has_parked(qp) && soft_unpark(qp);

	/* Named, so that it is inlined. */
	if (soft_is_running(qp))
		moved |= qp->link->ops == &shm_ops ? shm_poll(qp->link)
						   : qp->link->ops->poll(qp->link);

	const bool urgent = soft_send_all(qp);
	const bool owes = qp->deferrals || executed != qp->responder.executed;

	moved |= urgent;
	if (!moved && !owes)
		return false;
	if (owes && may_defer && !urgent && qp->talkative && qp->deferrals < SOFT_MAX_DEFERRALS &&
	    qp->responder.placed <= SOFT_MAX_DEFERRED_BYTES) {
		/* Counted afresh for each reply, which does not go through soft_flush_link(). */
		qp->deferrals++;
		qp->responder.placed = 0;
		return moved;
	}
	qp->talkative &= !owes;
	soft_flush_link(qp);
	return moved;
}

#endif
