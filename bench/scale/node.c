/* SPDX-License-Identifier: BSD-2-Clause */
/* One process's adapter and connections. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "bench/scale/scale.h"

enum {
	PATIENCE_US = 120 * 1000 * 1000,
	DEPTH = 4
};
#define MESSAGE UINT64_C(0x7363616c65206f6b)

void check(DAT_RETURN status, const char *call)
{
	const char *type = "", *subtype = "";

	if (!status)
		return;
	dat_strerror(status, &type, &subtype);
	errx(1, "%s: %s %s", call, type, subtype);
}

void node_open(struct node *node, char *ia_name, uint32_t links)
{
	const DAT_COUNT length = 2 * (DAT_COUNT)links;
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	DAT_RMR_CONTEXT remote_key;
	DAT_IA_ATTR attributes;
	DAT_VADDR address;
	DAT_VLEN size;

	*node = (struct node){ .links = calloc(links, sizeof(*node->links)) };
	if (!node->links)
		err(1, "cannot hold %u connections", links);
	CHECK(dat_ia_open(ia_name, 8, &async_evd, &node->ia));
	CHECK(dat_ia_query(node->ia, NULL, DAT_IA_FIELD_ALL, &attributes, 0, NULL));
	memcpy(&node->contact.address, attributes.ia_address_ptr, sizeof(node->contact.address));
	CHECK(dat_pz_create(node->ia, &node->pz));
	CHECK(dat_evd_create(node->ia, length, DAT_HANDLE_NULL,
			     DAT_EVD_CR_FLAG | DAT_EVD_CONNECTION_FLAG, &node->connections));
	CHECK(dat_evd_create(node->ia, length, DAT_HANDLE_NULL, DAT_EVD_DTO_FLAG,
			     &node->transfers));
	CHECK(dat_lmr_create(node->ia, DAT_MEM_TYPE_VIRTUAL,
			     (DAT_REGION_DESCRIPTION){ .for_va = node->links },
			     links * sizeof(*node->links), node->pz, DAT_MEM_PRIV_ALL_FLAG,
			     DAT_VA_TYPE_VA, &node->lmr, &node->key, &remote_key, &size, &address));
	CHECK(dat_psp_create_any(node->ia, &node->contact.qualifier, node->connections,
				 DAT_PSP_CONSUMER_FLAG, &node->psp));
}

void node_close(struct node *node)
{
	CHECK(dat_psp_free(node->psp));
	CHECK(dat_lmr_free(node->lmr));
	CHECK(dat_evd_free(node->transfers));
	CHECK(dat_evd_free(node->connections));
	CHECK(dat_pz_free(node->pz));
	CHECK(dat_ia_close(node->ia, DAT_CLOSE_GRACEFUL_FLAG));
	free(node->links);
}

static DAT_EP_HANDLE create_ep(struct node *node, uint32_t link)
{
	const DAT_EP_ATTR attributes = { .service_type = DAT_SERVICE_TYPE_RC,
					 .max_message_size = sizeof(uint64_t),
					 .max_recv_dtos = DEPTH,
					 .max_request_dtos = DEPTH,
					 .max_recv_iov = 1,
					 .max_request_iov = 1 };

	CHECK(dat_ep_create(node->ia, node->pz, node->transfers, node->transfers, node->connections,
			    &attributes, &node->links[link].ep));
	return node->links[link].ep;
}

void node_connect(struct node *node, uint32_t link, struct contact *peer, uint32_t peers_link)
{
	CHECK(dat_ep_connect(create_ep(node, link), (DAT_IA_ADDRESS_PTR)&peer->address,
			     peer->qualifier, PATIENCE_US, sizeof(peers_link), &peers_link,
			     DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG));
}

static DAT_EVENT next_event(DAT_EVD_HANDLE evd)
{
	DAT_EVENT event;
	DAT_COUNT more;

	CHECK(dat_evd_wait(evd, PATIENCE_US, 1, &event, &more));
	return event;
}

static void accept_request(struct node *node, DAT_CR_HANDLE cr)
{
	DAT_CR_PARAM request;
	uint32_t link;

	CHECK(dat_cr_query(cr, DAT_CR_FIELD_ALL, &request));
	memcpy(&link, request.private_data, sizeof(link));
	CHECK(dat_cr_accept(cr, create_ep(node, link), 0, NULL));
}

void node_establish(struct node *node, uint32_t count)
{
	while (count) {
		const DAT_EVENT event = next_event(node->connections);

		if (event.event_number == DAT_CONNECTION_REQUEST_EVENT)
			accept_request(node, event.event_data.cr_arrival_event_data.cr_handle);
		else if (event.event_number == DAT_CONNECTION_EVENT_ESTABLISHED)
			count--;
		else
			errx(1, "event %#x while connecting", event.event_number);
	}
}

static DAT_LMR_TRIPLET segment_of(const struct node *node, const uint64_t *word)
{
	return (DAT_LMR_TRIPLET){ .virtual_address = (uintptr_t)word,
				  .segment_length = sizeof(*word),
				  .lmr_context = node->key };
}

void node_exchange(struct node *node, uint32_t links)
{
	const DAT_DTO_COOKIE cookie = { .as_64 = 0 };
	struct link *const end = node->links + links;
	uint32_t posts = 0;

	for (struct link *link = node->links; link < end; link++) {
		DAT_LMR_TRIPLET in = segment_of(node, &link->received);

		if (link->ep)
			CHECK(dat_ep_post_recv(link->ep, 1, &in, cookie, 0));
	}
	meet();
	for (struct link *link = node->links; link < end; link++) {
		DAT_LMR_TRIPLET out = segment_of(node, &link->sent);

		if (!link->ep)
			continue;
		link->sent = MESSAGE;
		CHECK(dat_ep_post_send(link->ep, 1, &out, cookie, 0));
		posts += 2;
	}
	while (posts--)
		if (next_event(node->transfers).event_data.dto_completion_event_data.status)
			errx(1, "a transfer failed");
	for (const struct link *link = node->links; link < end; link++)
		if (link->ep && link->received != MESSAGE)
			errx(1, "a message arrived changed");
}

void node_disconnect(struct node *node, uint32_t link)
{
	CHECK(dat_ep_disconnect(node->links[link].ep, DAT_CLOSE_GRACEFUL_FLAG));
}

void node_await_disconnections(struct node *node, uint32_t count)
{
	while (count--) {
		const DAT_EVENT_NUMBER number = next_event(node->connections).event_number;

		if (number != DAT_CONNECTION_EVENT_DISCONNECTED)
			errx(1, "event %#x while disconnecting", number);
	}
}

void node_free_links(struct node *node, uint32_t links)
{
	for (uint32_t i = 0; i < links; i++)
		if (node->links[i].ep)
			CHECK(dat_ep_free(node->links[i].ep));
}
