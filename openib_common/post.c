/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Hands work to the driver. A work request is 128 bytes, of which a driver reads only what the
 * opcode calls for, so only that much is filled in.
 */
#include "openib_common/datagram.h"
#include "openib_common/memory.h"
#include "openib_common/srq.h"

/* A driver takes locks of its own on every call, so a bias would gain little. */
const bool dapl_locks_are_biased = false;

static inline void describe_remote(struct ibv_send_wr *wr, enum ibv_wr_opcode opcode,
				   const struct dapl_request *request)
{
	wr->opcode = opcode;
	wr->wr.rdma.remote_addr = request->remote_address;
	wr->wr.rdma.rkey = request->remote_key;
}

static inline void describe_atomic(struct ibv_send_wr *wr, enum ibv_wr_opcode opcode,
				   const struct dapl_request *request)
{
	wr->opcode = opcode;
	wr->wr.atomic.remote_addr = request->remote_address;
	wr->wr.atomic.rkey = request->remote_key;
	wr->wr.atomic.compare_add = request->compare_or_add;
	wr->wr.atomic.swap = request->swap;
}

static inline void describe_datagram(struct ibv_send_wr *wr, const DAT_IB_ADDR_HANDLE *destination)
{
	wr->opcode = IBV_WR_SEND;
	wr->wr.ud.ah = destination->ah;
	wr->wr.ud.remote_qpn = destination->qpn;
	wr->wr.ud.remote_qkey = VERBS_QKEY;
}

/* True if the request carries data, which may then be inlined. */
static inline bool describe(struct ibv_send_wr *wr, const struct dapl_qp *qp,
			    const struct dapl_request *request)
{
	switch (request->operation) {
	case DAT_DTO_SEND:
		wr->opcode = request->invalidates ? IBV_WR_SEND_WITH_INV : IBV_WR_SEND;
		if (request->invalidates)
			wr->invalidate_rkey = request->remote_key;
		return true;
	case DAT_DTO_RDMA_WRITE:
		describe_remote(wr, IBV_WR_RDMA_WRITE, request);
		return true;
	case DAT_IB_DTO_RDMA_WRITE_IMMED:
		describe_remote(wr, IBV_WR_RDMA_WRITE_WITH_IMM, request);
		/* Not swapped to network order, because DAPL 2.1.10 does not swap it back. */
		wr->imm_data = request->immediate;
		return true;
	case DAT_IB_DTO_SEND_UD:
		describe_datagram(wr, request->destination ?: &qp->any_destination);
		return true;
	case DAT_DTO_RDMA_READ:
		describe_remote(wr, IBV_WR_RDMA_READ, request);
		return false;
	case DAT_IB_DTO_FETCH_ADD:
		describe_atomic(wr, IBV_WR_ATOMIC_FETCH_AND_ADD, request);
		return false;
	default:
		describe_atomic(wr, IBV_WR_ATOMIC_CMP_AND_SWP, request);
		return false;
	}
}

/* A fenced read would jam siw's queue. Its reads are answered in order, so it needs no fence. */
static inline bool is_fenced(const struct dapl_qp *qp, const struct dapl_request *request)
{
	return request->fenced &&
	       !(request->operation == DAT_DTO_RDMA_READ && verbs_is_siw(qp->nic));
}

static inline void abandon(void *argument)
{
	const struct ibv_send_wr *const wr = argument;

	dapl_post_cancelled((const struct dapl_work *)(uintptr_t)wr->wr_id);
}

/*
 * Drivers in software ring their doorbell with write(). Disabling cancellation would cost every
 * post, and so would a handler that needed anything but the work request.
 */
static inline int post_cancellably(struct ibv_qp *qp, struct ibv_send_wr *wr)
{
	struct ibv_send_wr *refused;
	int error;

	pthread_cleanup_push(abandon, wr);
	error = ibv_post_send(qp, wr, &refused);
	pthread_cleanup_pop(false);
	return error;
}

int dapl_qp_post_request(struct dapl_qp *qp, struct dapl_work *work,
			 const struct dapl_request *request)
{
	struct ibv_send_wr wr;

	wr.wr_id = (uintptr_t)work;
	wr.next = NULL;
	wr.sg_list = verbs_segments(request->segments);
	wr.num_sge = (int)request->segment_count;

	unsigned int flags = (request->signalled ? IBV_SEND_SIGNALED : 0U) |
			     (request->solicited ? IBV_SEND_SOLICITED : 0U) |
			     (is_fenced(qp, request) ? IBV_SEND_FENCE : 0U);

	const bool carries_data = describe(&wr, qp, request);

	/* A length of 0 wraps, and so takes the second branch. */
	if (likely(carries_data && request->length - 1 < qp->max_inline))
		flags |= IBV_SEND_INLINE;
	else if (!request->length)
		wr.num_sge = 0; /* to some devices, an empty segment is one of 2 GiB */
	else if (unlikely(request->length > qp->max_length))
		return EMSGSIZE;
	wr.send_flags = flags;
	return post_cancellably(qp->qp, &wr);
}

static inline void describe_receive(struct ibv_recv_wr *wr, const struct ibv_context *context,
				    struct dapl_work *work, DAT_LMR_TRIPLET *segments,
				    uint32_t count)
{
	static DAT_LMR_TRIPLET empty_segment;

	/* siw takes no receive without a segment. */
	if (unlikely(!count) && context->device->transport_type == IBV_TRANSPORT_IWARP) {
		segments = &empty_segment;
		count = 1;
	}
	wr->wr_id = (uintptr_t)work;
	wr->next = NULL;
	wr->sg_list = verbs_segments(segments);
	wr->num_sge = (int)count;
}

int dapl_qp_post_receive(struct dapl_qp *qp, struct dapl_work *work, DAT_LMR_TRIPLET *segments,
			 uint32_t count)
{
	struct ibv_recv_wr wr, *refused;

	describe_receive(&wr, qp->qp->context, work, segments, count);
	return ibv_post_recv(qp->qp, &wr, &refused);
}

int dapl_shared_queue_post(struct dapl_shared_queue *queue, struct dapl_work *work,
			   DAT_LMR_TRIPLET *segments, uint32_t count)
{
	struct ibv_recv_wr wr, *refused;

	describe_receive(&wr, queue->srq->context, work, segments, count);
	return ibv_post_srq_recv(queue->srq, &wr, &refused);
}
