/* SPDX-License-Identifier: BSD-2-Clause */
/* The threads of the transaction test, and its validation. Both ends run the same code. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/report.h"
#include "dapltest/transaction.h"

#define WARM_UP_DIVISOR 10
#define EXPECTED_CHUNK 4096

/* Endpoints that take each step together. */
struct team {
	struct transaction *test;
	struct endpoint *first;
	struct endpoint *end;
	pthread_t thread;
};

typedef bool step_function(const struct transaction *test, struct endpoint *endpoint,
			   uint32_t operation);

static bool each_endpoint(const struct team *team, step_function *step, uint32_t operation)
{
	for (struct endpoint *endpoint = team->first; endpoint < team->end; endpoint++)
		if (!step(team->test, endpoint, operation))
			return false;
	return true;
}

static uint32_t validated_operations(const struct command *command)
{
	return command->validate ? command->operation_count - VALIDATION_SYNCS : 0;
}

static uint8_t *segment_bytes(const struct transfer *transfer, DAT_COUNT segment)
{
	return (uint8_t *)(uintptr_t)transfer->local[segment].virtual_address;
}

/* In iteration n, counted from 1, every byte that moves is the low byte of n. */
static void fill_sources(const struct transaction *test, const struct endpoint *endpoint,
			 uint32_t iteration)
{
	for (uint32_t i = 0; i < validated_operations(test->command); i++) {
		const struct transfer *transfer = &endpoint->transfers[i];

		for (DAT_COUNT s = 0; test->roles[i].is_source && s < transfer->segments; s++)
			memset(segment_bytes(transfer, s), (uint8_t)iteration,
			       transfer->local[s].segment_length);
	}
}

static bool check_destination(const struct transaction *test, struct endpoint *endpoint,
			      uint32_t operation, const uint8_t expected[EXPECTED_CHUNK])
{
	const struct operation *spec = &test->command->operations[operation];
	const struct transfer *transfer = &endpoint->transfers[operation];
	DAT_COUNT segments = operation_has_gaps(test, spec) ? 1 : transfer->segments;
	size_t size = spec->segment_size;

	endpoint->link.step = test->roles[operation].step;
	for (DAT_COUNT s = 0; s < segments; s++)
		for (size_t done = 0; done < size; done += EXPECTED_CHUNK)
			if (!link_validate(&endpoint->link, segment_bytes(transfer, s) + done,
					   expected, MIN(size - done, EXPECTED_CHUNK),
					   (size_t)s * size + done))
				return false;
	return true;
}

static bool validate(const struct team *team, uint32_t iteration)
{
	const struct transaction *test = team->test;
	uint8_t expected[EXPECTED_CHUNK];

	memset(expected, (uint8_t)iteration, sizeof(expected));
	for (struct endpoint *endpoint = team->first; endpoint < team->end; endpoint++) {
		for (uint32_t i = 0; i < validated_operations(test->command); i++)
			if (!test->roles[i].is_source &&
			    !check_destination(test, endpoint, i, expected))
				return false;
		fill_sources(test, endpoint, iteration + 1);
	}
	return true;
}

static bool post(const struct transaction *test, struct endpoint *endpoint, uint32_t operation)
{
	endpoint->link.step = test->roles[operation].step;
	return link_post(&endpoint->link, &endpoint->transfers[operation],
			 DAT_COMPLETION_DEFAULT_FLAG);
}

static bool reap(const struct transaction *test, struct endpoint *endpoint, uint32_t operation)
{
	endpoint->link.step = test->roles[operation].step;
	return link_reap(&endpoint->link, endpoint->transfers[operation].length);
}

static bool receive(const struct transaction *test, struct endpoint *endpoint, uint32_t operation)
{
	struct transfer *transfer = &endpoint->transfers[operation];
	struct link *link = &endpoint->link;

	link->step = test->roles[operation].step;
	return link_receive(link, transfer->length) &&
	       (link->iteration == test->command->iterations || link_post_receive(link, transfer));
}

static bool run_operation(const struct team *team, uint32_t index)
{
	const struct transaction *test = team->test;
	const struct operation *operation = &test->command->operations[index];
	bool late = operation->reap_late && !test->session->is_server;

	if (test->roles[index].initiates)
		return each_endpoint(team, post, index) &&
		       (late || each_endpoint(team, reap, index));
	if (operation->type != TRANSFER_SEND)
		return true;
	return each_endpoint(team, receive, index) &&
	       (!late || each_endpoint(team, reap, index - 1));
}

static bool begin_iteration(const struct team *team, uint32_t iteration)
{
	for (struct endpoint *endpoint = team->first; endpoint < team->end; endpoint++) {
		endpoint->link.iteration = iteration;
		if (iteration == team->test->command->iterations) {
			struct transfer sync =
				transfer_message(&endpoint->buffer, SYNC_IN, WIRE_SYNC_SIZE);

			if (!link_post_receive(&endpoint->link, &sync))
				return false;
		}
	}
	return session_running(team->test->session);
}

static bool run_iteration(const struct team *team, uint32_t iteration)
{
	const struct command *command = team->test->command;
	/* Each side checks once it has received the other's first closing send. */
	uint32_t check_after = validated_operations(command) + team->test->session->is_server;

	if (!begin_iteration(team, iteration))
		return false;
	for (uint32_t i = 0; i < command->operation_count; i++)
		if (!run_operation(team, i) ||
		    (command->validate && i == check_after && !validate(team, iteration)))
			return false;
	return true;
}

/* The server speaks first. */
static bool synchronize(const struct team *team, bool last)
{
	bool is_server = team->test->session->is_server;

	for (int turn = 0; turn < 2; turn++) {
		for (struct endpoint *endpoint = team->first; endpoint < team->end; endpoint++) {
			struct transfer sync =
				transfer_message(&endpoint->buffer, SYNC_OUT, WIRE_SYNC_SIZE);
			struct link *link = &endpoint->link;
			bool done;

			link->iteration = 0;
			link->step = last ? "final sync" : "start sync";
			if (is_server == turn)
				done = link_receive(link, WIRE_SYNC_SIZE);
			else if (last)
				done = link_send_last(link, &sync);
			else
				done = link_transfer(link, &sync);
			if (!done)
				return false;
		}
	}
	return true;
}

static void *run_team(void *argument)
{
	const struct team *team = argument;
	const struct transaction *test = team->test;
	uint32_t iterations = test->command->iterations;
	bool shows_progress = team->first == test->endpoints && !test->session->is_server;
	uint64_t before = now_ns();

	for (uint32_t done = 0; done < iterations; done++) {
		if (!run_iteration(team, done + 1))
			return NULL;
		if (test->iteration_times) {
			uint64_t now = now_ns();

			if (done >= iterations / WARM_UP_DIVISOR)
				histogram_add(test->iteration_times, now - before);
			before = now;
		} else if (shows_progress) {
			progress_set(done + 1);
		}
	}
	synchronize(team, true);
	return NULL;
}

static bool prepare(const struct transaction *test, struct endpoint *endpoint)
{
	fill_sources(test, endpoint, 1);
	for (uint32_t i = 0; i < test->command->operation_count; i++)
		if (!test->roles[i].initiates && endpoint->transfers[i].type == TRANSFER_SEND &&
		    !link_post_receive(&endpoint->link, &endpoint->transfers[i]))
			return false;
	return true;
}

bool transaction_run(struct transaction *test)
{
	const struct team all = { .test = test,
				  .first = test->endpoints,
				  .end = test->endpoints + test->endpoint_count };
	const struct command *command = test->command;
	struct team teams[MAX_THREADS];
	uint32_t started;
	uint64_t began;

	for (uint32_t i = 0; i < test->endpoint_count; i++)
		if (!prepare(test, &test->endpoints[i]))
			return false;
	if (!synchronize(&all, false))
		return false;

	debug("running the iterations");
	began = now_ns();
	for (started = 0; started < command->threads; started++) {
		struct endpoint *first = test->endpoints + (size_t)started * command->endpoints;
		struct team *team = &teams[started];
		int error;

		*team = (struct team){ .test = test,
				       .first = first,
				       .end = first + command->endpoints };
		error = pthread_create(&team->thread, NULL, run_team, team);
		if (error) {
			session_fail(test->session, "cannot start a thread: %s", strerror(error));
			break;
		}
	}
	while (started)
		pthread_join(teams[--started].thread, NULL);
	test->elapsed_ns = now_ns() - began;
	return !test->session->failed;
}
