/* SPDX-License-Identifier: BSD-2-Clause */
/* Sends messages as room and routes allow, and repeats those that await an answer. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_ucm/ucm.h"

enum {
	MOST_DOUBLINGS = 3
};

static enum verbs_message_type question_of(const struct ucm_connection *ucm)
{
	if (ucm->state == UCM_AWAITING_REPLY)
		return VERBS_REQUEST;
	return ucm->state == UCM_AWAITING_READY ? VERBS_REPLY : VERBS_DISCONNECT;
}

static const struct ucm_schedule *schedule_of(const struct ucm_connection *ucm)
{
	if (ucm->state == UCM_AWAITING_REPLY)
		return &ucm->cm->requests;
	return ucm->state == UCM_AWAITING_READY ? &ucm->cm->replies : &ucm->cm->disconnects;
}

static void move_to(struct ucm_connection *ucm, struct ucm_queue *queue)
{
	if (ucm->queue)
		TAILQ_REMOVE(ucm->queue, ucm, queue_link);
	ucm->queue = queue;
	if (queue)
		TAILQ_INSERT_TAIL(queue, ucm, queue_link);
}

static void transmit(const struct ucm_connection *ucm, enum verbs_message_type type)
{
	struct ucm_message message = ucm->own;
	struct ucm_peer *const peer = ucm->peer;

	message.header.type = htobe16((uint16_t)type);
	if (type == question_of(ucm))
		message.header.retries = (uint8_t)MIN(ucm->retries, UINT8_MAX);
	if (type == VERBS_REQUEST && ucm->retries)
		memcpy(message.header.alternates, UCM_WAIT_MARK, sizeof(UCM_WAIT_MARK));
	if (type > VERBS_REJECT_BY_CONSUMER)
		message.header.private_data_size = 0;
	peer->users++;
	ucm_mailbox_send(&ucm->cm->mailbox, &message, peer->handle,
			 be32toh(peer->address.ib.qp_number), peer);
}

/* The types are numbered in the order of a connection's life. */
void ucm_flush(struct dapl_cm *cm)
{
	struct ucm_connection *ucm;

	while ((ucm = TAILQ_FIRST(&cm->outbox)) && ucm_mailbox_has_room(&cm->mailbox)) {
		transmit(ucm, (enum verbs_message_type)__builtin_ctz(ucm->due));
		ucm->due &= ucm->due - 1;
		if (!ucm->due)
			move_to(ucm, NULL);
	}
}

void ucm_send(struct ucm_connection *ucm, enum verbs_message_type type)
{
	struct ucm_peer *const peer = ucm->peer;

	ucm->due |= 1U << type;
	if (!ucm->queue)
		move_to(ucm, peer->handle ? &ucm->cm->outbox : &peer->waiting);
	if (peer->handle)
		ucm_flush(ucm->cm);
	else
		ucm_peer_resolve(ucm->cm, peer);
}

void ucm_cancel_sends(struct ucm_connection *ucm)
{
	ucm->due = 0;
	move_to(ucm, NULL);
}

/* A silent neighbour is like a lost message. Any other failure will not mend by itself. */
static void drop_unroutable(struct ucm_connection *ucm, int error)
{
	ucm_cancel_sends(ucm);
	if (ucm->state != UCM_AWAITING_REPLY || error == ETIMEDOUT)
		return;
	dapl_report(error, "no route to %s", dapl_address_text(&ucm->peer->address).text);
	ucm->unanswered = UINT32_MAX;
	dapl_reactor_start_timer(&ucm->cm->device->reactor, &ucm->timer, 0);
}

void ucm_peer_resolved(struct dapl_cm *cm, struct ucm_peer *peer, int error)
{
	struct ucm_connection *ucm;

	while ((ucm = TAILQ_FIRST(&peer->waiting))) {
		if (error)
			drop_unroutable(ucm, error);
		else
			move_to(ucm, &cm->outbox);
	}
	ucm_flush(cm);
	pthread_cond_signal(&cm->progress);
}

/* Off by up to a quarter, so that those who overran a peer together do not come back together. */
static void await_answer(struct ucm_connection *ucm)
{
	const uint64_t pause = schedule_of(ucm)->first_pause << MIN(ucm->retries, MOST_DOUBLINGS);
	const double factor = 0.75 + erand48(ucm->cm->jitter) / 2;

	ucm->heard = ucm->peer->heard;
	dapl_reactor_start_timer(&ucm->cm->device->reactor, &ucm->timer,
				 dapl_now() + (uint64_t)((double)pause * factor));
}

static void ask_again(struct dapl_timer *timer)
{
	struct ucm_connection *const ucm = container_of(timer, struct ucm_connection, timer);
	const bool is_held_up = ucm->due & 1U << question_of(ucm);

	/* A peer that sends anything at all is busy rather than gone. */
	if (ucm->state == UCM_AWAITING_REPLY && ucm->heard != ucm->peer->heard)
		ucm->unanswered = 0;
	if (ucm->unanswered >= schedule_of(ucm)->transmissions) {
		ucm_give_up(ucm);
		return;
	}
	/* Waiting for room or a route is not the peer's fault, but must come to an end. */
	if (!is_held_up || ucm->cm->mailbox.broken)
		ucm->unanswered++;
	if (!is_held_up) {
		ucm->retries++;
		ucm_send(ucm, question_of(ucm));
	}
	await_answer(ucm);
}

void ucm_ask(struct ucm_connection *ucm, enum ucm_state state)
{
	ucm->state = state;
	ucm->retries = 0;
	ucm->unanswered = 1;
	ucm->timer.expired = ask_again;
	await_answer(ucm);
	ucm_send(ucm, question_of(ucm));
}

void ucm_stop_asking(struct ucm_connection *ucm)
{
	dapl_reactor_stop_timer(&ucm->cm->device->reactor, &ucm->timer);
	ucm->due &= ~(1U << VERBS_REQUEST | 1U << VERBS_REPLY);
	if (!ucm->due)
		move_to(ucm, NULL);
}
