/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A queue pair. As on InfiniBand, a request completes only when the peer has executed it, and a
 * send waits for its receive.
 */
#ifndef SOFT_QP_H
#define SOFT_QP_H

#include "soft/cq.h"
#include "soft/receive_queue.h"

struct soft_request {
	struct dapl_work *work;
	uint8_t kind;
	uint8_t flags; /* of its last frame */
	bool signalled;
	bool unanswered; /* a read or atomic whose data has not all come */
	uint32_t length;
	/* The rest is filled in only if the request cannot be sent whole at its post. */
	bool fenced, inlined;
	uint32_t key;
	uint32_t tag;
	uint32_t immediate;
	uint64_t address;
	uint64_t operands[2];
	DAT_LMR_TRIPLET segments[]; /* or the data, if inlined */
};

/* A read's answer is matched by its order, and its sink address is the offset. Any key would do. */
#define SOFT_SINK_KEY 1

struct soft_requester {
	uint32_t posted, sent, acknowledged, completed;
	uint32_t mask, stride;
	uint8_t *ring;
	struct dapl_cq *cq;
	uint32_t offset;	/* in the request being sent */
	bool immediate_is_next; /* its write has been sent */

	/* The numbers of the reads and atomics that have been sent and not answered. */
	uint32_t asked, answered;
	uint32_t answer_offset;
	uint32_t questions[SOFT_MAX_READS];
};

/* A read or atomic of the peer's, until its data has been sent. */
struct soft_answer {
	struct soft_frame question;
	uint32_t offset;
};

/* Frames that came before their receive, and the requests behind them. */
struct soft_parking {
	uint8_t *bytes;
	size_t start, end;
};

struct soft_responder {
	uint32_t executed;
	uint32_t placed; /* payload bytes since the peer was last told */
	struct dapl_shared_queue *receives;
	struct dapl_cq *cq;
	/* A copy of the receive that a message of several frames is landing in, if it has work. */
	struct soft_receive *landing;
	uint32_t offset;
	struct soft_parking parking;

	uint32_t queued, answered;
	struct soft_answer answers[SOFT_MAX_READS];
};

/* An idleness at which no reply is imminent. */
#define SOFT_LULL 64U

enum soft_state {
	SOFT_IDLE,
	SOFT_RUNNING,
	SOFT_ENDED
};

struct dapl_qp {
	struct dapl_nic *nic;
	const struct dapl_pd *pd;
	struct soft_link *link;
	enum soft_state state;
	uint32_t number;

	/* See progress.c and service.h. */
	bool hot;
	bool talkative;
	uint8_t deferrals;
	uint32_t idleness;
	TAILQ_ENTRY(dapl_qp) hot_link;

	struct dapl_shared_queue own_receives;
	struct soft_requester requester;
	struct soft_responder responder;

	bool starved, lending, bloated, recently_bloated;
	TAILQ_ENTRY(dapl_qp) starved_link, lending_link, bloated_link;

	struct dapl_pd own_zone; /* of the windows that only its peer may use */

	/* What the reactor tells the core, once the connection has ended. */
	struct dapl_ep *ep;
	struct dapl_connection *connection;
	DAT_EVENT_NUMBER ending;
	bool refused_peer;
	struct dapl_task report;

	enum dapl_taking taking;
	struct dapl_task took;
};

DAPL_INLINE bool soft_is_running(const struct dapl_qp *qp)
{
	return likely(qp->state == SOFT_RUNNING);
}

DAPL_INLINE struct soft_request *soft_request_at(const struct soft_requester *requester,
						 uint32_t number)
{
	return (struct soft_request *)(requester->ring +
				       (size_t)(number & requester->mask) * requester->stride);
}

DAPL_INLINE uint32_t soft_answer_offset(const struct dapl_qp *qp)
{
	const struct soft_responder *const responder = &qp->responder;

	return responder->answered == responder->queued
		       ? 0
		       : responder->answers[responder->answered % SOFT_MAX_READS].offset;
}

/* Other iWARP peers want each message finished before a request or an answer begins. */
DAPL_INLINE bool soft_would_interleave(const struct dapl_qp *qp, uint32_t offset_in_other)
{
	return offset_in_other && !qp->link->peer_is_ours;
}

/* For the peer's request: its key, zone, range and right. 0 if it is allowed. */
DAPL_INLINE enum soft_fault soft_check_access(const struct dapl_qp *qp,
					      const struct soft_frame *frame, uint64_t length,
					      uint32_t right)
{
	const enum soft_fault fault = soft_check(qp->pd, frame->key, frame->address, length, right);

	if (likely(fault != SOFT_BAD_ZONE))
		return fault;
	return soft_check(&qp->own_zone, frame->key, frame->address, length, right);
}

/* qp.c */

/* The manager's calls. Posts wait in the queue from the first until the second. */
void soft_qp_attach(struct dapl_qp *qp, struct soft_link *link, struct dapl_connection *connection);
void soft_qp_start(struct dapl_qp *qp);

void soft_set_starved(struct dapl_qp *qp, bool starved);
/* Ends the connection over this side's own mistake. */
void soft_abort(struct dapl_qp *qp);

/* requester.c */

/* Sends what the link has room for. True if it sent anything. */
bool soft_send_requests(struct dapl_qp *qp);

/* completion.c */

/* Completes one request with an error. Those before it are flushed, unless they were executed. */
void soft_fail_request(struct dapl_qp *qp, uint32_t number, DAT_DTO_COMPLETION_STATUS status);
void soft_flush_requests(struct dapl_qp *qp);
void soft_take_answer(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload);
struct soft_sink soft_find_answer_sink(struct dapl_qp *qp, const struct soft_frame *frame);

/* responder.c */

/* False if it must wait, for a receive or for room to answer. */
bool soft_execute(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload);

/* landing.c */

/* These two are false if there is no receive. */
bool soft_land_send(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload);
bool soft_land_immediate(struct dapl_qp *qp, const struct soft_frame *frame);
/*
 * The short cut for a whole send that fits the first segment of a waiting receive. Gives the place
 * for it, and has completed the receive, which nobody sees before the lock is dropped. Null, with
 * nothing done, if it must go through soft_receive().
 */
uint8_t *soft_accept_whole_send(struct dapl_qp *qp, uint32_t size);
struct soft_sink soft_find_send_sink(struct dapl_qp *qp, const struct soft_frame *frame);
void soft_flush_landing(struct dapl_qp *qp);

/* answer.c */

/* False if there is no room for its answer. */
bool soft_take_question(struct dapl_qp *qp, const struct soft_frame *frame);
/* Sends what the link has room for. True if it sent anything. */
bool soft_send_answers(struct dapl_qp *qp);

/* parking.c */

DAPL_INLINE bool soft_has_parked(const struct dapl_qp *qp)
{
	return unlikely(qp->responder.parking.end);
}

bool soft_park(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload);
/* True if any frame could be executed. */
bool soft_unpark(struct dapl_qp *qp);
void soft_parking_trim(struct soft_parking *parking);
void soft_parking_free(struct soft_parking *parking);

/* trim.c */

void soft_set_bloated(struct dapl_qp *qp, bool bloated);
/* Trims those that have not been noted as bloated since the last call. */
void soft_trim_idle(struct dapl_nic *nic);

/* The manager's: it passes the ending on to the core. */
void soft_connection_ended(struct dapl_connection *connection, DAT_EVENT_NUMBER event);

#endif
