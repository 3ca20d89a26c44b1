/* SPDX-License-Identifier: BSD-2-Clause */
/* The manager's datagram queue pair, with its buffers. It knows nothing of connections. */
#ifndef OPENIB_UCM_MAILBOX_H
#define OPENIB_UCM_MAILBOX_H

#include "openib_ucm/message.h"

struct ucm_mailbox {
	/* The owner sets these. Each send is reported once, whether or not it left. */
	void (*received)(struct ucm_mailbox *mailbox, const void *bytes, size_t length,
			 uint32_t senders_qp);
	void (*sent)(struct ucm_mailbox *mailbox, void *context);
	/* After each batch of the above. There may be room again. */
	void (*progressed)(struct ucm_mailbox *mailbox);

	struct dapl_nic *nic;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	struct ucm_buffers *buffers;
	struct dapl_watch watch;
	struct dapl_task next_batch;
	struct dapl_timer repair;
	bool broken;

	uint32_t depth;
	uint32_t oldest_send, sends; /* a ring */
};

/* Returns 0 or an errno value. Close it either way. */
int ucm_mailbox_open(struct ucm_mailbox *mailbox, struct dapl_nic *nic, uint32_t depth);
void ucm_mailbox_close(struct ucm_mailbox *mailbox);

bool ucm_mailbox_has_room(const struct ucm_mailbox *mailbox);
/* There must be room. The handle must last until sent() gets the context. */
void ucm_mailbox_send(struct ucm_mailbox *mailbox, const struct ucm_message *message,
		      struct ibv_ah *handle, uint32_t qp_number, void *context);

#endif
