/* SPDX-License-Identifier: BSD-2-Clause */
/* The life of a queue pair. */
#include "soft/qp.h"

#include "dapl/log.h"
#include "soft/progress.h"

static void report_ending(struct dapl_task *task)
{
	const struct dapl_qp *const qp = container_of(task, struct dapl_qp, report);

	if (qp->refused_peer)
		dapl_ep_faulted(qp->ep);
	else
		soft_connection_ended(qp->connection, qp->ending);
}

static int allocate_queues(struct dapl_qp *qp, const struct dapl_qp_shape *shape)
{
	struct soft_requester *const requester = &qp->requester;
	struct soft_responder *const responder = &qp->responder;
	const size_t room =
		MAX(shape->request_segments * sizeof(DAT_LMR_TRIPLET), (size_t)SOFT_MAX_INLINE);

	requester->mask = dapl_power_of_two(shape->request_depth) - 1;
	requester->stride = (uint32_t)(sizeof(struct soft_request) + room);
	requester->ring = reallocarray(NULL, requester->mask + 1, requester->stride);
	if (!requester->ring ||
	    soft_receive_queue_init(&qp->own_receives, shape->pd, shape->receive_depth,
				    shape->receive_segments))
		return ENOMEM;
	responder->receives = shape->shared_queue ?: &qp->own_receives;
	responder->landing = calloc(1, responder->receives->stride);
	return responder->landing ? 0 : ENOMEM;
}

int dapl_qp_create(struct dapl_nic *nic, struct dapl_ep *ep, const struct dapl_qp_shape *shape,
		   struct dapl_qp **created)
{
	struct dapl_qp *const qp = calloc(1, sizeof(*qp));

	if (!qp)
		return ENOMEM;
	qp->nic = nic;
	qp->pd = shape->pd;
	qp->own_zone.nic = nic;
	qp->ep = ep;
	qp->number = ++nic->last_qp_number;
	qp->requester.cq = shape->request_cq;
	qp->responder.cq = shape->receive_cq;
	qp->report.run = report_ending;

	const int error = allocate_queues(qp, shape);

	if (error)
		dapl_qp_destroy(qp);
	else
		*created = qp;
	return error;
}

uint32_t dapl_qp_number(const struct dapl_qp *qp)
{
	return qp->number;
}

void soft_qp_attach(struct dapl_qp *qp, struct soft_link *link, struct dapl_connection *connection)
{
	DAPL_GUARD(&qp->nic->lock);

	link->qp = qp;
	qp->link = link;
	qp->connection = connection;
}

void soft_qp_start(struct dapl_qp *qp)
{
	soft_lock(qp->nic);
	qp->state = SOFT_RUNNING;
	qp->link->ops->arm(qp->link, true);
	soft_resume(qp);
	soft_unlock(qp->nic);
}

void soft_set_starved(struct dapl_qp *qp, bool starved)
{
	if (starved && !qp->starved)
		TAILQ_INSERT_TAIL(&qp->responder.receives->starved, qp, starved_link);
	else if (!starved && qp->starved)
		TAILQ_REMOVE(&qp->responder.receives->starved, qp, starved_link);
	qp->starved = starved;
}

void soft_note_lending(struct dapl_qp *qp, bool lending)
{
	if (lending && !qp->lending)
		TAILQ_INSERT_TAIL(&qp->nic->lending, qp, lending_link);
	else if (!lending && qp->lending)
		TAILQ_REMOVE(&qp->nic->lending, qp, lending_link);
	qp->lending = lending;
}

/* The core flushes the receives that no message had begun on. */
static void stop(struct dapl_qp *qp)
{
	qp->state = SOFT_ENDED;
	qp->link->ops->flush(qp->link);
	if (!qp->link->ops->recall(qp->link, 0))
		dapl_log(DAPL_LOG_ERROR, "%s stalled while copying into this process",
			 dapl_address_text(&qp->connection->peer).text);
	soft_forget(qp);
	soft_set_starved(qp, false);
	soft_note_lending(qp, false);
	soft_flush_requests(qp);
	soft_flush_landing(qp);
}

DAPL_COLD void soft_end(struct dapl_qp *qp, DAT_EVENT_NUMBER event)
{
	if (!soft_is_running(qp))
		return;
	stop(qp);
	qp->ending = event;
	dapl_reactor_defer(&qp->nic->device->reactor, &qp->report);
}

DAPL_COLD void soft_abort(struct dapl_qp *qp)
{
	if (soft_is_running(qp))
		qp->link->ops->terminate(qp->link, SOFT_OWN_FAULT, NULL);
	soft_end(qp, DAT_CONNECTION_EVENT_BROKEN);
}

DAPL_COLD void soft_fault(struct dapl_qp *qp, enum soft_fault fault, const struct soft_frame *frame)
{
	static const char *const causes[] = {
		[SOFT_BAD_KEY] = "used a key that is not registered",
		[SOFT_BAD_ZONE] = "used a key of another protection zone or scope",
		[SOFT_BAD_RANGE] = "reached outside a region",
		[SOFT_BAD_RIGHTS] = "lacks the right to a region",
		[SOFT_TOO_LONG] = "sent more than the receive holds",
		[SOFT_OWN_FAULT] = "sent to a receive whose memory cannot be written",
		[SOFT_BAD_MEMORY] = "has a transfer whose memory is not mapped, there or here",
		[SOFT_MALFORMED] = "broke the protocol",
		[SOFT_BAD_CRC] = "sent a frame with a wrong CRC",
	};

	if (!soft_is_running(qp))
		return;
	/* The others come with a failed completion at one end. */
	dapl_log(fault >= SOFT_BAD_MEMORY ? DAPL_LOG_WARNING : DAPL_LOG_DTO_ERROR, "%s %s",
		 dapl_address_text(&qp->connection->peer).text, causes[fault]);
	qp->link->ops->terminate(qp->link, fault, frame);
	qp->refused_peer = fault <= SOFT_BAD_RIGHTS;
	soft_end(qp, DAT_CONNECTION_EVENT_BROKEN);
}

bool dapl_qp_halt(struct dapl_qp *qp)
{
	soft_lock(qp->nic);
	if (soft_is_running(qp))
		stop(qp);
	qp->state = SOFT_ENDED;
	soft_unlock(qp->nic);
	return true;
}

void dapl_qp_destroy(struct dapl_qp *qp)
{
	if (qp->taking != DAPL_TAKING_UNSEEN)
		dapl_qp_watch_taking(qp, DAPL_TAKING_UNSEEN);
	dapl_reactor_cancel(&qp->nic->device->reactor, &qp->took);
	dapl_reactor_cancel(&qp->nic->device->reactor, &qp->report);
	soft_parking_free(&qp->responder.parking);
	free(qp->responder.landing);
	free(qp->own_receives.ring);
	free(qp->requester.ring);
	free(qp);
}
