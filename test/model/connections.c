/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Makes and ends connections. An attempt ends in exactly one event, and so does a connection, and
 * neither fails unless something that the episode did can explain it.
 */
#include <stdio.h>
#include <string.h>

#include "model.h"

enum {
	FIRST_QUALIFIER = 24100
};

static DAT_CONN_QUAL qualifier_of(const struct side *side, size_t which)
{
	return FIRST_QUALIFIER + 2 * (DAT_CONN_QUAL)(side - sides) + which;
}

void toggle_listener(struct side *side, size_t which)
{
	GUARD(&side->listening);
	DAT_PSP_HANDLE *const psp = &side->psps[which];

	if (*psp) {
		CHECK_OK(dat_psp_free(*psp));
		*psp = NULL;
		return;
	}

	const DAT_RETURN status =
		dat_psp_create(side->ia, qualifier_of(side, which), side->evds[CR_EVD].handle,
			       DAT_PSP_CONSUMER_FLAG, psp);

	/* The RDMA CM keeps a port for as long as a connection that came through it lives. */
	if (!which || DAT_GET_TYPE(status) != DAT_CONN_QUAL_IN_USE)
		CHECK_OK(status);
}

static bool has_cause_to_end(const struct life *life)
{
	return life->told_to_end || life->rejected ||
	       (!life->established && (life->timeout_at || life->may_be_refused));
}

bool may_end(const struct life *life)
{
	return has_cause_to_end(life) || (life->peer && has_cause_to_end(life->peer));
}

/* All private data is the index of a life. */
static struct life *life_named_in(const void *bytes, DAT_COUNT size)
{
	uint32_t index;

	CHECK(size >= (DAT_COUNT)sizeof(index));
	memcpy(&index, bytes, sizeof(index));
	CHECK(index < life_count);
	return &lives[index];
}

void connect_endpoint(struct endpoint *endpoint)
{
	GUARD(&endpoint->connecting);
	struct life *const life = endpoint->life;
	const struct side *const server = other_side(life->side);
	const size_t listener = !random_below(6);
	const DAT_TIMEOUT timeout =
		random_below(3) ? DAT_TIMEOUT_INFINITE : 1 + random_below(1U << random_below(18));
	const bool is_first = !life->attempted;

	if (is_first) {
		pthread_mutex_lock(&model_lock);
		life->attempted = life->active = true;
		life->may_be_refused = listener;
		life->timeout_at = timeout == DAT_TIMEOUT_INFINITE ? 0 : now_us() + timeout;
		totals->attempts++;
		pthread_mutex_unlock(&model_lock);
	}

	const DAT_RETURN status =
		dat_ep_connect(life->ep, server->attributes.ia_address_ptr,
			       qualifier_of(server, listener), timeout, sizeof(life->index),
			       &life->index, DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG);

	CHECK_ON(life, DAT_GET_TYPE(status) == (is_first ? DAT_SUCCESS : DAT_INVALID_STATE));
}

void disconnect_endpoint(struct endpoint *endpoint)
{
	GUARD(&endpoint->connecting);
	struct life *const life = endpoint->life;

	pthread_mutex_lock(&model_lock);
	life->told_to_end |= life->attempted;
	pthread_mutex_unlock(&model_lock);

	const DAT_RETURN status = dat_ep_disconnect(
		life->ep, random_below(2) ? DAT_CLOSE_GRACEFUL_FLAG : DAT_CLOSE_ABRUPT_FLAG);

	CHECK_ON(life, DAT_GET_TYPE(status) == (life->attempted ? DAT_SUCCESS : DAT_INVALID_STATE));
}

void check_request(struct side *side, DAT_CR_HANDLE cr, const DAT_CR_PARAM *parameters)
{
	struct life *const life =
		life_named_in(parameters->private_data, parameters->private_data_size);

	CHECK_ON(life, life->active && !life->requested && life->side == other_side(side));
	life->requested = true;
	side->requests[side->request_count++] = (struct request){ cr, life };
}

/* Any that is waiting, which is then noted as accepted by the life, or rejected if that is null. */
static struct request answer_request(struct side *side, struct life *acceptor)
{
	GUARD(&model_lock);

	if (!side->request_count)
		return (struct request){};

	struct request *const place = &side->requests[random_below(side->request_count)];
	const struct request request = *place;

	*place = side->requests[--side->request_count];
	request.requester->rejected = !acceptor;
	request.requester->peer = acceptor;
	if (acceptor) {
		acceptor->attempted = true;
		acceptor->peer = request.requester;
		totals->attempts++;
	}
	return request;
}

void accept_request(struct endpoint *endpoint)
{
	GUARD(&endpoint->connecting);
	struct life *const life = endpoint->life;

	if (life->attempted)
		return;

	const struct request request = answer_request(life->side, life);

	if (request.cr)
		CHECK_OK(dat_cr_accept(request.cr, life->ep, sizeof(life->index), &life->index));
}

void reject_request(struct side *side)
{
	const struct request request = answer_request(side, NULL);

	if (request.cr)
		CHECK_OK(dat_cr_reject(request.cr, sizeof(request.requester->index),
				       &request.requester->index));
}

/* An event's private data lives in the endpoint, so it is gone once that is reset or freed. */
static bool names(const struct life *life, const DAT_EVENT *event, const struct life *named)
{
	const DAT_CONNECTION_EVENT_DATA *const data = &event->event_data.connect_event_data;

	return life->retired || life_named_in(data->private_data, data->private_data_size) == named;
}

static bool is_explained(const struct life *life, const DAT_EVENT *event)
{
	switch (event->event_number) {
	case DAT_CONNECTION_EVENT_ESTABLISHED:
		return !life->established && life->peer &&
		       (!life->active || names(life, event, life->peer));
	case DAT_CONNECTION_EVENT_PEER_REJECTED:
		return life->rejected && names(life, event, life);
	case DAT_CONNECTION_EVENT_TIMED_OUT:
		return !life->established && life->timeout_at && now_us() >= life->timeout_at;
	case DAT_CONNECTION_EVENT_NON_PEER_REJECTED:
	case DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR:
		return !life->established && may_end(life);
	case DAT_CONNECTION_EVENT_DISCONNECTED:
		return life->told_to_end || (life->established && may_end(life));
	case DAT_CONNECTION_EVENT_BROKEN:
		return may_end(life);
	default:
		return false;
	}
}

/* A handle outlives a reset, so its events are for the oldest of its lives that lacks one. */
void check_connection_event(const struct side *side, const DAT_EVENT *event)
{
	DAT_EP_HANDLE ep = event->event_data.connect_event_data.ep_handle;
	struct life *life = lives;

	while (life < lives + life_count && (life->ep != ep || !life->attempted || life->over))
		life++;
	if (life == lives + life_count || life->side != side || !is_explained(life, event)) {
		printf("# the event is %#x\n", event->event_number);
		fail(__FILE__, __LINE__, "a connection event is expected",
		     life < lives + life_count ? life : NULL);
	}
	if (event->event_number == DAT_CONNECTION_EVENT_ESTABLISHED) {
		life->established = true;
		totals->established++;
	} else {
		life->over = true;
	}
}
