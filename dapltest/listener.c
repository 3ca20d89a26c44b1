/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds free ports for a test, and waits for its connection requests. */
#include "dapltest/listener.h"

#include "dapltest/clock.h"
#include "dapltest/names.h"
#include "dapltest/report.h"

/* Version 6 starts no test further than this above the server's port. */
#define PORT_SPAN 999
#define SPARE_REQUESTS 8

DAT_RETURN create_service_point(DAT_IA_HANDLE ia, DAT_CONN_QUAL port, DAT_EP_HANDLE reserved,
				DAT_EVD_HANDLE evd, DAT_HANDLE *point)
{
	if (reserved)
		return dat_rsp_create(ia, port, reserved, evd, point);
	return dat_psp_create(ia, port, evd, DAT_PSP_CONSUMER_FLAG, point);
}

bool port_is_busy(DAT_RETURN status)
{
	DAT_RETURN type = DAT_GET_TYPE(status);

	return type == DAT_CONN_QUAL_IN_USE || type == DAT_CONN_QUAL_UNAVAILABLE ||
	       type == DAT_PORT_IN_USE;
}

void reject_waiting_requests(DAT_EVD_HANDLE evd)
{
	DAT_EVENT event;

	while (dat_evd_dequeue(evd, &event) == DAT_SUCCESS)
		dat_cr_reject(event.event_data.cr_arrival_event_data.cr_handle, 0, NULL);
}

void listener_free_point(struct listener *listener, uint32_t point)
{
	DAT_HANDLE handle = listener->points[point];

	if (handle && listener->reserved)
		dat_rsp_free(handle);
	else if (handle)
		dat_psp_free(handle);
	listener->points[point] = DAT_HANDLE_NULL;
}

static void free_points(struct listener *listener)
{
	while (listener->count)
		listener_free_point(listener, --listener->count);
}

/* On failure, the listener's count is that of the ports before the one that failed. */
static DAT_RETURN create_points(struct listener *listener, uint32_t count,
				const DAT_EP_HANDLE *reserved)
{
	DAT_IA_HANDLE ia = listener->session->adapter->ia;

	for (; listener->count < count; listener->count++) {
		uint32_t i = listener->count;
		DAT_RETURN status = create_service_point(ia, listener->session->first_port + i,
							 reserved ? reserved[i] : DAT_HANDLE_NULL,
							 listener->evd, &listener->points[i]);

		if (status != DAT_SUCCESS)
			return status;
	}
	return DAT_SUCCESS;
}

bool listener_open(struct listener *listener, uint32_t count, const DAT_EP_HANDLE *reserved)
{
	struct session *session = listener->session;
	struct port_range *ports = listener->ports;
	uint32_t passed_over = 0;
	DAT_RETURN status;

	listener->reserved = reserved;
	if (!session_create_evd(session, count + SPARE_REQUESTS, DAT_EVD_CR_FLAG, &listener->evd))
		return false;

	pthread_mutex_lock(&ports->lock);
	do {
		uint32_t used;

		free_points(listener);
		if (ports->offset >= PORT_SPAN)
			ports->offset = 0;
		session->first_port = ports->server_port + 1 + ports->offset;
		status = create_points(listener, count, reserved);
		used = listener->count + (status != DAT_SUCCESS);
		ports->offset += used;
		passed_over += used;
		if (port_is_busy(status))
			debug("port %u is busy", session->first_port + listener->count);
	} while (port_is_busy(status) && passed_over < 2 * PORT_SPAN);
	pthread_mutex_unlock(&ports->lock);

	return session_check(session, reserved ? "dat_rsp_create" : "dat_psp_create", status);
}

bool listener_wait(struct listener *listener, DAT_CR_HANDLE *request, uint32_t *point)
{
	struct session *session = listener->session;
	uint64_t deadline = now_ns() + session->timeout_ns;
	DAT_EVENT event;
	const DAT_CR_ARRIVAL_EVENT_DATA *arrival = &event.event_data.cr_arrival_event_data;

	while (session_running(session) && now_ns() < deadline) {
		DAT_RETURN status = evd_wait(listener->evd, WAIT_SLICE_NS, &event);

		if (status == DAT_QUEUE_EMPTY) {
			if (link_ended(listener->control, 0))
				return session_fail(session, "accepting: the client went away (%s)",
						    event_name(listener->control->ending).text);
			continue;
		}
		if (!session_check(session, "dat_evd_wait", status))
			return false;

		*request = arrival->cr_handle;
		*point = (uint32_t)(arrival->conn_qual - session->first_port);
		if (*point < listener->count && listener->points[*point])
			return true;
		dat_cr_reject(*request, 0, NULL);
	}
	return session_fail(session, "accepting: no connection within %g s (DAT_TIMEOUT_EXPIRED)",
			    to_seconds(session->timeout_ns));
}

bool listener_accept(struct listener *listener, struct link *link)
{
	DAT_CR_HANDLE request = DAT_HANDLE_NULL;
	uint32_t point;

	return listener_wait(listener, &request, &point) && link_accept(link, request, false);
}

void listener_close(struct listener *listener)
{
	free_points(listener);
	if (!listener->evd)
		return;
	reject_waiting_requests(listener->evd);
	dat_evd_free(listener->evd);
	listener->evd = DAT_HANDLE_NULL;
}
