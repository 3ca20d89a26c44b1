/* SPDX-License-Identifier: BSD-2-Clause */
/* Moves datagrams through the manager's queue pair, and restarts that after a failure. */
#include "openib_ucm/mailbox.h"

#include <endian.h>
#include <sys/mman.h>

#include "dapl/log.h"
#include "openib_common/datagram.h"

enum {
	LARGEST_MTU = 4096,
	BATCH = 32,
	REPAIR_PAUSE_MS = 10
};

/* Any other wr_id is the number of a receive's slot. */
#define A_SEND UINT64_MAX

struct ucm_buffers {
	/* Takes the tail of any datagram that is too long, which would else fail the queue pair. */
	uint8_t spill[LARGEST_MTU];
	struct slot {
		struct {
			struct ibv_grh route;
			struct ucm_message message;
		} in;
		struct ucm_message out;
		void *context;
	} slots[];
};

static size_t size_of_buffers(const struct ucm_mailbox *mailbox)
{
	return sizeof(struct ucm_buffers) + mailbox->depth * sizeof(struct slot);
}

static struct dapl_reactor *reactor_of(const struct ucm_mailbox *mailbox)
{
	return &mailbox->nic->device->reactor;
}

static void break_down(struct ucm_mailbox *mailbox, const char *reason)
{
	if (mailbox->broken)
		return;
	dapl_log(DAPL_LOG_WARNING, "restarting UCM's queue pair: %s", reason);
	mailbox->broken = true;
	dapl_reactor_start_timer(reactor_of(mailbox), &mailbox->repair,
				 dapl_now() + REPAIR_PAUSE_MS * DAPL_MILLISECOND);
}

static int post_receive(const struct ucm_mailbox *mailbox, uint64_t number)
{
	struct ucm_buffers *const buffers = mailbox->buffers;
	struct slot *const slot = &buffers->slots[number];
	struct ibv_sge parts[] = {
		{ (uintptr_t)&slot->in, sizeof(slot->in), mailbox->mr->lkey },
		{ (uintptr_t)buffers->spill, sizeof(buffers->spill), mailbox->mr->lkey },
	};
	struct ibv_recv_wr request = { .wr_id = number, .sg_list = parts, .num_sge = 2 }, *bad;

	return ibv_post_recv(mailbox->qp, &request, &bad);
}

static int start(const struct ucm_mailbox *mailbox)
{
	int error = verbs_datagram_start(mailbox->nic, mailbox->qp);

	for (uint32_t i = 0; i < mailbox->depth && !error; i++)
		error = post_receive(mailbox, i);
	return error ?: ibv_req_notify_cq(mailbox->cq, false);
}

static void retire_send(struct ucm_mailbox *mailbox)
{
	void *const context = mailbox->buffers->slots[mailbox->oldest_send].context;

	mailbox->oldest_send = (mailbox->oldest_send + 1) % mailbox->depth;
	mailbox->sends--;
	mailbox->sent(mailbox, context);
}

/* The queue pair's number is the adapter's address, so a new one would not do. */
static void repair(struct dapl_timer *timer)
{
	struct ucm_mailbox *const mailbox = container_of(timer, struct ucm_mailbox, repair);
	struct ibv_qp_attr reset = { .qp_state = IBV_QPS_RESET };
	struct ibv_wc stale[BATCH];
	int error = ibv_modify_qp(mailbox->qp, &reset, IBV_QP_STATE);

	while (!error && ibv_poll_cq(mailbox->cq, BATCH, stale) > 0)
		continue;
	while (!error && mailbox->sends)
		retire_send(mailbox);
	error = error ?: start(mailbox);
	/* A shortage may pass. */
	if (error == ENOMEM) {
		dapl_reactor_start_timer(reactor_of(mailbox), timer,
					 dapl_now() + REPAIR_PAUSE_MS * DAPL_MILLISECOND);
		return;
	}
	if (error) {
		dapl_report(error, "cannot restart UCM's queue pair");
		dapl_device_faulted(mailbox->nic->device);
		return;
	}
	mailbox->broken = false;
	mailbox->progressed(mailbox);
}

static void take_datagram(struct ucm_mailbox *mailbox, const struct ibv_wc *completion)
{
	const struct slot *const slot = &mailbox->buffers->slots[completion->wr_id];

	if (completion->byte_len >= sizeof(slot->in.route) &&
	    completion->byte_len <= sizeof(slot->in))
		mailbox->received(mailbox, &slot->in.message,
				  completion->byte_len - sizeof(slot->in.route),
				  completion->src_qp);
	if (post_receive(mailbox, completion->wr_id))
		break_down(mailbox, "it refused a receive");
}

static void poll_batch(struct dapl_task *task)
{
	struct ucm_mailbox *const mailbox = container_of(task, struct ucm_mailbox, next_batch);
	struct ibv_wc batch[BATCH];
	const int count = ibv_poll_cq(mailbox->cq, BATCH, batch);

	for (int i = 0; i < count && !mailbox->broken; i++) {
		if (batch[i].status != IBV_WC_SUCCESS)
			break_down(mailbox, ibv_wc_status_str(batch[i].status));
		else if (batch[i].wr_id == A_SEND)
			retire_send(mailbox);
		else
			take_datagram(mailbox, &batch[i]);
	}
	if (count == BATCH)
		dapl_reactor_defer(reactor_of(mailbox), task);
	mailbox->progressed(mailbox);
}

static void take_notice(struct dapl_watch *watch)
{
	struct ucm_mailbox *const mailbox = container_of(watch, struct ucm_mailbox, watch);
	struct ibv_cq *cq;
	void *unused;

	if (ibv_get_cq_event(mailbox->channel, &cq, &unused)) {
		/* The descriptor of a removed device stays readable. */
		if (errno != EAGAIN)
			dapl_reactor_unwatch(reactor_of(mailbox), watch);
		return;
	}
	ibv_ack_cq_events(cq, 1);
	if (ibv_req_notify_cq(cq, false))
		break_down(mailbox, "it will announce no more completions");
	poll_batch(&mailbox->next_batch);
}

bool ucm_mailbox_has_room(const struct ucm_mailbox *mailbox)
{
	return !mailbox->broken && mailbox->sends < mailbox->depth;
}

void ucm_mailbox_send(struct ucm_mailbox *mailbox, const struct ucm_message *message,
		      struct ibv_ah *handle, uint32_t qp_number, void *context)
{
	struct slot *const slot =
		&mailbox->buffers
			 ->slots[(mailbox->oldest_send + mailbox->sends++) % mailbox->depth];
	const uint32_t length =
		(uint32_t)sizeof(message->header) + be16toh(message->header.private_data_size);
	struct ibv_sge part = { (uintptr_t)&slot->out, length, mailbox->mr->lkey };
	struct ibv_send_wr *bad, request = { .wr_id = A_SEND,
					     .sg_list = &part,
					     .num_sge = 1,
					     .opcode = IBV_WR_SEND,
					     .send_flags = IBV_SEND_SIGNALED,
					     .wr.ud = { handle, qp_number, VERBS_QKEY } };

	slot->out = *message;
	slot->context = context;
	if (ibv_post_send(mailbox->qp, &request, &bad))
		break_down(mailbox, "it refused a send");
}

static int register_buffers(struct ucm_mailbox *mailbox)
{
	/* Whole pages, because fork protection takes registered ones away from a child. */
	void *const buffers = mmap(NULL, size_of_buffers(mailbox), PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (buffers == MAP_FAILED)
		return errno;
	mailbox->buffers = buffers;
	mailbox->pd = ibv_alloc_pd(mailbox->nic->context);
	if (mailbox->pd)
		mailbox->mr = ibv_reg_mr(mailbox->pd, buffers, size_of_buffers(mailbox),
					 IBV_ACCESS_LOCAL_WRITE);
	return mailbox->mr ? 0 : errno;
}

static int create_queues(struct ucm_mailbox *mailbox)
{
	struct ibv_context *const context = mailbox->nic->context;
	const uint32_t depth = mailbox->depth;

	mailbox->channel = ibv_create_comp_channel(context);
	if (!mailbox->channel)
		return errno;
	mailbox->cq = ibv_create_cq(context, (int)(2 * depth), NULL, mailbox->channel, 0);
	if (!mailbox->cq)
		return errno;

	struct ibv_qp_init_attr shape = {
		.qp_type = IBV_QPT_UD,
		.send_cq = mailbox->cq,
		.recv_cq = mailbox->cq,
		.cap = { .max_send_wr = depth,
			 .max_send_sge = 1,
			 .max_recv_wr = depth,
			 .max_recv_sge = 2 },
	};

	mailbox->qp = ibv_create_qp(mailbox->pd, &shape);
	if (!mailbox->qp)
		return errno;
	mailbox->watch.fd = mailbox->channel->fd;
	return verbs_set_nonblocking(mailbox->watch.fd);
}

int ucm_mailbox_open(struct ucm_mailbox *mailbox, struct dapl_nic *nic, uint32_t depth)
{
	const int deepest = MIN(nic->attributes.max_qp_wr, nic->attributes.max_cqe / 2);

	mailbox->nic = nic;
	mailbox->depth = MIN(depth, (uint32_t)deepest);
	mailbox->watch.ready = take_notice;
	mailbox->next_batch.run = poll_batch;
	mailbox->repair.expired = repair;

	const int error = register_buffers(mailbox) ?: create_queues(mailbox) ?: start(mailbox);

	return error ?: dapl_reactor_watch(reactor_of(mailbox), &mailbox->watch, EPOLLIN);
}

void ucm_mailbox_close(struct ucm_mailbox *mailbox)
{
	dapl_reactor_unwatch(reactor_of(mailbox), &mailbox->watch);
	dapl_reactor_cancel(reactor_of(mailbox), &mailbox->next_batch);
	dapl_reactor_stop_timer(reactor_of(mailbox), &mailbox->repair);
	if (mailbox->qp)
		ibv_destroy_qp(mailbox->qp);
	while (mailbox->sends)
		retire_send(mailbox);
	if (mailbox->cq)
		ibv_destroy_cq(mailbox->cq);
	if (mailbox->channel)
		ibv_destroy_comp_channel(mailbox->channel);
	if (mailbox->mr)
		ibv_dereg_mr(mailbox->mr);
	if (mailbox->pd)
		ibv_dealloc_pd(mailbox->pd);
	if (mailbox->buffers)
		munmap(mailbox->buffers, size_of_buffers(mailbox));
}
