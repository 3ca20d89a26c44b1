/* SPDX-License-Identifier: BSD-2-Clause */
/* Posts transfers and collects their completions. This is the path that the benchmarks time. */
#include <inttypes.h>
#include <sched.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/link.h"
#include "dapltest/names.h"

#define POLLS_PER_CLOCK_READ 128
#define LEAST_PATIENCE_NS NS_PER_US
#define MOST_PATIENCE_NS (128 * NS_PER_US)
/* A yield that takes longer than this has let another thread run. */
#define IDLE_YIELD_NS (4 * NS_PER_US)

struct transfer transfer_operation(const struct buffer *buffer, size_t offset,
				   const struct operation *operation, size_t stride)
{
	struct transfer transfer = { .type = operation->type,
				     .length = operation_length(operation) };

	/* Some adapters read a segment length of 0 as 2 GiB, so an empty message has no segment. */
	transfer.segments = transfer.length ? (DAT_COUNT)operation->segments : 0;
	for (DAT_COUNT i = 0; i < transfer.segments; i++)
		transfer.local[i] = (DAT_LMR_TRIPLET){
			.virtual_address = (uintptr_t)buffer->bytes + offset + (size_t)i * stride,
			.segment_length = operation->segment_size,
			.lmr_context = buffer->lmr_context,
		};
	return transfer;
}

struct transfer transfer_message(const struct buffer *buffer, size_t offset, uint32_t length)
{
	const struct operation send = { .type = TRANSFER_SEND,
					.segment_size = length,
					.segments = 1 };

	return transfer_operation(buffer, offset, &send, 0);
}

void transfer_aim(struct transfer *transfer, struct descriptor target)
{
	transfer->remote = (DAT_RMR_TRIPLET){ .virtual_address = target.address,
					      .segment_length = transfer->length,
					      .rmr_context = target.context };
}

static bool is_completion(const DAT_EVENT *event)
{
	/* An old provider may deliver a flushed receive as an extension event. */
	return event->event_number == DAT_DTO_COMPLETION_EVENT ||
	       event->event_number == DAT_IB_EXTENSION_RANGE_BASE;
}

/* A flush only says that something else went wrong first. */
static DAT_DTO_COMPLETION_STATUS first_cause(const struct link *link)
{
	const DAT_EVD_HANDLE evds[] = { link->request_evd, link->receive_evd };
	DAT_EVENT event;

	for (size_t i = 0; i < ARRAY_SIZE(evds); i++)
		while (dat_evd_dequeue(evds[i], &event) == DAT_SUCCESS)
			if (event.event_data.dto_completion_event_data.status > DAT_DTO_ERR_FLUSHED)
				return event.event_data.dto_completion_event_data.status;
	return DAT_DTO_ERR_FLUSHED;
}

static __attribute__((cold)) bool fail_transfer(struct link *link, DAT_DTO_COMPLETION_STATUS status)
{
	if (!session_running(link->session))
		return false;
	if (status == DAT_DTO_ERR_FLUSHED)
		status = first_cause(link);
	link->session->peer_lost = true;

	if (status == DAT_DTO_ERR_TRANSPORT)
		return link_fail(link, "lost the peer: it no longer answers (%s)",
				 dto_status_name(status).text);
	if (status != DAT_DTO_ERR_FLUSHED)
		return link_fail(link, "the transfer failed (%s)", dto_status_name(status).text);
	return link_fail(link, "lost the peer: it disconnected or died (%s)",
			 link_ended(link, now_ns() + GRACE_NS) ? event_name(link->ending).text
							       : dto_status_name(status).text);
}

static __attribute__((cold)) bool fail_post(struct link *link, const char *call, DAT_RETURN status)
{
	/* An endpoint that is being disconnected refuses posts. */
	if (DAT_GET_TYPE(status) == DAT_INVALID_STATE && link_ended(link, now_ns() + GRACE_NS))
		return fail_transfer(link, DAT_DTO_ERR_FLUSHED);
	return link_check(link, call, status);
}

bool link_post(struct link *link, struct transfer *transfer, DAT_COMPLETION_FLAGS flags)
{
	DAT_DTO_COOKIE cookie = { .as_64 = ++link->requests_posted };
	DAT_RETURN status;

	if (transfer->type == TRANSFER_SEND) {
		status = dat_ep_post_send(link->ep, transfer->segments, transfer->local, cookie,
					  flags);
		return status == DAT_SUCCESS || fail_post(link, "dat_ep_post_send", status);
	}
	if (transfer->type == TRANSFER_WRITE) {
		status = dat_ep_post_rdma_write(link->ep, transfer->segments, transfer->local,
						cookie, &transfer->remote, flags);
		return status == DAT_SUCCESS || fail_post(link, "dat_ep_post_rdma_write", status);
	}
	status = dat_ep_post_rdma_read(link->ep, transfer->segments, transfer->local, cookie,
				       &transfer->remote, flags);
	return status == DAT_SUCCESS || fail_post(link, "dat_ep_post_rdma_read", status);
}

bool link_post_receive(struct link *link, struct transfer *transfer)
{
	DAT_DTO_COOKIE cookie = { .as_64 = ++link->receives_posted };
	DAT_RETURN status = dat_ep_post_recv(link->ep, transfer->segments, transfer->local, cookie,
					     DAT_COMPLETION_DEFAULT_FLAG);

	return status == DAT_SUCCESS || fail_post(link, "dat_ep_post_recv", status);
}

static inline DAT_RETURN poll_briefly(DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	for (int i = 0; i < POLLS_PER_CLOCK_READ; i++) {
		DAT_RETURN status = dat_evd_dequeue(evd, event);

		if (DAT_GET_TYPE(status) != DAT_QUEUE_EMPTY)
			return status;
	}
	return DAT_QUEUE_EMPTY;
}

/*
 * Polls for one slice. The peer may need this very CPU, so polling yields it now and then: soon
 * if the last yield let someone run, and ever more rarely if it only cost a system call.
 */
static DAT_RETURN poll_slice(struct link *link, DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	uint64_t began = now_ns();
	uint64_t yielded = began;

	for (uint64_t now = began; now - began < WAIT_SLICE_NS; now = now_ns()) {
		DAT_RETURN status;

		if (now - yielded >= link->patience_ns) {
			sched_yield();
			yielded = now_ns();
			link->patience_ns = yielded - now > IDLE_YIELD_NS
						    ? 0
						    : MIN(2 * link->patience_ns + LEAST_PATIENCE_NS,
							  MOST_PATIENCE_NS);
		}
		status = poll_briefly(evd, event);
		if (status != DAT_QUEUE_EMPTY)
			return status;
	}
	return DAT_QUEUE_EMPTY;
}

static __attribute__((noinline)) bool await_event(struct link *link, DAT_EVD_HANDLE evd,
						  DAT_EVENT *event)
{
	uint64_t deadline = 0;

	for (;;) {
		DAT_RETURN status = link->poll ? poll_slice(link, evd, event)
					       : evd_wait(evd, WAIT_SLICE_NS, event);

		if (status != DAT_QUEUE_EMPTY)
			return link_check(link, link->poll ? "dat_evd_dequeue" : "dat_evd_wait",
					  status);
		if (!session_running(link->session))
			return false;
		/* A last completion may trail the disconnect, so that counts one slice later. */
		if (link->ending)
			return fail_transfer(link, DAT_DTO_ERR_FLUSHED);
		if (link_ended(link, 0))
			continue;

		if (!deadline)
			deadline = now_ns() + link->timeout_ns - WAIT_SLICE_NS;
		if (now_ns() >= deadline)
			return link_time_out(link);
	}
}

static __attribute__((cold)) bool fail_completion(struct link *link, const DAT_EVENT *event,
						  uint32_t length)
{
	const DAT_DTO_COMPLETION_EVENT_DATA *done = &event->event_data.dto_completion_event_data;

	if (is_completion(event) && done->status != DAT_DTO_SUCCESS)
		return fail_transfer(link, done->status);
	if (event->event_number != DAT_DTO_COMPLETION_EVENT)
		return link_fail(link, "unexpected event: %s",
				 event_name(event->event_number).text);
	if (done->transfered_length != length)
		return link_fail(link, "expected %u bytes, but %u were transferred", length,
				 done->transfered_length);
	return link_fail(link, "completion %" PRIu64 " is out of order or names another endpoint",
			 done->user_cookie.as_64);
}

/* Advances *@last to the next completion, whose number may be no more than @most. */
static inline bool complete(struct link *link, DAT_EVD_HANDLE evd, uint32_t length, uint64_t *last,
			    uint64_t most)
{
	DAT_EVENT event;
	const DAT_DTO_COMPLETION_EVENT_DATA *done = &event.event_data.dto_completion_event_data;

	if ((!link->poll || poll_briefly(evd, &event) != DAT_SUCCESS) &&
	    !await_event(link, evd, &event))
		return false;

	if (event.event_number != DAT_DTO_COMPLETION_EVENT || done->status != DAT_DTO_SUCCESS ||
	    done->ep_handle != link->ep || done->transfered_length != length ||
	    done->user_cookie.as_64 <= *last || done->user_cookie.as_64 > most)
		return fail_completion(link, &event, length);
	*last = done->user_cookie.as_64;
	return true;
}

bool link_reap(struct link *link, uint32_t length)
{
	return complete(link, link->request_evd, length, &link->requests_done,
			link->requests_posted);
}

bool link_receive(struct link *link, uint32_t length)
{
	return complete(link, link->receive_evd, length, &link->receives_done,
			link->receives_done + 1);
}

bool link_transfer(struct link *link, struct transfer *transfer)
{
	return link_post(link, transfer, DAT_COMPLETION_DEFAULT_FLAG) &&
	       link_reap(link, transfer->length);
}

bool link_send_last(struct link *link, struct transfer *transfer)
{
	uint64_t deadline = now_ns() + link->timeout_ns;
	DAT_EVENT event;
	const DAT_DTO_COMPLETION_EVENT_DATA *done = &event.event_data.dto_completion_event_data;
	DAT_RETURN status;

	if (!link_post(link, transfer, DAT_COMPLETION_DEFAULT_FLAG))
		return false;

	while ((status = evd_wait(link->request_evd, WAIT_SLICE_NS, &event)) == DAT_QUEUE_EMPTY) {
		if (link_ended(link, 0))
			return true;
		if (!session_running(link->session))
			return false;
		if (now_ns() >= deadline)
			return link_time_out(link);
	}
	return link_check(link, "dat_evd_wait", status) &&
	       (done->status <= DAT_DTO_ERR_FLUSHED || fail_transfer(link, done->status));
}
