/* SPDX-License-Identifier: BSD-2-Clause */
/* Passes a device's asynchronous events on to the core, if they are errors. */
#include "dapl/log.h"
#include "openib_common/gid.h"

/*
 * An object has no context if it is a leftover that the consumer has freed, or one of UCM's own
 * queues, whose failure shows in their completions.
 */
static void dispatch(struct dapl_nic *nic, const struct ibv_async_event *event)
{
	const char *const name = ibv_get_device_name(nic->context->device);
	const char *const what = ibv_event_type_str(event->event_type);

	dapl_log(DAPL_LOG_DEVICE, "%s: %s", name, what);
	switch (event->event_type) {
	case IBV_EVENT_CQ_ERR:
		if (!event->element.cq->cq_context)
			break;
		dapl_log(DAPL_LOG_ERROR, "%s: an EVD overflowed; it needs a greater length", name);
		dapl_evd_overran(event->element.cq->cq_context);
		break;
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
		if (event->element.qp->qp_context)
			dapl_ep_faulted(event->element.qp->qp_context);
		break;
	case IBV_EVENT_SRQ_ERR:
		if (event->element.srq->srq_context)
			dapl_srq_faulted(event->element.srq->srq_context);
		break;
	case IBV_EVENT_SRQ_LIMIT_REACHED:
		if (event->element.srq->srq_context)
			dapl_srq_ran_low(event->element.srq->srq_context);
		break;
	case IBV_EVENT_PORT_ERR:
	case IBV_EVENT_DEVICE_FATAL:
		if (event->event_type == IBV_EVENT_PORT_ERR && event->element.port_num != nic->port)
			break;
		dapl_log(DAPL_LOG_ERROR, "%s port %u: %s", name, nic->port, what);
		if (event->event_type == IBV_EVENT_DEVICE_FATAL)
			dapl_device_died(nic->device);
		else
			dapl_device_faulted(nic->device);
		break;
	case IBV_EVENT_PORT_ACTIVE:
	case IBV_EVENT_LID_CHANGE:
		/* New connections must name the new LID. */
		ibv_query_port(nic->context, nic->port, &nic->port_attributes);
		if (dapl_manager.has_ib_addresses)
			nic->device->address.ib.lid = htons(nic->port_attributes.lid);
		break;
	case IBV_EVENT_GID_CHANGE:
		if (nic->gids)
			verbs_read_gids(nic);
		break;
	default:
		break;
	}
}

void verbs_handle_async_events(struct dapl_watch *watch)
{
	struct dapl_nic *const nic = container_of(watch, struct dapl_nic, async_events);
	struct ibv_async_event event;

	if (ibv_get_async_event(nic->context, &event)) {
		/* The descriptor of a removed device stays readable. */
		if (errno != EAGAIN)
			dapl_reactor_unwatch(&nic->device->reactor, watch);
		return;
	}
	/* First, or destroying the object would wait for it. The mutex keeps the object alive. */
	ibv_ack_async_event(&event);
	dispatch(nic, &event);
}
