/* SPDX-License-Identifier: BSD-2-Clause */
/* Follows both ends of a connection by their events. */
#include "pair.h"

DAT_IB_ADDR_HANDLE server_handle;

/* Tells this attempt's request from a late one of an earlier attempt. */
static uint32_t serial;
/* Ends that have yet to get their last event. */
static int ends_open;

static void forget_client(void)
{
	client.ia = DAT_HANDLE_NULL;
}

void share_ia(void)
{
	close_ia(&client, DAT_CLOSE_ABRUPT_FLAG);
	assert_ok(dat_ep_free(server.ep));
	server.cr_evd = server.connect_evd =
		new_evd(&server, EVD_LENGTH, DAT_EVD_CR_FLAG | DAT_EVD_CONNECTION_FLAG);
	client = server;
	on_test_end(forget_client);
	client.peer = &server;
	client.recv_evd = new_evd(&server, EVD_LENGTH, DAT_EVD_DTO_FLAG);
	client.request_evd = new_evd(&server, EVD_LENGTH, DAT_EVD_DTO_FLAG);
	client.memory = new_region(&server, server.memory.size);
}

DAT_EVENT await_event(DAT_EVD_HANDLE evd)
{
	const uint64_t began = now();
	DAT_EVENT event;

	attempt(try_wait(evd, DEADLINE, &event));
	assert_in_range(now() - began, 0, DEADLINE - 1);
	return event;
}

void make_pair(const DAT_EP_ATTR *attr, DAT_SRQ_HANDLE srq, DAT_PSP_FLAGS flags)
{
	assert_ok(try_create_ep(&client, attr));
	if (srq)
		assert_ok(dat_ep_create_with_srq(server.ia, server.pz, server.recv_evd,
						 server.request_evd, server.connect_evd, srq, attr,
						 &server.ep));
	else
		assert_ok(try_create_ep(&server, attr));
	assert_ok(dat_psp_create_any(server.ia, &server.qualifier, server.cr_evd, flags,
				     &server.psp));
}

static DAT_CR_HANDLE request_in(const DAT_EVENT *event)
{
	const bool is_request = event->event_number == DAT_CONNECTION_REQUEST_EVENT ||
				(int)event->event_number == DAT_IB_UD_CONNECTION_REQUEST_EVENT;

	return is_request ? event->event_data.cr_arrival_event_data.cr_handle : DAT_HANDLE_NULL;
}

static void answer_request(DAT_CR_HANDLE cr, enum answer answer)
{
	const DAT_CR_PARAM request = query_cr(cr);

	if (answer == REJECT || memcmp(request.private_data, &serial, sizeof(serial)) != 0) {
		attempt(dat_cr_reject(cr, sizeof(serial), &serial));
		return;
	}
	attempt(dat_cr_accept(cr, server.ep, sizeof(serial), &serial));
	ends_open++;
}

static void note_established(const DAT_EVENT *event)
{
	const DAT_CONNECTION_EVENT_DATA *const data = &event->event_data.connect_event_data;
	DAT_IB_EXTENSION_EVENT_DATA extension;

	if (data->ep_handle == client.ep)
		assert_memory_equal(data->private_data, &serial, sizeof(serial));
	if (event->event_number == DAT_CONNECTION_EVENT_ESTABLISHED)
		return;
	/* A datagram endpoint has no further event. */
	ends_open--;
	memcpy(&extension, event->event_extension_data, sizeof(extension));
	if (data->ep_handle == client.ep)
		server_handle = extension.remote_ah;
	attempt(dat_ib_ud_cm_free(data->ep_handle, extension.context));
}

bool shake_hands(enum answer answer)
{
	int established = 0;
	bool rejected = false;

	serial++;
	attempt(try_connect(&client, server.qualifier, DAT_TIMEOUT_INFINITE, sizeof(serial),
			    &serial));
	for (ends_open = 1; ends_open && established < 2;) {
		const DAT_EVENT event = await_event(server.connect_evd);
		const int number = event.event_number;

		if (request_in(&event)) {
			answer_request(request_in(&event), answer);
		} else if (number == DAT_CONNECTION_EVENT_ESTABLISHED ||
			   number == DAT_IB_UD_CONNECTION_EVENT_ESTABLISHED) {
			note_established(&event);
			established++;
		} else {
			rejected = number == DAT_CONNECTION_EVENT_PEER_REJECTED;
			ends_open--;
		}
	}
	return answer == REJECT ? rejected : established == 2;
}

void await_both_ends(void)
{
	for (; ends_open; ends_open--) {
		const DAT_EVENT event = await_event(server.connect_evd);

		if (event.event_number != DAT_CONNECTION_EVENT_BROKEN)
			assert_int_equal(event.event_number, DAT_CONNECTION_EVENT_DISCONNECTED);
	}
	expect_state(&client, DAT_EP_STATE_DISCONNECTED);
	expect_state(&server, DAT_EP_STATE_DISCONNECTED);
}

static void expect_empty(DAT_EVD_HANDLE evd)
{
	DAT_EVENT event;

	assert_error(dat_evd_dequeue(evd, &event), DAT_QUEUE_EMPTY);
}

void free_pair(void)
{
	DAT_EVENT event;

	attempt(dat_psp_free(server.psp));
	attempt(dat_ep_free(client.ep));
	attempt(dat_ep_free(server.ep));
	end_faults();
	while (dat_evd_dequeue(server.connect_evd, &event) == DAT_SUCCESS) {
		if (request_in(&event))
			assert_ok(dat_cr_reject(request_in(&event), 0, NULL));
		else
			assert_true(ends_open-- > 0);
	}
	/* Each post had its one completion. */
	expect_empty(client.request_evd);
	expect_empty(client.recv_evd);
	expect_empty(server.request_evd);
	expect_empty(server.recv_evd);
}

bool while_connected(scenario *body, DAT_SRQ_HANDLE srq)
{
	make_pair(NULL, srq, DAT_PSP_CONSUMER_FLAG);
	assert_true(shake_hands(ACCEPT));
	begin_faults();

	const bool succeeded = body();

	end_faults();
	if (!succeeded)
		await_both_ends();
	free_pair();
	return succeeded;
}
