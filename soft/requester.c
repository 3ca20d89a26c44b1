/* SPDX-License-Identifier: BSD-2-Clause */
/* Posts requests, and turns them into frames. */
#include "soft/progress.h"
#include "soft/shm/shm.h"

static struct soft_frame frame_for(const struct soft_request *request, uint32_t offset)
{
	return (struct soft_frame){
		.kind = request->kind,
		.flags = request->flags,
		/* An empty request touches no memory. */
		.key = request->length || (request->flags & SOFT_INVALIDATES) ? request->key : 0,
		.length = request->length - offset,
		.address = request->length ? request->address + offset : 0,
	};
}

/* Each of the senders below is true once its part of the request has gone. */

static bool send_question(struct dapl_qp *qp, struct soft_request *request)
{
	struct soft_frame frame = frame_for(request, 0);

	if (!qp->link->max_reads) {
		soft_fail_request(qp, qp->requester.sent, DAT_DTO_ERR_REMOTE_RESPONDER);
		soft_abort(qp);
		return false;
	}
	memcpy(frame.operands, request->operands, sizeof(frame.operands));
	if (request->kind == SOFT_READ)
		frame.operands[1] = SOFT_SINK_KEY;
	if (qp->requester.asked - qp->requester.answered == qp->link->max_reads ||
	    qp->link->ops->transmit(qp->link, &frame, NULL, 0) < 0)
		return false;
	request->tag = frame.tag;
	qp->requester.questions[qp->requester.asked++ % SOFT_MAX_READS] = qp->requester.sent;
	return true;
}

static bool send_immediate(struct dapl_qp *qp, const struct soft_request *request)
{
	struct soft_frame frame = {
		.kind = SOFT_IMMEDIATE,
		.flags = SOFT_LAST | (request->flags & SOFT_SOLICITED),
		.length = request->length,
		.operands = { request->immediate },
	};

	return qp->link->ops->transmit(qp->link, &frame, NULL, 0) >= 0;
}

/* The next run of a request's data. A small remainder is gathered, so that the tail is whole. */
static struct soft_sink find_source(const struct dapl_qp *qp, struct soft_request *request,
				    uint32_t offset, uint8_t gathered[SOFT_MAX_INLINE])
{
	const uint32_t left = request->length - offset;
	struct soft_sink run;

	if (request->inlined)
		return (struct soft_sink){ (uint8_t *)request->segments + offset, left, 0 };
	if (left > SOFT_MAX_INLINE) {
		run = soft_locate(qp->pd, request->segments, offset, SOFT_OWN_READING);
		run.size = soft_cut(left, run.size);
		return run;
	}
	for (uint32_t done = 0; done < left; done += run.size) {
		run = soft_locate(qp->pd, request->segments, offset + done, SOFT_OWN_READING);
		if (!run.size || !soft_copy(qp->nic, gathered + done, run.bytes, run.size))
			return (struct soft_sink){};
	}
	return (struct soft_sink){ gathered, left, 0 };
}

static bool send_data(struct dapl_qp *qp, struct soft_request *request)
{
	struct soft_requester *const requester = &qp->requester;
	uint8_t gathered[SOFT_MAX_INLINE];

	do {
		const struct soft_sink source =
			find_source(qp, request, requester->offset, gathered);
		struct soft_frame frame = frame_for(request, requester->offset);

		if (!source.size && frame.length) {
			soft_fail_request(qp, requester->sent, DAT_DTO_ERR_LOCAL_PROTECTION);
			soft_abort(qp);
			return false;
		}
		frame.size = source.size;
		if (frame.size < frame.length)
			frame.flags &= (uint8_t)~SOFT_LAST;

		const int64_t taken =
			qp->link->ops->transmit(qp->link, &frame, source.bytes, source.key);

		if (taken < 0)
			return false;
		request->tag = frame.tag;
		requester->offset += (uint32_t)taken;
	} while (requester->offset < request->length);
	requester->offset = 0;
	return true;
}

static bool send_request(struct dapl_qp *qp, struct soft_request *request)
{
	struct soft_requester *const requester = &qp->requester;

	if (request->fenced && requester->asked != requester->answered)
		return false;
	if (request->unanswered)
		return send_question(qp, request);
	if (!requester->immediate_is_next && !send_data(qp, request))
		return false;
	requester->immediate_is_next =
		(request->flags & SOFT_IMMEDIATE_FOLLOWS) && !send_immediate(qp, request);
	return !requester->immediate_is_next;
}

DAPL_NOINLINE bool soft_send_requests(struct dapl_qp *qp)
{
	struct soft_requester *const requester = &qp->requester;
	const uint32_t sent = requester->sent, offset = requester->offset;
	const bool immediate_was_next = requester->immediate_is_next;

	if (soft_would_interleave(qp, soft_answer_offset(qp)))
		return false;
	while (requester->sent != requester->posted && soft_is_running(qp) &&
	       send_request(qp, soft_request_at(requester, requester->sent)))
		requester->sent++;
	return sent != requester->sent || offset != requester->offset ||
	       immediate_was_next != requester->immediate_is_next;
}

DAPL_INLINE uint8_t kind_of(uint16_t operation)
{
	switch (operation) {
	case DAT_DTO_SEND:
		return SOFT_SEND;
	case DAT_DTO_RDMA_READ:
		return SOFT_READ;
	case DAT_IB_DTO_FETCH_ADD:
		return SOFT_FETCH_ADD;
	case DAT_IB_DTO_CMP_SWAP:
		return SOFT_COMPARE_SWAP;
	default:
		return SOFT_WRITE;
	}
}

DAPL_INLINE void keep_for_later(struct soft_request *kept, const struct dapl_request *request)
{
	uint8_t *data = (uint8_t *)kept->segments;

	kept->fenced = request->fenced;
	kept->key = request->remote_key;
	kept->address = request->remote_address;
	kept->immediate = request->immediate;
	kept->operands[0] = request->compare_or_add;
	kept->operands[1] = request->swap;
	kept->inlined = !kept->unanswered && request->length <= SOFT_MAX_INLINE;
	for (uint32_t i = 0; i < request->segment_count; i++) {
		const DAT_LMR_TRIPLET *const segment = &request->segments[i];

		if (!kept->inlined)
			kept->segments[i] = *segment;
		else if (segment->segment_length)
			data = mempcpy(data, soft_pointer(segment->virtual_address),
				       segment->segment_length);
	}
}

/* A small message with nothing ahead of it goes from the consumer's buffer into the link. */
DAPL_INLINE bool send_at_once(struct dapl_qp *qp, const struct soft_request *kept,
			      const struct dapl_request *request)
{
	if (request->operation > DAT_DTO_RDMA_WRITE || request->segment_count != 1 ||
	    request->length > SOFT_MAX_INLINE || request->fenced ||
	    qp->requester.sent != qp->requester.posted || !soft_is_running(qp))
		return false;
	return soft_shm_send_small(qp->link, kept->kind, kept->flags, request);
}

int dapl_qp_post_request(struct dapl_qp *qp, struct dapl_work *work,
			 const struct dapl_request *request)
{
	struct soft_requester *const requester = &qp->requester;

	if (unlikely(request->length > SOFT_MAX_MESSAGE))
		return EMSGSIZE;
	if (request->operation >= DAT_DTO_EXTENSION_BASE && !qp->link->peer_is_ours)
		return EOPNOTSUPP;

	soft_lock(qp->nic);
	struct soft_request *const kept = soft_request_at(requester, requester->posted);

	kept->work = work;
	kept->kind = kind_of(request->operation);
	kept->flags =
		SOFT_LAST | (request->solicited ? SOFT_SOLICITED : 0) |
		(request->invalidates ? SOFT_INVALIDATES : 0) |
		(request->operation == DAT_IB_DTO_RDMA_WRITE_IMMED ? SOFT_IMMEDIATE_FOLLOWS : 0);
	kept->signalled = request->signalled;
	kept->unanswered = kept->kind >= SOFT_READ;
	kept->length = (uint32_t)request->length;
	qp->talkative = true;

	if (send_at_once(qp, kept, request)) {
		requester->sent = ++requester->posted;
		qp->deferrals = 0;
	} else {
		keep_for_later(kept, request);
		requester->posted++;
		soft_push(qp);
	}
	soft_unlock(qp->nic);
	return 0;
}
