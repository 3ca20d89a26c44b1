/* SPDX-License-Identifier: BSD-2-Clause */
/* Completion queues: polling them, and the channels that carry their notifications. */
#include "openib_common/cq.h"

#include "dapl/log.h"

/*
 * Soft-RoCE hands over the kernel's own flag for an invalidation, whose bit is that of a good
 * checksum here. No device reports checksums on a reliable connection, and the core knows
 * that no datagram invalidates.
 */
#define WITH_INVALIDATE (IBV_WC_WITH_INV | IBV_WC_IP_CSUM_OK)

/* The EVD cannot be freed until the event is acknowledged. */
static bool deliver_one(struct verbs_channel *channel)
{
	struct ibv_cq *cq;
	void *evd;

	if (ibv_get_cq_event(channel->channel, &cq, &evd))
		return false;
	if (evd)
		dapl_evd_notified(evd);
	ibv_ack_cq_events(cq, 1);
	return true;
}

static void deliver_in_reactor(struct dapl_watch *watch)
{
	struct verbs_channel *const channel = container_of(watch, struct verbs_channel, watch);

	/* The descriptor of a removed device stays readable. */
	if (!deliver_one(channel) && errno != EAGAIN)
		dapl_reactor_unwatch(channel->reactor, watch);
}

static void leave_channel(struct verbs_channel *channel)
{
	if (!--channel->queues)
		ibv_destroy_comp_channel(channel->channel);
}

static int join_channel(struct dapl_nic *nic, struct verbs_channel **joined)
{
	struct verbs_channel *channel = nic->channels;

	for (size_t i = 1; i < VERBS_CHANNELS; i++)
		if (nic->channels[i].queues < channel->queues)
			channel = &nic->channels[i];
	*joined = channel;
	if (!channel->queues) {
		channel->channel = ibv_create_comp_channel(nic->context);
		if (!channel->channel)
			return errno;
		channel->reactor = &nic->device->reactor;
		channel->watch = (struct dapl_watch){ .fd = channel->channel->fd,
						      .ready = deliver_in_reactor };

		const int error = verbs_set_nonblocking(channel->watch.fd);

		if (error) {
			ibv_destroy_comp_channel(channel->channel);
			return error;
		}
	}
	channel->queues++;
	return 0;
}

int dapl_cq_create(struct dapl_nic *nic, struct dapl_evd *evd, uint32_t entries,
		   struct dapl_cq **created)
{
	struct dapl_cq *const cq = calloc(1, sizeof(*cq));

	if (!cq)
		return ENOMEM;

	int error = join_channel(nic, &cq->channel);

	if (error)
		goto err_free;
	cq->cq = ibv_create_cq(nic->context, (int)entries, evd, cq->channel->channel, 0);
	if (!cq->cq) {
		error = errno;
		goto err_leave_channel;
	}
	cq->nic = nic;
	*created = cq;
	return 0;

err_leave_channel:
	leave_channel(cq->channel);
err_free:
	free(cq);
	return error;
}

static int destroy_cq(void *object)
{
	struct dapl_cq *const cq = object;

	if (ibv_destroy_cq(cq->cq) == EBUSY) {
		/* Its EVD will be gone. */
		cq->cq->cq_context = NULL;
		return EBUSY;
	}
	leave_channel(cq->channel);
	free(cq);
	return 0;
}

void dapl_cq_destroy(struct dapl_cq *cq)
{
	verbs_dispose(cq->nic, destroy_cq, cq);
}

int dapl_cq_reserve(struct dapl_cq *cq, uint32_t entries)
{
	return (int)entries > cq->cq->cqe ? ibv_resize_cq(cq->cq, (int)entries) : 0;
}

int dapl_cq_arm(struct dapl_cq *cq, bool solicited_only)
{
	/* siw would not notify even of a solicited message. */
	return ibv_req_notify_cq(cq->cq, solicited_only && !verbs_is_siw(cq->nic));
}

/* The device makes its own progress. */
void dapl_nic_progress(DAPL_UNUSED struct dapl_nic *nic)
{
}

void dapl_nic_idle(DAPL_UNUSED struct dapl_nic *nic)
{
}

int dapl_cq_prepare_to_sleep(struct dapl_cq *cq)
{
	return cq->channel->watch.fd;
}

/* If more are pending, the descriptor stays readable. */
void dapl_cq_deliver(struct dapl_cq *cq)
{
	deliver_one(cq->channel);
}

int dapl_cq_watch(struct dapl_cq *cq)
{
	const int error = dapl_reactor_watch(cq->channel->reactor, &cq->channel->watch, EPOLLIN);

	cq->channel->watchers += !error;
	return error;
}

void dapl_cq_unwatch(struct dapl_cq *cq)
{
	if (!--cq->channel->watchers)
		dapl_reactor_unwatch(cq->channel->reactor, &cq->channel->watch);
}

static DAPL_COLD DAT_DTO_COMPLETION_STATUS failure_status(const struct ibv_wc *wc)
{
	if (wc->status == IBV_WC_WR_FLUSH_ERR)
		return DAT_DTO_ERR_FLUSHED;
	dapl_log(DAPL_LOG_DTO_ERROR, "QP %#x: %s (vendor code %#x)", wc->qp_num,
		 ibv_wc_status_str(wc->status), wc->vendor_err);

	switch (wc->status) {
	case IBV_WC_LOC_LEN_ERR:
		return DAT_DTO_ERR_LOCAL_LENGTH;
	case IBV_WC_LOC_QP_OP_ERR:
		return DAT_DTO_ERR_LOCAL_EP;
	case IBV_WC_LOC_PROT_ERR:
	case IBV_WC_LOC_ACCESS_ERR:
		return DAT_DTO_ERR_LOCAL_PROTECTION;
	case IBV_WC_MW_BIND_ERR:
		return DAT_RMR_OPERATION_FAILED;
	case IBV_WC_BAD_RESP_ERR:
		return DAT_DTO_ERR_BAD_RESPONSE;
	case IBV_WC_REM_ACCESS_ERR:
		return DAT_DTO_ERR_REMOTE_ACCESS;
	case IBV_WC_REM_INV_REQ_ERR:
	case IBV_WC_REM_OP_ERR:
	case IBV_WC_REM_ABORT_ERR:
		return DAT_DTO_ERR_REMOTE_RESPONDER;
	case IBV_WC_RNR_RETRY_EXC_ERR:
	case IBV_WC_RESP_TIMEOUT_ERR:
		return DAT_DTO_ERR_RECEIVER_NOT_READY;
	default:
		return DAT_DTO_ERR_TRANSPORT;
	}
}

bool dapl_cq_is_stocked(const struct dapl_cq *cq)
{
	return cq->next != cq->end;
}

bool dapl_cq_restock(struct dapl_cq *cq)
{
	const int count = ibv_poll_cq(cq->cq, VERBS_POLL_BATCH, cq->batch);

	if (count <= 0)
		return false;
	cq->next = cq->batch;
	cq->end = cq->batch + count;
	return true;
}

static inline struct dapl_work *work_of(const struct ibv_wc *wc)
{
	return (struct dapl_work *)(uintptr_t)wc->wr_id;
}

bool dapl_cq_peek(const struct dapl_cq *cq, const struct dapl_work **work)
{
	*work = work_of(cq->next);
	return cq->next->status == IBV_WC_SUCCESS &&
	       !(cq->next->wc_flags & (IBV_WC_WITH_IMM | WITH_INVALIDATE));
}

struct dapl_completion dapl_cq_take(struct dapl_cq *cq)
{
	const struct ibv_wc *const wc = cq->next++;
	struct dapl_completion completion = { .work = work_of(wc),
					      .qp_number = wc->qp_num,
					      .length = wc->byte_len };

	/* A failed completion has no valid opcode or flags. */
	if (wc->status != IBV_WC_SUCCESS) {
		completion.status = failure_status(wc);
	} else if ((wc->wc_flags & IBV_WC_WITH_IMM) && (wc->opcode & IBV_WC_RECV)) {
		completion.arrival = wc->opcode == IBV_WC_RECV ? DAPL_SEND_WITH_IMMEDIATE
							       : DAPL_WRITE_WITH_IMMEDIATE;
		completion.immediate = wc->imm_data;
	} else if ((wc->wc_flags & WITH_INVALIDATE) && wc->opcode == IBV_WC_RECV) {
		completion.arrival = DAPL_SEND_WITH_INVALIDATE;
		completion.immediate = wc->invalidated_rkey;
	}
	return completion;
}
