/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives back the buffers of connections that have stopped using them. */
#include "soft/qp.h"

void soft_set_bloated(struct dapl_qp *qp, bool bloated)
{
	if (bloated && !qp->bloated)
		TAILQ_INSERT_TAIL(&qp->nic->bloated, qp, bloated_link);
	else if (!bloated && qp->bloated)
		TAILQ_REMOVE(&qp->nic->bloated, qp, bloated_link);
	qp->bloated = qp->recently_bloated = bloated;
}

void soft_note_bloat(struct dapl_qp *qp)
{
	if (!qp->recently_bloated && soft_is_running(qp))
		soft_set_bloated(qp, true);
}

void soft_trim_idle(struct dapl_nic *nic)
{
	for (struct dapl_qp *qp = TAILQ_FIRST(&nic->bloated), *next; qp; qp = next) {
		next = TAILQ_NEXT(qp, bloated_link);
		if (qp->recently_bloated) {
			qp->recently_bloated = false;
			continue;
		}
		soft_set_bloated(qp, false);
		soft_parking_trim(&qp->responder.parking);
		qp->link->ops->trim(qp->link);
	}
}
