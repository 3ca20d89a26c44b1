/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The endpoint's state machine. Consumer calls, the manager's reports and the timer all run under
 * the device's mutex, so an attempt ends in exactly one event, and so does a connection.
 */
#include "dapl/cr.h"
#include "dapl/ep.h"
#include "dapl/log.h"
#include "dapl/resolution.h"

/* A drain polls, because the completion events are the consumer's. */
enum {
	FIRST_POLL_MS = 1,
	LONGEST_POLL_MS = 32
};
/* The peer's farewell can overtake its acknowledgement of our last request. */
enum {
	LINGER_MS = 50
};

/* A queue pair that flushes unasked is dead, but its manager may be about to say why. */
enum {
	EXPLANATION_MS = 500
};

static void post_event(struct dapl_ep *ep, DAT_EVENT_NUMBER number, uint32_t size)
{
	const DAT_EVENT event = {
		.event_number = number,
		.event_data.connect_event_data = { .ep_handle = ep,
						   .private_data_size = (DAT_COUNT)size,
						   .private_data = ep->private_data },
	};

	dapl_log(DAPL_LOG_EP, "EP %p to %s: connection event %#x", (void *)ep,
		 dapl_address_text(&ep->peer).text, number);
	ep->rejection_strayed = false;
	dapl_evd_post(ep->config.connect_evd, &event);
}

/* A consumer may read as much as the limit, whatever the size. */
static uint32_t keep_private_data(struct dapl_ep *ep, struct dapl_private_data data)
{
	const uint32_t size = MIN(data.size, (uint32_t)sizeof(ep->private_data));

	memset(ep->private_data, 0, sizeof(ep->private_data));
	if (size)
		memcpy(ep->private_data, data.bytes, size);
	return size;
}

static void tear_down(struct dapl_ep *ep)
{
	dapl_reactor_stop_timer(dapl_ep_reactor(ep), &ep->timer);
	dapl_reactor_stop_timer(dapl_ep_reactor(ep), &ep->probe_timer);
	dapl_ep_retire_qp(ep);
	dapl_reactor_cancel(dapl_ep_reactor(ep), &ep->failure_task);
	if (ep->connection)
		dapl_cm_release(ep->connection);
	ep->connection = NULL;
	ep->state = DAT_EP_STATE_DISCONNECTED;
}

static void conclude(struct dapl_ep *ep, DAT_EVENT_NUMBER event)
{
	const bool consumer_asked = ep->state == DAT_EP_STATE_DISCONNECT_PENDING;

	tear_down(ep);
	/* The peer may hang up over a failed transfer before the consumer has polled it. */
	if (event == DAT_CONNECTION_EVENT_DISCONNECTED && ep->failed && !consumer_asked)
		event = DAT_CONNECTION_EVENT_BROKEN;
	dapl_ep_count_outcome(ep, event, false);
	post_event(ep, event, 0);
}

/* For an EP that lives on. */
static void finish(struct dapl_ep *ep, DAT_EVENT_NUMBER event)
{
	conclude(ep, event);
	/* Consumers of DAPL 2.1.10 wait for this sign that the EP has let go of its SRQ. */
	if (ep->config.srq)
		dapl_ia_report(ep->object.ia, DAT_ASYNC_ERROR_EP_BROKEN, ep, DAT_EP_OTHER_ERROR);
}

static void continue_drain(struct dapl_ep *ep)
{
	const uint64_t patience =
		dapl_device_of(&ep->object)->settings.disconnect_timeout_ms * DAPL_MILLISECOND;
	const uint32_t outstanding = dapl_ep_poll_requests(ep);
	struct dapl_drain *const drain = &ep->drain;
	const uint64_t now = dapl_now();

	if (outstanding != drain->outstanding && !drain->peer_left)
		drain->deadline = now + patience;
	drain->outstanding = outstanding;
	if (!outstanding || ep->failed || now >= drain->deadline) {
		finish(ep, DAT_CONNECTION_EVENT_DISCONNECTED);
		return;
	}
	drain->interval = MIN(MAX(2 * drain->interval, FIRST_POLL_MS * DAPL_MILLISECOND),
			      LONGEST_POLL_MS * DAPL_MILLISECOND);
	dapl_reactor_start_timer(dapl_ep_reactor(ep), &ep->timer,
				 MIN(now + drain->interval, drain->deadline));
}

static void timer_expired(struct dapl_timer *timer)
{
	struct dapl_ep *const ep = container_of(timer, struct dapl_ep, timer);

	if (ep->state == DAT_EP_STATE_ACTIVE_CONNECTION_PENDING)
		finish(ep, DAT_CONNECTION_EVENT_TIMED_OUT);
	else if (ep->state == DAT_EP_STATE_COMPLETION_PENDING)
		finish(ep, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
	else if (ep->state == DAT_EP_STATE_DISCONNECT_PENDING || ep->drain.peer_left)
		continue_drain(ep);
	else
		finish(ep, DAT_CONNECTION_EVENT_BROKEN);
}

/* On a common beat, so that all the endpoints of a device cost one wake-up. */
static void schedule_probe(struct dapl_ep *ep)
{
	const uint64_t period =
		dapl_device_of(&ep->object)->settings.peer_timeout_s * DAPL_SECOND / 2;

	dapl_reactor_start_timer(dapl_ep_reactor(ep), &ep->probe_timer,
				 (dapl_now() / period + 1) * period);
}

static void probe_peer(struct dapl_timer *timer)
{
	struct dapl_ep *const ep = container_of(timer, struct dapl_ep, probe_timer);

	if (ep->state != DAT_EP_STATE_CONNECTED || ep->drain.peer_left)
		return;
	dapl_ep_probe(ep);
	schedule_probe(ep);
}

static void break_if_failed(struct dapl_task *task)
{
	struct dapl_ep *const ep = container_of(task, struct dapl_ep, failure_task);

	if (!ep->connection)
		return;
	if (!ep->failed) {
		if (ep->flushed && ep->state == DAT_EP_STATE_CONNECTED && !ep->timer.running)
			dapl_reactor_start_timer(dapl_ep_reactor(ep), &ep->timer,
						 dapl_now() + EXPLANATION_MS * DAPL_MILLISECOND);
		return;
	}
	/* A consumer that has asked to disconnect may wait for that event and no other. */
	finish(ep, ep->state == DAT_EP_STATE_DISCONNECT_PENDING ? DAT_CONNECTION_EVENT_DISCONNECTED
								: DAT_CONNECTION_EVENT_BROKEN);
}

void dapl_ep_note_failure(struct dapl_ep *ep, DAT_DTO_COMPLETION_STATUS status)
{
	dapl_log(DAPL_LOG_DTO_ERROR, "EP %p: a transfer failed with status %d", (void *)ep, status);
	if (status == DAT_DTO_ERR_FLUSHED)
		ep->flushed = true;
	else
		ep->failed = true;
	dapl_reactor_defer(dapl_ep_reactor(ep), &ep->failure_task);
}

DAPL_COLD void dapl_ep_settle_failure(DAT_HANDLE handle)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return;

	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));

	break_if_failed(&ep->failure_task);
}

void dapl_ep_faulted(struct dapl_ep *ep)
{
	dapl_count(ep->object.ia, DCNT_IA_ASYNC_QP_ERROR);
	dapl_ia_report(ep->object.ia, DAT_ASYNC_ERROR_EP_BROKEN, ep, DAT_EP_OTHER_ERROR);
	ep->failed = true;
	break_if_failed(&ep->failure_task);
}

void dapl_ep_init_connection(struct dapl_ep *ep)
{
	ep->timer.expired = timer_expired;
	ep->probe_timer.expired = probe_peer;
	ep->failure_task.run = break_if_failed;
	ep->drain = (struct dapl_drain){};
	ep->failed = false;
	ep->flushed = false;
	ep->link_name = NULL;
	memset(&ep->peer, 0, sizeof(ep->peer));
	ep->local_qualifier = ep->remote_qualifier = 0;
	ep->state = DAT_EP_STATE_UNCONNECTED;
}

void dapl_connection_established(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct dapl_ep *const ep = connection->ep;
	const bool active = ep->state == DAT_EP_STATE_ACTIVE_CONNECTION_PENDING;

	if (connection->resolution) {
		dapl_resolution_conclude(connection->resolution, DAT_CONNECTION_EVENT_ESTABLISHED,
					 data);
		return;
	}
	dapl_reactor_stop_timer(dapl_ep_reactor(ep), &ep->timer);
	ep->local_qualifier = connection->local_qualifier;
	ep->remote_qualifier = connection->remote_qualifier;
	ep->link_name = connection->link_name;
	dapl_ep_open_requests(ep);
	ep->state = DAT_EP_STATE_CONNECTED;
	if (dapl_device_of(&ep->object)->capabilities.needs_probes)
		schedule_probe(ep);
	dapl_ep_count_outcome(ep, DAT_CONNECTION_EVENT_ESTABLISHED, active);
	/* MVAPICH2 knows the passive side by its lack of private data. */
	post_event(ep, DAT_CONNECTION_EVENT_ESTABLISHED,
		   keep_private_data(ep, active ? data : DAPL_NO_DATA));
	dapl_ep_check_watermarks(ep);
}

void dapl_connection_rejected(struct dapl_connection *connection, struct dapl_private_data data)
{
	if (connection->resolution) {
		dapl_resolution_conclude(connection->resolution, DAT_CONNECTION_EVENT_PEER_REJECTED,
					 data);
		return;
	}

	struct dapl_ep *const ep = connection->ep;
	const uint32_t size = keep_private_data(ep, data);

	tear_down(ep);
	dapl_ep_count_outcome(ep, DAT_CONNECTION_EVENT_PEER_REJECTED, true);
	post_event(ep, DAT_CONNECTION_EVENT_PEER_REJECTED, size);
}

void dapl_connection_ended(struct dapl_connection *connection, DAT_EVENT_NUMBER event)
{
	struct dapl_ep *const ep = connection->ep;

	if (!ep) {
		dapl_cr_abandon(connection->cr);
	} else if (connection->resolution) {
		dapl_resolution_conclude(connection->resolution, event, DAPL_NO_DATA);
	} else if (event != DAT_CONNECTION_EVENT_DISCONNECTED) {
		finish(ep, event);
	} else {
		dapl_count(ep->object.ia, DCNT_IA_CM_DREQ_RX);
		ep->drain = (struct dapl_drain){
			.peer_left = true, .deadline = dapl_now() + LINGER_MS * DAPL_MILLISECOND
		};
		continue_drain(ep);
	}
}

void dapl_ep_accept(struct dapl_ep *ep, struct dapl_connection *connection,
		    struct dapl_private_data data)
{
	const uint32_t timeout_ms = dapl_device_of(&ep->object)->settings.handshake_timeout_ms;

	ep->state = DAT_EP_STATE_COMPLETION_PENDING;
	ep->connection = connection;
	if (connection) {
		connection->ep = ep;
		connection->cr = NULL;
		ep->peer = connection->peer;
	}
	if (connection && dapl_cm_accept(connection, data))
		dapl_reactor_start_timer(dapl_ep_reactor(ep), &ep->timer,
					 dapl_now() + timeout_ms * DAPL_MILLISECOND);
	else
		finish(ep, DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR);
}

static void count_farewell(struct dapl_ep *ep)
{
	if (ep->state == DAT_EP_STATE_CONNECTED && !ep->drain.peer_left)
		dapl_count(ep->object.ia, DCNT_IA_CM_DREQ_TX);
}

void dapl_ep_abort(struct dapl_ep *ep)
{
	count_farewell(ep);
	if (ep->connection) {
		ep->state = DAT_EP_STATE_DISCONNECT_PENDING;
		conclude(ep, DAT_CONNECTION_EVENT_DISCONNECTED);
	} else {
		tear_down(ep);
	}
}

DAT_RETURN dapl_ep_disconnect(DAT_EP_HANDLE handle, DAT_CLOSE_FLAGS flags)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (flags != DAT_CLOSE_ABRUPT_FLAG && flags != DAT_CLOSE_GRACEFUL_FLAG)
		return DAPL_BAD_ARGUMENT(2);

	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));
	const bool graceful = flags == DAT_CLOSE_GRACEFUL_FLAG;

	if (dapl_ep_is_for_datagrams(ep))
		return DAT_SUCCESS;
	/* Both ends disconnect, so the peer may have been first. */
	if (!ep->connection)
		return ep->state == DAT_EP_STATE_DISCONNECTED ? DAT_SUCCESS
							      : dapl_ep_state_error(ep);
	dapl_count(ep, DCNT_EP_DISCONNECT);
	count_farewell(ep);
	if (graceful && ep->state == DAT_EP_STATE_CONNECTED) {
		ep->state = DAT_EP_STATE_DISCONNECT_PENDING;
		dapl_ep_close_requests(ep);
		continue_drain(ep);
	} else if (!graceful || ep->state != DAT_EP_STATE_DISCONNECT_PENDING) {
		ep->state = DAT_EP_STATE_DISCONNECT_PENDING;
		finish(ep, DAT_CONNECTION_EVENT_DISCONNECTED);
	}
	return DAT_SUCCESS;
}
