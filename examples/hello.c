/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Connects two endpoints of one adapter, sends a message, and writes into the peer's memory.
 *
 *	cc hello.c -o hello $(pkg-config --cflags --libs dat2) && ./hello ofa-v2-soft
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <dat2/udat.h>

enum {
	QUEUE_LENGTH = 8,
	TEXT_SIZE = 64,
	TIMEOUT_US = 30 * 1000 * 1000
};

/* One end of the connection. In a real program the two are on different hosts. */
struct side {
	DAT_EP_HANDLE ep;
	DAT_EVD_HANDLE connection_events;
	DAT_EVD_HANDLE completions;
	char text[TEXT_SIZE];
	DAT_LMR_TRIPLET local;	/* how this side names text */
	DAT_RMR_TRIPLET remote; /* how its peer does */
};

static const DAT_DTO_COOKIE no_cookie;

static void check(DAT_RETURN status, const char *action)
{
	const char *type = "unknown error", *detail = "";

	if (status == DAT_SUCCESS)
		return;
	dat_strerror(status, &type, &detail);
	fprintf(stderr, "hello: cannot %s: %s %s\n", action, type, detail);
	exit(EXIT_FAILURE);
}

static DAT_EVD_HANDLE create_evd(DAT_IA_HANDLE ia, DAT_EVD_FLAGS kind)
{
	DAT_EVD_HANDLE evd;

	check(dat_evd_create(ia, QUEUE_LENGTH, DAT_HANDLE_NULL, kind, &evd), "create an EVD");
	return evd;
}

static DAT_EVENT_DATA await_event(DAT_EVD_HANDLE evd, DAT_EVENT_NUMBER expected)
{
	DAT_EVENT event;
	DAT_COUNT more;

	check(dat_evd_wait(evd, TIMEOUT_US, 1, &event, &more), "get an event");
	if (event.event_number != expected) {
		fprintf(stderr, "hello: got event %#x, not %#x\n", event.event_number, expected);
		exit(EXIT_FAILURE);
	}
	return event.event_data;
}

static void await_completion(const struct side *side)
{
	DAT_EVENT_DATA data = await_event(side->completions, DAT_DTO_COMPLETION_EVENT);

	if (data.dto_completion_event_data.status != DAT_DTO_SUCCESS) {
		fprintf(stderr, "hello: a transfer failed with status %u\n",
			data.dto_completion_event_data.status);
		exit(EXIT_FAILURE);
	}
}

static void create_side(DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, struct side *side)
{
	DAT_REGION_DESCRIPTION region = { .for_va = side->text };
	DAT_LMR_HANDLE lmr;

	side->connection_events = create_evd(ia, DAT_EVD_CONNECTION_FLAG);
	side->completions = create_evd(ia, DAT_EVD_DTO_FLAG);
	check(dat_ep_create(ia, pz, side->completions, side->completions, side->connection_events,
			    NULL, &side->ep),
	      "create an endpoint");

	check(dat_lmr_create(ia, DAT_MEM_TYPE_VIRTUAL, region, TEXT_SIZE, pz, DAT_MEM_PRIV_ALL_FLAG,
			     DAT_VA_TYPE_VA, &lmr, &side->local.lmr_context,
			     &side->remote.rmr_context, NULL, NULL),
	      "register memory");
	side->local.virtual_address = side->remote.virtual_address = (uintptr_t)side->text;
	side->local.segment_length = side->remote.segment_length = TEXT_SIZE;
}

static void connect_sides(DAT_IA_HANDLE ia, const struct side *client, const struct side *server)
{
	DAT_EVD_HANDLE requests = create_evd(ia, DAT_EVD_CR_FLAG);
	DAT_IA_ATTR adapter;
	DAT_EVENT_DATA request;
	DAT_PSP_HANDLE psp;
	DAT_CONN_QUAL port;

	check(dat_ia_query(ia, NULL, DAT_IA_FIELD_ALL, &adapter, 0, NULL), "query the adapter");
	check(dat_psp_create_any(ia, &port, requests, DAT_PSP_CONSUMER_FLAG, &psp), "listen");
	check(dat_ep_connect(client->ep, adapter.ia_address_ptr, port, TIMEOUT_US, 0, NULL,
			     DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG),
	      "connect");
	request = await_event(requests, DAT_CONNECTION_REQUEST_EVENT);
	check(dat_cr_accept(request.cr_arrival_event_data.cr_handle, server->ep, 0, NULL),
	      "accept");
	await_event(client->connection_events, DAT_CONNECTION_EVENT_ESTABLISHED);
	await_event(server->connection_events, DAT_CONNECTION_EVENT_ESTABLISHED);
	printf("Connected two endpoints of device %s.\n", adapter.adapter_name);
}

/* A send needs a receive, and both sides learn of it. */
static void send_text(struct side *from, struct side *to)
{
	snprintf(from->text, TEXT_SIZE, "Hello by send");
	check(dat_ep_post_recv(to->ep, 1, &to->local, no_cookie, DAT_COMPLETION_DEFAULT_FLAG),
	      "post a receive");
	check(dat_ep_post_send(from->ep, 1, &from->local, no_cookie, DAT_COMPLETION_DEFAULT_FLAG),
	      "post a send");
	await_completion(from);
	await_completion(to);
	printf("The server received \"%s\".\n", to->text);
}

/* The target of an RDMA write takes no part, and gets no event. An empty send after it tells it. */
static void write_text(struct side *from, const struct side *to)
{
	snprintf(from->text, TEXT_SIZE, "Hello by RDMA write");
	check(dat_ep_post_recv(to->ep, 0, NULL, no_cookie, DAT_COMPLETION_DEFAULT_FLAG),
	      "post a receive");
	check(dat_ep_post_rdma_write(from->ep, 1, &from->local, no_cookie, &to->remote,
				     DAT_COMPLETION_SUPPRESS_FLAG),
	      "post an RDMA write");
	check(dat_ep_post_send(from->ep, 0, NULL, no_cookie, DAT_COMPLETION_DEFAULT_FLAG),
	      "post a send");
	await_completion(from);
	await_completion(to);
	printf("The server's memory now holds \"%s\".\n", to->text);
}

int main(int argc, char **argv)
{
	static struct side client, server;
	DAT_EVD_HANDLE async_events = DAT_HANDLE_NULL;
	DAT_IA_HANDLE ia;
	DAT_PZ_HANDLE pz;

	if (argc != 2) {
		fprintf(stderr, "Usage: hello IA_NAME\n");
		return EXIT_FAILURE;
	}
	check(dat_ia_open(argv[1], QUEUE_LENGTH, &async_events, &ia), "open the adapter");
	printf("Opened %s.\n", argv[1]);
	check(dat_pz_create(ia, &pz), "create a protection zone");
	create_side(ia, pz, &client);
	create_side(ia, pz, &server);

	connect_sides(ia, &client, &server);
	send_text(&client, &server);
	write_text(&client, &server);

	check(dat_ep_disconnect(client.ep, DAT_CLOSE_GRACEFUL_FLAG), "disconnect");
	await_event(server.connection_events, DAT_CONNECTION_EVENT_DISCONNECTED);
	await_event(client.connection_events, DAT_CONNECTION_EVENT_DISCONNECTED);
	/* An abrupt close frees everything that belongs to the adapter. */
	check(dat_ia_close(ia, DAT_CLOSE_ABRUPT_FLAG), "close the adapter");
	printf("Disconnected and closed.\n");
	return EXIT_SUCCESS;
}
