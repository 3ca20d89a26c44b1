/* SPDX-License-Identifier: BSD-2-Clause */
/* The two hosts of loss.peers.sh: one connects all its endpoints at once, and the other accepts. */
#include <stdio.h>
#include <unistd.h>

#include "test/wire/peer.h"

#define ENDPOINTS 500
#define QUALIFIER 4321
#define MESSAGE_SIZE ((size_t)64)
/* Several repeats in a row may be lost. */
#define PATIENCE (80 * SECONDS)

static DAT_EP_HANDLE eps[ENDPOINTS];
static struct side host;

static void open_host(void)
{
	host = server;
	host.cr_evd = new_evd(&host, ENDPOINTS, DAT_EVD_CR_FLAG);
	host.connect_evd = new_evd(&host, 2 * ENDPOINTS, DAT_EVD_CONNECTION_FLAG);
	host.recv_evd = new_evd(&host, 2 * ENDPOINTS, DAT_EVD_DTO_FLAG);
	host.request_evd = new_evd(&host, 2 * ENDPOINTS, DAT_EVD_DTO_FLAG);
	host.memory = new_region(&host, 2 * MESSAGE_SIZE * ENDPOINTS);
}

static void transfer(int operation, size_t number)
{
	const size_t offset = (2 * number + (operation == DAT_DTO_SEND)) * MESSAGE_SIZE;
	DAT_LMR_TRIPLET part = local_part(&host.memory, offset, MESSAGE_SIZE);

	if (operation == DAT_DTO_SEND)
		fill_pattern(host.memory.bytes + offset, MESSAGE_SIZE, number);
	host.ep = eps[number];
	assert_ok(try_post_iov(&host, operation, 1, &part, NULL, number, 0));
}

static void create_ep(size_t number)
{
	assert_ok(try_create_ep(&host, NULL));
	eps[number] = host.ep;
	assert_ok(dat_set_consumer_context(host.ep, (DAT_CONTEXT){ .as_64 = number }));
	transfer(DAT_DTO_RECEIVE, number);
}

static DAT_EVENT_DATA await(DAT_EVD_HANDLE evd, DAT_EVENT_NUMBER number)
{
	DAT_EVENT event;

	/* Progress renews the runner's watchdog. */
	alarm(PATIENCE / SECONDS + 10);
	assert_ok(try_wait(evd, PATIENCE, &event));
	assert_int_equal(event.event_number, number);
	return event.event_data;
}

static void expect_one_each(DAT_EVENT_NUMBER number)
{
	bool seen[ENDPOINTS] = { 0 };
	DAT_CONTEXT context;

	for (size_t i = 0; i < ENDPOINTS; i++) {
		assert_ok(dat_get_consumer_context(
			await(host.connect_evd, number).connect_event_data.ep_handle, &context));
		assert_false(seen[context.as_64]);
		seen[context.as_64] = true;
	}
}

/* Each endpoint has one receive, and each message has the pattern of its endpoint. */
static size_t next_message(void)
{
	const DAT_DTO_COMPLETION_EVENT_DATA dto =
		await(host.recv_evd, DAT_DTO_COMPLETION_EVENT).dto_completion_event_data;
	const size_t number = dto.user_cookie.as_64;

	assert_int_equal(dto.status, DAT_DTO_SUCCESS);
	assert_int_equal(dto.transfered_length, MESSAGE_SIZE);
	expect_pattern(host.memory.bytes + 2 * number * MESSAGE_SIZE, MESSAGE_SIZE, number);
	return number;
}

static FILE *open_note(const char *name, const char *mode)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/%s", harness_value("TEST_NOTES"), name);
	return fopen(path, mode);
}

static void write_note(const char *name, const void *bytes, size_t size)
{
	FILE *note = open_note(name, "we");

	assert_true(note && fwrite(bytes, size, 1, note) == 1 && !fclose(note));
}

/* The runner's watchdog bounds the wait. */
static void read_note(const char *name, void *bytes, size_t size)
{
	for (bool whole = false; !whole; sleep_for(100 * MILLISECONDS)) {
		FILE *note = open_note(name, "re");

		whole = note && fread(bytes, size, 1, note) == 1;
		if (note)
			fclose(note);
	}
}

TEST(accepts)
{
	open_host();
	assert_ok(
		dat_psp_create(host.ia, QUALIFIER, host.cr_evd, DAT_PSP_CONSUMER_FLAG, &host.psp));
	write_note("address", ia_attr.ia_address_ptr, address_size());
	for (size_t i = 0; i < ENDPOINTS; i++) {
		DAT_CR_HANDLE cr = await(host.cr_evd, DAT_CONNECTION_REQUEST_EVENT)
					   .cr_arrival_event_data.cr_handle;
		const size_t number = *(const size_t *)query_cr(cr).private_data;

		assert_in_range(number, 0, ENDPOINTS - 1);
		assert_null(eps[number]);
		create_ep(number);
		assert_ok(dat_cr_accept(cr, eps[number], 0, NULL));
	}
	expect_one_each(DAT_CONNECTION_EVENT_ESTABLISHED);
	for (size_t i = 0; i < ENDPOINTS; i++)
		transfer(DAT_DTO_SEND, next_message());
	expect_one_each(DAT_CONNECTION_EVENT_DISCONNECTED);
	expect_no_event(host.cr_evd);
	expect_no_event(host.connect_evd);
	write_note("done", "y", 1);
}

TEST(connects)
{
	struct sockaddr_storage listener;
	char done;

	open_host();
	for (size_t i = 0; i < ENDPOINTS; i++)
		create_ep(i);
	read_note("address", &listener, address_size());
	for (size_t i = 0; i < ENDPOINTS; i++)
		assert_ok(dat_ep_connect(eps[i], (DAT_SOCK_ADDR *)&listener, QUALIFIER,
					 DAT_TIMEOUT_INFINITE, sizeof(i), &i, DAT_QOS_BEST_EFFORT,
					 DAT_CONNECT_DEFAULT_FLAG));
	expect_one_each(DAT_CONNECTION_EVENT_ESTABLISHED);
	for (size_t i = 0; i < ENDPOINTS; i++)
		transfer(DAT_DTO_SEND, i);
	for (size_t i = 0; i < ENDPOINTS; i++)
		next_message();
	for (size_t i = 0; i < ENDPOINTS; i++)
		assert_ok(dat_ep_disconnect(eps[i], DAT_CLOSE_ABRUPT_FLAG));
	expect_one_each(DAT_CONNECTION_EVENT_DISCONNECTED);
	read_note("done", &done, 1);
	expect_no_event(host.connect_evd);
}
