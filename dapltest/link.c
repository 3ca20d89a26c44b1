/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens, connects and closes links, and says where on one a failure happened. */
#include "dapltest/link.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/names.h"
#include "dapltest/report.h"

#define CONNECTION_EVENTS 8
#define READS_IN_FLIGHT 16

bool link_fail(struct link *link, const char *format, ...)
{
	char iteration[32] = "";
	char what[REASON_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	if (link->iteration)
		snprintf(iteration, sizeof(iteration), "iteration %u, ", link->iteration);
	return session_fail(link->session, "%s%s%s: %s", link->label, iteration, link->step, what);
}

bool link_check(struct link *link, const char *call, DAT_RETURN status)
{
	return status == DAT_SUCCESS || link_fail(link, "%s: %s", call, return_name(status).text);
}

bool link_time_out(struct link *link)
{
	return link_fail(link, "no answer within %g s (DAT_TIMEOUT_EXPIRED)",
			 to_seconds(link->timeout_ns));
}

bool link_validate(struct link *link, const uint8_t *actual, const uint8_t *expected, size_t length,
		   size_t offset)
{
	size_t i = 0;

	if (!memcmp(actual, expected, length))
		return true;
	while (i < length - 1 && actual[i] == expected[i])
		i++;
	return link_fail(link, "Validation Error at offset %zu: expected 0x%02x, actual 0x%02x",
			 offset + i, expected[i], actual[i]);
}

static bool create_endpoint(struct link *link, uint32_t requests, uint32_t receives)
{
	struct session *session = link->session;
	const DAT_IA_ATTR *limits = &session->adapter->limits;
	const DAT_EP_ATTR attributes = {
		.service_type = DAT_SERVICE_TYPE_RC,
		.max_message_size = limits->max_message_size,
		.max_rdma_size = limits->max_rdma_size,
		.max_recv_dtos = (DAT_COUNT)receives,
		.max_request_dtos = (DAT_COUNT)requests,
		.max_recv_iov = MIN(limits->max_iov_segments_per_dto, MAX_SEGMENTS),
		.max_request_iov = MIN(limits->max_iov_segments_per_dto, MAX_SEGMENTS),
		.max_rdma_read_iov = MIN(limits->max_iov_segments_per_rdma_read, MAX_SEGMENTS),
		.max_rdma_write_iov = MIN(limits->max_iov_segments_per_rdma_write, MAX_SEGMENTS),
		.max_rdma_read_in = MIN(limits->max_rdma_read_per_ep_in, READS_IN_FLIGHT),
		.max_rdma_read_out = MIN(limits->max_rdma_read_per_ep_out, READS_IN_FLIGHT),
	};

	if (MAX(requests, receives) > (uint32_t)limits->max_dto_per_ep)
		return session_fail(session, "the test needs a queue of %u, but %s allows %d",
				    MAX(requests, receives), session->adapter->name,
				    limits->max_dto_per_ep);

	return session_create_evd(session, CONNECTION_EVENTS, DAT_EVD_CONNECTION_FLAG,
				  &link->connection_evd) &&
	       session_check(session, "dat_ep_create",
			     dat_ep_create(session->adapter->ia, session->pz, link->receive_evd,
					   link->request_evd, link->connection_evd, &attributes,
					   &link->ep));
}

bool link_open(struct link *link, struct session *session, uint32_t requests, uint32_t receives)
{
	*link = (struct link){ .session = session,
			       .timeout_ns = session->timeout_ns,
			       .step = "setting up" };

	return session_create_evd(session, receives, DAT_EVD_DTO_FLAG, &link->receive_evd) &&
	       session_create_evd(session, requests, DAT_EVD_DTO_FLAG, &link->request_evd) &&
	       create_endpoint(link, requests, receives);
}

bool link_open_idle(struct link *link, const struct link *lender)
{
	*link = (struct link){ .session = lender->session,
			       .receive_evd = lender->receive_evd,
			       .request_evd = lender->request_evd,
			       .borrows_evds = true,
			       .timeout_ns = lender->timeout_ns,
			       .step = "making an idle connection" };

	return create_endpoint(link, 1, 1);
}

void link_close(struct link *link)
{
	if (link->connected && !link_ended(link, 0) &&
	    dat_ep_disconnect(link->ep, DAT_CLOSE_ABRUPT_FLAG) == DAT_SUCCESS)
		link_ended(link, now_ns() + GRACE_NS);
	if (link->ep)
		dat_ep_free(link->ep);
	if (link->connection_evd)
		dat_evd_free(link->connection_evd);
	if (link->request_evd && !link->borrows_evds)
		dat_evd_free(link->request_evd);
	if (link->receive_evd && !link->borrows_evds)
		dat_evd_free(link->receive_evd);
	*link = (struct link){ 0 };
}

DAT_RETURN evd_wait(DAT_EVD_HANDLE evd, uint64_t ns, DAT_EVENT *event)
{
	DAT_RETURN status;
	DAT_COUNT more;

	if (ns)
		status = dat_evd_wait(evd, (DAT_TIMEOUT)howmany(ns, NS_PER_US), 1, event, &more);
	else
		status = dat_evd_dequeue(evd, event);

	switch (DAT_GET_TYPE(status)) {
	case DAT_QUEUE_EMPTY:
	case DAT_TIMEOUT_EXPIRED:
	case DAT_INTERRUPTED_CALL:
		return DAT_QUEUE_EMPTY;
	default:
		return status;
	}
}

static const char *explain_ending(DAT_EVENT_NUMBER event)
{
	switch (event) {
	case DAT_CONNECTION_EVENT_PEER_REJECTED:
		return "the server turned us away";
	case DAT_CONNECTION_EVENT_NON_PEER_REJECTED:
		return "no server is listening there with this provider";
	case DAT_CONNECTION_EVENT_UNREACHABLE:
	case DAT_CONNECTION_EVENT_TIMED_OUT:
		return "no server answers there";
	default:
		return "the connection was not made";
	}
}

static bool await_established(struct link *link)
{
	/* The provider's own timeout, which says more, gets the chance to come first. */
	uint64_t deadline = now_ns() + link->timeout_ns + WAIT_SLICE_NS;
	DAT_RETURN status;
	DAT_EVENT event;

	while ((status = evd_wait(link->connection_evd, WAIT_SLICE_NS, &event)) ==
	       DAT_QUEUE_EMPTY) {
		if (!session_running(link->session))
			return false;
		if (now_ns() > deadline)
			return link_time_out(link);
	}
	if (!link_check(link, "dat_evd_wait", status))
		return false;

	debug("%s%s: %s", link->label, link->step, event_name(event.event_number).text);
	link->connected = event.event_number == DAT_CONNECTION_EVENT_ESTABLISHED;
	if (!link->connected)
		link->ending = event.event_number;
	return link->connected;
}

bool link_connect(struct link *link, uint32_t port, uint32_t qos, const char *greeting)
{
	struct sockaddr *server = (struct sockaddr *)&link->session->server_address;
	char private_data[sizeof(WIRE_GREETING)];
	int length = snprintf(private_data, sizeof(private_data), "%s", greeting ? greeting : "");
	DAT_RETURN status;

	link->step = "connecting";
	status =
		dat_ep_connect(link->ep, server, port, (DAT_TIMEOUT)(link->timeout_ns / NS_PER_US),
			       length, length ? private_data : NULL, qos, DAT_CONNECT_DEFAULT_FLAG);
	if (DAT_GET_TYPE(status) == DAT_MODEL_NOT_SUPPORTED && qos != DAT_QOS_BEST_EFFORT)
		return link_fail(link, "the provider does not offer that quality of service (%s)",
				 return_name(status).text);
	if (!link_check(link, "dat_ep_connect", status))
		return false;

	return await_established(link) ||
	       link_fail(link, "port %u: %s (%s)", port, explain_ending(link->ending),
			 event_name(link->ending).text);
}

bool link_accept(struct link *link, DAT_CR_HANDLE request, bool reserved)
{
	link->step = "accepting";
	return link_check(link, "dat_cr_accept",
			  dat_cr_accept(request, reserved ? DAT_HANDLE_NULL : link->ep, 0, NULL)) &&
	       (await_established(link) ||
		link_fail(link, "the client went away (%s)", event_name(link->ending).text));
}

bool link_ended(struct link *link, uint64_t deadline_ns)
{
	while (!link->ending) {
		uint64_t now = now_ns();
		uint64_t left = deadline_ns > now ? deadline_ns - now : 0;
		DAT_EVENT event;
		DAT_RETURN status = evd_wait(link->connection_evd, left, &event);

		if (status == DAT_SUCCESS)
			link->ending = event.event_number;
		else if (status != DAT_QUEUE_EMPTY || !left)
			return false;
	}
	return true;
}

void link_report_medium(const struct link *link)
{
	DAT_EP_PARAM parameters = { 0 };
	const char *medium;

	if (dat_ep_query(link->ep, DAT_EP_FIELD_ALL, &parameters) != DAT_SUCCESS)
		return;
	medium = find_attribute(parameters.ep_attr.ep_provider_specific,
				parameters.ep_attr.ep_provider_specific_count, "DAT_SOFT_LINK");
	if (medium) {
		say("Link: %s", medium);
		report_set("link", json_text(medium));
	}
}
