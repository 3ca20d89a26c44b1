/* SPDX-License-Identifier: BSD-2-Clause */
/* The client's side of a sweep: decides what to measure, and for how long. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/report.h"
#include "dapltest/sweep.h"
#include "dapltest/sweep_table.h"
#include "dapltest/transaction.h"

/* Leaves small messages the room to be validated a window at a time. */
#define LEAST_AREA (256 * 1024)
#define WARM_UP_DIVISOR 5
#define BATCHES_PER_PHASE 4
#define BATCH_GROWTH 8
#define LONGEST_BATCH (UINT32_C(1) << 28)
#define PROGRESS_PER_PHASE 1000
/* For an old server, a ping-pong's length must be chosen before it starts. */
#define OLD_TRIAL_ITERATIONS 10

enum phase {
	PHASE_LATENCY,
	PHASE_BANDWIDTH,
	PHASE_VALIDATION,
	PHASES
};

struct sweeper {
	struct sweep sweep;
	struct command command;
	const struct sweep_plan *plan;
	struct row row;
	uint32_t batch;	      /* the count that should fill the next batch's time */
	uint64_t phases_done; /* of this row */
	char step[80];
};

/* A phase ends after a count of messages, or, if that is 0, after a time. */
struct goal {
	uint64_t count;
	uint64_t ns;
	bool is_warm_up;
};

static bool has_phase(const struct sweeper *sweeper, enum phase phase)
{
	if (phase == PHASE_VALIDATION)
		return sweeper->command.validate;
	return sweeper->plan->measures &
	       (phase == PHASE_LATENCY ? MEASURE_LATENCY : MEASURE_BANDWIDTH);
}

static uint64_t count_phases(const struct sweeper *sweeper)
{
	return (uint64_t)__builtin_popcount(sweeper->plan->measures) + sweeper->command.validate;
}

static bool run_batch(struct sweeper *sweeper, enum phase phase, uint32_t count)
{
	struct row *row = &sweeper->row;
	const struct run run = { row->type, row->size, count };
	uint64_t elapsed_ns = 0;

	if (phase == PHASE_LATENCY)
		return sweep_time_cycles(&sweeper->sweep, run, sweeper->plan->group ?: 1,
					 &row->cycles);
	if (phase == PHASE_VALIDATION) {
		row->validated += count;
		return sweep_validate(&sweeper->sweep, run);
	}
	if (!sweep_time_stream(&sweeper->sweep, run, &elapsed_ns))
		return false;
	row->streamed += count;
	row->stream_ns += elapsed_ns;
	return true;
}

/* Short batches keep a row to its time, the server's deadline fresh and Ctrl-C prompt. */
static bool pursue(struct sweeper *sweeper, enum phase phase, struct goal goal)
{
	uint64_t most = phase == PHASE_VALIDATION ? sweep_slots(&sweeper->sweep, sweeper->row.size)
						  : LONGEST_BATCH;
	uint64_t batch_ns =
		goal.count ? WAIT_SLICE_NS : MIN(goal.ns / BATCHES_PER_PHASE, WAIT_SLICE_NS);
	uint64_t began = now_ns();
	uint64_t before = began;
	uint64_t done = 0;
	double share = 0;

	while (share < 1) {
		uint64_t count = MIN(sweeper->batch, goal.count ? goal.count - done : most);
		uint64_t now;
		uint64_t next;

		if (!run_batch(sweeper, phase, (uint32_t)count))
			return false;
		now = now_ns();
		done += count;
		next = MIN(count * batch_ns / MAX(now - before, 1), count * BATCH_GROWTH);
		sweeper->batch = (uint32_t)MIN(next + 1, most);
		before = now;

		share = goal.count ? (double)done / (double)goal.count
				   : (double)(now - began) / (double)goal.ns;
		if (!goal.is_warm_up)
			progress_set((uint64_t)(((double)sweeper->phases_done + share) *
						PROGRESS_PER_PHASE));
	}
	return true;
}

static void name_step(struct sweeper *sweeper, enum phase phase)
{
	static const char *const phases[] = { "latency", "bandwidth", "written and read back" };
	const struct row *row = &sweeper->row;
	bool echoed = phase == PHASE_VALIDATION && row->type == TRANSFER_SEND;

	snprintf(sweeper->step, sizeof(sweeper->step), "%s of %u bytes (%s)",
		 transfer_word(row->type), row->size, echoed ? "echoed" : phases[phase]);
	sweeper->sweep.data.step = sweeper->step;
	sweeper->sweep.target.link.step = sweeper->step;
}

static bool run_phase(struct sweeper *sweeper, enum phase phase)
{
	struct goal goal = { .count = sweeper->plan->iterations,
			     .ns = sweeper->plan->row_ns / count_phases(sweeper) };
	struct row *row = &sweeper->row;

	name_step(sweeper, phase);
	sweeper->batch = 1;
	if (phase != PHASE_VALIDATION) {
		const struct goal warm_up = { .ns = goal.ns / WARM_UP_DIVISOR, .is_warm_up = true };

		if (!pursue(sweeper, phase, warm_up))
			return false;
		if (phase == PHASE_LATENCY)
			memset(&row->cycles, 0, sizeof(row->cycles));
		row->streamed = 0;
		row->stream_ns = 0;
		goal.ns -= warm_up.ns;
	}
	return pursue(sweeper, phase, goal);
}

static void start_row(struct sweeper *sweeper, enum transfer_type type, uint32_t size)
{
	memset(&sweeper->row, 0, sizeof(sweeper->row));
	sweeper->row.type = type;
	sweeper->row.size = size;
	sweeper->phases_done = 0;
}

static bool run_row(struct sweeper *sweeper, enum transfer_type type, uint32_t size)
{
	bool passed = true;
	char label[48];

	start_row(sweeper, type, size);
	snprintf(label, sizeof(label), "%s of %u bytes", transfer_word(type), size);
	progress_begin(label, count_phases(sweeper) * PROGRESS_PER_PHASE);
	for (enum phase phase = 0; passed && phase < PHASES; phase++) {
		if (has_phase(sweeper, phase)) {
			passed = run_phase(sweeper, phase);
			sweeper->phases_done++;
		}
	}
	progress_end();

	if (passed)
		table_add(&sweeper->row, sweeper->command.validate);
	return passed &&
	       (!report_output_lost() ||
		session_fail(sweeper->sweep.session, "stopped: nothing takes the output"));
}

static bool wants(const struct sweeper *sweeper, enum transfer_type type)
{
	return sweeper->plan->transfers & 1U << type;
}

static bool run_rows(struct sweeper *sweeper)
{
	static const enum transfer_type types[] = { TRANSFER_SEND, TRANSFER_WRITE, TRANSFER_READ };
	const struct sweep_plan *plan = sweeper->plan;

	for (size_t t = 0; t < ARRAY_SIZE(types); t++) {
		if (!wants(sweeper, types[t]) ||
		    (types[t] == TRANSFER_SEND && !sweeper->sweep.session->peer.extended))
			continue;
		for (uint32_t i = 0; i < plan->size_count; i++)
			if (!run_row(sweeper, types[t], plan->sizes[i]))
				return false;
	}
	return true;
}

/* Version 6 has sends only in the transaction test, where a pair of them is a ping-pong. */
static bool run_old_send_row(struct sweeper *sweeper, const struct destination *server,
			     uint32_t size)
{
	const struct operation send = { .type = TRANSFER_SEND,
					.segment_size = size,
					.segments = 1 };
	struct histogram *cycles = &sweeper->row.cycles;
	struct command command = sweeper->command;

	command.test = TEST_TRANSACTION;
	command.validate = false;
	command.operation_count = 2;
	command.operations[0] = command.operations[1] = send;
	command.operations[1].from_server = true;
	command.iterations = sweeper->plan->iterations;

	if (!command.iterations) {
		uint64_t fit;

		start_row(sweeper, TRANSFER_SEND, size);
		command.iterations = OLD_TRIAL_ITERATIONS;
		if (!transaction_time(server, &command, cycles))
			return false;
		fit = sweeper->plan->row_ns / 2 / MAX(histogram_percentile(cycles, 50), 1);
		command.iterations = (uint32_t)MIN(fit, LONGEST_BATCH);
	}
	if (sweeper->plan->iterations || command.iterations > OLD_TRIAL_ITERATIONS) {
		start_row(sweeper, TRANSFER_SEND, size);
		if (!transaction_time(server, &command, cycles))
			return false;
	}
	table_add(&sweeper->row, sweeper->command.validate);
	return true;
}

/* The rest of a sweep against an old server, whose performance test has ended. */
static bool finish_with_old_server(struct sweeper *sweeper, const struct destination *server,
				   const struct command *asked)
{
	bool sends = wants(sweeper, TRANSFER_SEND);
	bool latency = has_phase(sweeper, PHASE_LATENCY);

	for (uint32_t i = 0; sends && latency && i < sweeper->plan->size_count; i++)
		if (!run_old_send_row(sweeper, server, sweeper->plan->sizes[i]))
			return false;

	if (sends && has_phase(sweeper, PHASE_BANDWIDTH))
		table_leave_out("send bandwidth");
	if (sends && asked->validate)
		table_leave_out("validation of sends");
	if (asked->idle_connections)
		table_leave_out("idle connections");
	if (asked->server_cpu != ANY_CPU)
		table_leave_out("pinning the server");
	return latency || wants(sweeper, TRANSFER_WRITE) || wants(sweeper, TRANSFER_READ) ||
	       test_error("server %s: it allows nothing that was asked for", server->name);
}

static bool connect_links(struct sweep *sweep, const struct session *session,
			  const struct command *command)
{
	uint32_t port = session->first_port;
	uint32_t qos = command->qos;

	if (!target_connect(&sweep->target, qos))
		return false;
	if (!session->peer.extended)
		return true;
	if (!link_connect(&sweep->data, port, qos, NULL))
		return false;

	while (sweep->idle_count < command->idle_connections) {
		struct link *link = sweep_add_idle(sweep);

		if (!link || !link_connect(link, port, qos, NULL))
			return false;
	}
	return true;
}

/* The command offers an old server a write, to make it provide a target of the right size. */
static bool size_target(struct sweeper *sweeper, struct session *session)
{
	const DAT_IA_ATTR *limits = &session->adapter->limits;
	uint32_t most = MIN(limits->max_message_size, limits->max_rdma_size);
	uint32_t area = MIN(LEAST_AREA, most);

	for (uint32_t i = 0; i < sweeper->plan->size_count; i++)
		area = MAX(area, sweeper->plan->sizes[i]);
	sweeper->command.operation_count = 1;
	sweeper->command.operations[0] =
		(struct operation){ .type = TRANSFER_WRITE, .segment_size = area, .segments = 1 };
	return area <= most ||
	       session_fail(session, "%s takes messages of %u bytes at most, not %u",
			    session->adapter->name, most, area);
}

bool sweep_client(const struct destination *server, const struct command *command,
		  const struct sweep_plan *plan)
{
	struct sweeper *sweeper = calloc(1, sizeof(*sweeper));
	struct control control = { 0 };
	struct session *session = &control.session;
	struct sweep *sweep;
	bool passed;

	if (!sweeper)
		return test_error("out of memory");
	sweeper->command = *command;
	sweeper->plan = plan;
	sweep = &sweeper->sweep;

	if (control_begin(&control, server) && size_target(sweeper, session) &&
	    sweep_open(sweep, session, &sweeper->command) &&
	    control_request(&control, &sweeper->command) &&
	    connect_links(sweep, session, command)) {
		sweeper->command.idle_connections = sweep->idle_count;
		link_report_medium(&sweep->target.link);
		table_begin(&sweeper->command);
		if (run_rows(sweeper))
			target_finish(&sweep->target);
	}
	sweep_close(sweep);
	passed = control_end(&control) &&
		 (session->peer.extended || finish_with_old_server(sweeper, server, command));
	free(sweeper);
	return passed;
}
