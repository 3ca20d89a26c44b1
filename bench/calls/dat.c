/* SPDX-License-Identifier: BSD-2-Clause */
/* The loops through DAT 2.0, between two endpoints of one adapter. */
#include "bench/calls/calls.h"
#include "bench/scale/scale.h"

enum {
	PATIENCE_US = 60 * 1000 * 1000
};

static DAT_EP_HANDLE sender, receiver;
static DAT_EVD_HANDLE sends, receives;
static DAT_LMR_CONTEXT key;

static void counted_post_receive(void)
{
	for (uint64_t i = 0; i < CALLS; i++) {
		DAT_LMR_TRIPLET in = { (uintptr_t)&messages.received[i], sizeof(uint64_t), key };

		MUST(!dat_ep_post_recv(receiver, 1, &in, (DAT_DTO_COOKIE){ .as_64 = i }, 0));
	}
}

static void counted_post_send(void)
{
	DAT_LMR_TRIPLET out = { (uintptr_t)&messages.sent, sizeof(uint64_t), key };

	for (uint64_t i = 0; i < CALLS; i++)
		MUST(!dat_ep_post_send(sender, 1, &out, (DAT_DTO_COOKIE){ .as_64 = i }, 0));
}

static void reap(DAT_EVD_HANDLE evd)
{
	DAT_EVENT event;

	for (uint64_t i = 0; i < CALLS; i++)
		MUST(!dat_evd_dequeue(evd, &event) &&
		     event.event_data.dto_completion_event_data.user_cookie.as_64 == i);
}

static void counted_reap_receive(void)
{
	reap(receives);
}

static void counted_reap_send(void)
{
	reap(sends);
}

static void counted_empty_poll(void)
{
	DAT_EVENT event;

	for (uint64_t i = 0; i < CALLS; i++)
		MUST(dat_evd_dequeue(sends, &event) != DAT_SUCCESS);
}

static void connect_endpoints(struct node *node)
{
	const DAT_EP_ATTR shape = { .service_type = DAT_SERVICE_TYPE_RC,
				    .max_message_size = sizeof(uint64_t),
				    .max_recv_dtos = 2 * CALLS,
				    .max_request_dtos = 2 * CALLS,
				    .max_recv_iov = 1,
				    .max_request_iov = 1 };
	DAT_EVENT event;
	DAT_COUNT more;

	CHECK(dat_ep_create(node->ia, node->pz, receives, sends, node->connections, &shape,
			    &sender));
	CHECK(dat_ep_create(node->ia, node->pz, receives, sends, node->connections, &shape,
			    &receiver));
	CHECK(dat_ep_connect(sender, (DAT_IA_ADDRESS_PTR)&node->contact.address,
			     node->contact.qualifier, PATIENCE_US, 0, NULL, DAT_QOS_BEST_EFFORT,
			     DAT_CONNECT_DEFAULT_FLAG));
	CHECK(dat_evd_wait(node->connections, PATIENCE_US, 1, &event, &more));
	MUST(event.event_number == DAT_CONNECTION_REQUEST_EVENT);
	CHECK(dat_cr_accept(event.event_data.cr_arrival_event_data.cr_handle, receiver, 0, NULL));
	node_establish(node, 2);
}

struct loops open_dat(char *ia_name)
{
	static struct node node;
	DAT_RMR_CONTEXT remote_key;
	DAT_LMR_HANDLE lmr;
	DAT_VADDR address;
	DAT_VLEN size;

	node_open(&node, ia_name, 2);
	CHECK(dat_evd_create(node.ia, 4 * CALLS, DAT_HANDLE_NULL, DAT_EVD_DTO_FLAG, &sends));
	CHECK(dat_evd_create(node.ia, 4 * CALLS, DAT_HANDLE_NULL, DAT_EVD_DTO_FLAG, &receives));
	CHECK(dat_lmr_create(node.ia, DAT_MEM_TYPE_VIRTUAL,
			     (DAT_REGION_DESCRIPTION){ .for_va = &messages }, sizeof(messages),
			     node.pz, DAT_MEM_PRIV_ALL_FLAG, DAT_VA_TYPE_VA, &lmr, &key,
			     &remote_key, &size, &address));
	connect_endpoints(&node);
	return (struct loops){ counted_post_receive, counted_post_send, counted_reap_receive,
			       counted_reap_send, counted_empty_poll };
}
