/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets the transaction test up, at either end, and reports on it. */
#include "dapltest/transaction.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/report.h"

#define SEGMENT_ALIGNMENT ((size_t)256)
#define SPARE_POSTS 2
#define MEGABYTE 1e6

static size_t align(size_t size)
{
	return howmany(size, SEGMENT_ALIGNMENT) * SEGMENT_ALIGNMENT;
}

/* An old peer pads its segments even where it is the target, whose range is contiguous. */
bool operation_has_gaps(const struct transaction *test, const struct operation *operation)
{
	const struct session *session = test->session;

	return !session->peer.extended && operation->type != TRANSFER_SEND &&
	       operation->from_server == session->is_server && operation->segments > 1 &&
	       operation->segment_size != align(operation->segment_size);
}

/* Returns the size of an endpoint's buffer. */
static size_t assign_roles(struct transaction *test)
{
	size_t size = align(MESSAGES_END);

	for (uint32_t i = 0; i < test->command->operation_count; i++) {
		const struct operation *operation = &test->command->operations[i];
		struct role *role = &test->roles[i];
		bool is_target;

		role->initiates = operation->from_server == test->session->is_server;
		role->is_source = role->initiates != (operation->type == TRANSFER_READ);
		is_target = !role->initiates && operation->type != TRANSFER_SEND;
		role->stride = is_target ? operation->segment_size : align(operation->segment_size);
		role->offset = size;
		snprintf(role->step, sizeof(role->step), "operation %u (%s %s)", i + 1,
			 operation->from_server ? "server" : "client",
			 transfer_code(operation->type));
		size += align(role->stride * operation->segments);
	}
	return size;
}

static bool open_endpoint(struct transaction *test, uint32_t index, size_t buffer_size)
{
	const struct command *command = test->command;
	struct endpoint *endpoint = &test->endpoints[index];
	uint32_t posts = command->operation_count + SPARE_POSTS;
	struct link *link = &endpoint->link;
	struct transfer table;
	struct transfer sync;

	endpoint->transfers =
		session_allocate(test->session, command->operation_count, sizeof(struct transfer));
	if (!endpoint->transfers || !buffer_open(&endpoint->buffer, test->session, buffer_size) ||
	    !link_open(link, test->session, SPARE_POSTS, posts))
		return false;

	link->poll = command->poll;
	if (test->endpoint_count > 1)
		snprintf(link->label, sizeof(link->label), "thread %u, EP %u, ",
			 index / command->endpoints, index % command->endpoints);
	for (uint32_t i = 0; i < command->operation_count; i++)
		endpoint->transfers[i] =
			transfer_operation(&endpoint->buffer, test->roles[i].offset,
					   &command->operations[i], test->roles[i].stride);

	table = transfer_message(&endpoint->buffer, TABLE_IN, TABLE_SIZE);
	sync = transfer_message(&endpoint->buffer, SYNC_IN, WIRE_SYNC_SIZE);
	return link_post_receive(link, &table) && link_post_receive(link, &sync);
}

static bool open_endpoints(struct transaction *test)
{
	uint32_t count = command_ports(test->command);
	size_t buffer_size = assign_roles(test);

	test->endpoints = session_allocate(test->session, count, sizeof(struct endpoint));
	if (!test->endpoints)
		return false;
	test->endpoint_count = count;
	for (uint32_t i = 0; i < count; i++)
		if (!session_running(test->session) || !open_endpoint(test, i, buffer_size))
			return false;
	return true;
}

static void close_endpoints(struct transaction *test)
{
	for (uint32_t i = 0; i < test->endpoint_count; i++) {
		link_close(&test->endpoints[i].link);
		buffer_close(&test->endpoints[i].buffer);
		free(test->endpoints[i].transfers);
	}
	free(test->endpoints);
}

/* Each side tells the other where its targets are, in the other's byte order. */
static bool exchange_descriptors(const struct transaction *test, struct endpoint *endpoint)
{
	const struct command *command = test->command;
	const struct buffer *buffer = &endpoint->buffer;
	struct transfer table = transfer_message(buffer, TABLE_OUT, TABLE_SIZE);
	bool is_server = test->session->is_server;
	struct link *link = &endpoint->link;

	for (size_t i = 0; i < command->operation_count; i++)
		if (!test->roles[i].initiates && command->operations[i].type != TRANSFER_SEND)
			wire_encode_descriptor(
				buffer_describe(buffer, test->roles[i].offset),
				test->session->peer.little_endian,
				&buffer->bytes[TABLE_OUT + i * WIRE_DESCRIPTOR_SIZE]);

	link->step = "exchanging descriptors";
	if ((is_server && !link_receive(link, TABLE_SIZE)) || !link_transfer(link, &table) ||
	    (!is_server && !link_receive(link, TABLE_SIZE)))
		return false;

	for (size_t i = 0; i < command->operation_count; i++) {
		const uint8_t *entry = &buffer->bytes[TABLE_IN + i * WIRE_DESCRIPTOR_SIZE];

		transfer_aim(&endpoint->transfers[i],
			     wire_decode_descriptor(entry, HOST_IS_LITTLE_ENDIAN));
	}
	return true;
}

static bool connect_endpoints(struct transaction *test)
{
	for (uint32_t i = 0; i < test->endpoint_count; i++)
		if (!session_running(test->session) ||
		    !link_connect(&test->endpoints[i].link, test->session->first_port + i,
				  test->command->qos, WIRE_GREETING) ||
		    !exchange_descriptors(test, &test->endpoints[i]))
			return false;
	return true;
}

static void warn_of_gaps(const struct transaction *test)
{
	const struct command *command = test->command;

	for (uint32_t i = 0; command->validate && i < command->operation_count; i++)
		if (operation_has_gaps(test, &command->operations[i]))
			complain("%s: an old peer validates several segments only if their size is "
				 "a multiple of %zu, so %s",
				 test->roles[i].step, SEGMENT_ALIGNMENT,
				 test->roles[i].is_source ? "it will report a false error"
							  : "only the first is checked");
}

static bool run_client(struct transaction *test, const struct destination *server)
{
	struct control control = { 0 };

	test->session = &control.session;
	if (control_begin(&control, server) && open_endpoints(test) &&
	    control_request(&control, test->command) && connect_endpoints(test)) {
		warn_of_gaps(test);
		if (!test->iteration_times)
			link_report_medium(&test->endpoints[0].link);
		transaction_run(test);
	}
	close_endpoints(test);
	test->session = NULL;
	return control_end(&control);
}

static void report_volume(const char *label, const char *key, uint64_t bytes_each,
			  const struct transaction *test)
{
	double bytes = (double)bytes_each * test->endpoint_count * test->command->iterations;

	say("Total %-11s: %10.2f MB - %10.2f MB/Sec", label, bytes / MEGABYTE,
	    per_second(bytes / MEGABYTE, test->elapsed_ns));
	report_set(key, json_integer((json_int_t)bytes));
}

static void report_statistics(const struct transaction *test)
{
	const struct command *command = test->command;
	uint64_t operations =
		(uint64_t)test->endpoint_count * command->operation_count * command->iterations;
	uint64_t bytes[TRANSFER_SEND + 1] = { 0 };
	uint64_t received = 0;

	for (uint32_t i = 0; i < command->operation_count; i++) {
		const struct operation *operation = &command->operations[i];

		if (operation->type == TRANSFER_SEND && operation->from_server)
			received += operation_length(operation);
		else
			bytes[operation->type] += operation_length(operation);
	}

	report_set("threads", json_integer(command->threads));
	report_set("endpoints_per_thread", json_integer(command->endpoints));
	report_set("iterations", json_integer(command->iterations));
	report_set("validated", json_boolean(command->validate));
	report_set("operations", json_integer((json_int_t)operations));
	report_set("seconds", json_real(to_seconds(test->elapsed_ns)));

	say("----- Stats ---- : %u threads, %u EPs", command->threads, command->endpoints);
	say("Total WQE        : %10.2f WQE/Sec", per_second((double)operations, test->elapsed_ns));
	say("Total Time       : %10.2f sec", to_seconds(test->elapsed_ns));
	report_volume("Send", "bytes_sent", bytes[TRANSFER_SEND], test);
	report_volume("Recv", "bytes_received", received, test);
	report_volume("RDMA Read", "bytes_read", bytes[TRANSFER_READ], test);
	report_volume("RDMA Write", "bytes_written", bytes[TRANSFER_WRITE], test);
}

bool transaction_client(const struct destination *server, const struct command *command)
{
	struct transaction test = { .command = command };
	bool passed;

	progress_begin("transactions", command->iterations);
	passed = run_client(&test, server);
	progress_end();
	if (passed)
		report_statistics(&test);
	return passed;
}

bool transaction_time(const struct destination *server, const struct command *command,
		      struct histogram *times)
{
	struct transaction test = { .command = command, .iteration_times = times };

	return run_client(&test, server);
}

/* An old client's threads connect side by side, so requests come in any order. */
static bool accept_endpoints(struct transaction *test, struct listener *listener)
{
	for (uint32_t accepted = 0; accepted < test->endpoint_count; accepted++) {
		DAT_CR_HANDLE request;
		uint32_t i;

		if (!listener_wait(listener, &request, &i) ||
		    !link_accept(&test->endpoints[i].link, request, listener->reserved))
			return false;
		listener_free_point(listener, i);
		if (!exchange_descriptors(test, &test->endpoints[i]))
			return false;
	}
	return true;
}

static bool listen_for_endpoints(const struct transaction *test, struct listener *listener)
{
	DAT_EP_HANDLE reserved[MAX_ENDPOINTS];

	for (uint32_t i = 0; i < test->endpoint_count; i++)
		reserved[i] = test->endpoints[i].link.ep;
	return listener_open(listener, test->endpoint_count,
			     test->command->use_rsp ? reserved : NULL);
}

bool transaction_server(struct control *control, struct listener *listener,
			const struct command *command)
{
	struct transaction test = { .session = &control->session, .command = command };
	bool passed = open_endpoints(&test) && listen_for_endpoints(&test, listener) &&
		      control_answer(control) && accept_endpoints(&test, listener);
	uint64_t deadline;

	if (passed) {
		warn_of_gaps(&test);
		passed = transaction_run(&test);
	}

	/* Hanging up first could flush the client's last send, and an old client fails on that. */
	deadline = now_ns() + GRACE_NS;
	for (uint32_t i = 0; passed && i < test.endpoint_count; i++)
		link_ended(&test.endpoints[i].link, deadline);

	/* An endpoint cannot be freed while a service point holds it. */
	listener_close(listener);
	close_endpoints(&test);
	return passed;
}
