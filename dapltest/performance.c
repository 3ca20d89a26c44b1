/* SPDX-License-Identifier: BSD-2-Clause */
/* Both ends of the performance test, and its report. */
#include "dapltest/performance.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/report.h"
#include "dapltest/stats.h"
#include "dapltest/target.h"

#define MEBIBYTE 1048576.0
/* The server sees nothing of the transfers, so it allows each the time of a very slow fabric. */
#define SLOWEST_OPERATION_S 0.01
#define SLOWEST_BYTES_PER_S 1e6
#define LONGEST_TEST_S (30 * 24 * 3600.0)

struct performance {
	const struct command *command;
	uint32_t depth;
	struct target target;
	struct buffer buffer;
	struct transfer transfer;

	uint64_t elapsed_ns;
	double cpu_percent;
	struct summary posts;
	struct summary reaps;
	struct summary latency;
};

struct cpu_ticks {
	uint64_t busy;
	uint64_t all;
};

/* Of the whole system. */
static struct cpu_ticks read_cpu_ticks(void)
{
	enum {
		IDLE = 3,
		IO_WAIT = 4,
		FIELDS = 8
	};
	struct cpu_ticks ticks = { 0 };
	FILE *file = fopen("/proc/stat", "re");
	char line[256];

	if (!file)
		return ticks;
	if (fgets(line, sizeof(line), file)) {
		char *rest = line + strcspn(line, " ");

		for (int field = 0; field < FIELDS; field++) {
			uint64_t value = strtoull(rest, &rest, 10);

			ticks.all += value;
			ticks.busy += field == IDLE || field == IO_WAIT ? 0 : value;
		}
	}
	fclose(file);
	return ticks;
}

static uint32_t pipeline_depth(const struct command *command, const DAT_IA_ATTR *limits)
{
	DAT_COUNT most = MIN(limits->max_dto_per_ep, limits->max_evd_qlen);

	if (command->operations[0].type == TRANSFER_READ)
		most = MIN(most, MAX(limits->max_rdma_read_per_ep_in, 1));
	return MIN(MIN(command->iterations, command->depth), (uint32_t)most);
}

static bool measure_bandwidth(struct performance *test)
{
	uint32_t iterations = test->command->iterations;
	struct link *link = &test->target.link;
	struct cpu_ticks before = read_cpu_ticks();
	struct cpu_ticks after;
	uint64_t began = now_ns();
	uint64_t last = began;
	uint32_t posted = 0;

	link->step = "measuring bandwidth";
	link->poll = test->command->poll;
	for (uint32_t done = 0; done < iterations;) {
		bool posting = posted < iterations && posted - done < test->depth;
		uint64_t now;

		if (!session_running(link->session) ||
		    !(posting ? link_post(link, &test->transfer, DAT_COMPLETION_DEFAULT_FLAG)
			      : link_reap(link, test->transfer.length)))
			return false;
		now = now_ns();
		summary_add(posting ? &test->posts : &test->reaps, now - last);
		last = now;
		if (posting)
			posted++;
		else
			progress_set(++done);
	}
	test->elapsed_ns = last - began;

	after = read_cpu_ticks();
	if (after.all > before.all)
		test->cpu_percent = 100.0 * (double)(after.busy - before.busy) /
				    (double)(after.all - before.all);
	return true;
}

static bool measure_latency(struct performance *test)
{
	uint64_t iterations = test->command->iterations;
	struct link *link = &test->target.link;

	link->step = "measuring latency";
	link->poll = true;
	for (uint64_t done = 0; done < iterations; done++) {
		uint64_t began = now_ns();

		if (!session_running(link->session) || !link_transfer(link, &test->transfer))
			return false;
		summary_add(&test->latency, now_ns() - began);
		progress_set(iterations + done);
	}
	return true;
}

static double to_us(double ns)
{
	return ns / (double)NS_PER_US;
}

static void report_times(const char *heading, const char *key, const struct summary *times)
{
	double mean = to_us(summary_mean(times));
	double maximum = to_us((double)times->maximum);
	double minimum = to_us((double)times->minimum);

	say("%s", "");
	say("%s", heading);
	say("    Arithmetic mean      : %.2f us", mean);
	say("    maximum              : %.2f us", maximum);
	say("    minimum              : %.2f us", minimum);
	report_set(key,
		   json_pack("{sfsfsf}", "minimum", minimum, "mean", mean, "maximum", maximum));
}

static void report_statistics(const struct performance *test)
{
	static const char rule[] =
		"---------------------------------------------------------------------";
	const struct command *command = test->command;
	const struct operation *operation = &command->operations[0];
	const char *code = transfer_code(operation->type);
	const char *mode = command->poll ? "polling" : "blocking";
	double bytes = (double)operation_length(operation) * command->iterations;
	double rate = per_second(command->iterations, test->elapsed_ns);
	double bandwidth = per_second(bytes, test->elapsed_ns);

	report_set("mode", json_string(mode));
	report_set("operation", json_string(code));
	report_set("iterations", json_integer(command->iterations));
	report_set("segment_size", json_integer(operation->segment_size));
	report_set("segments", json_integer(operation->segments));
	report_set("window", json_integer(test->depth));
	report_set("seconds", json_real(to_seconds(test->elapsed_ns)));
	report_set("cpu_percent", json_real(test->cpu_percent));
	report_set("messages_per_second", json_real(rate));
	report_set("bytes_per_second", json_real(bandwidth));

	say("------------------------- Statistics -------------------------");
	say("    Mode                 : %s", mode);
	say("    Operation Type       : %s", code);
	say("    Number of Operations : %u", command->iterations);
	say("    Segment Size         : %u", operation->segment_size);
	say("    Number of Segments   : %u ", operation->segments);
	say("    Pipeline Length      : %u", test->depth);
	say("%s", "");
	say("    Total Time           : %.2f sec", to_seconds(test->elapsed_ns));
	say("    Total Data Exchanged : %.2f MB", bytes / MEBIBYTE);
	say("    CPU Utilization      : %.2f", test->cpu_percent);
	say("    Operation Throughput : %.2f ops/sec", rate);
	say("    Bandwidth            : %.2f MB/sec", bandwidth / MEBIBYTE);
	report_times("Latency", "latency_us", &test->latency);
	report_times("Time Per Post", "post_us", &test->posts);
	report_times("Time Per Reap", "reap_us", &test->reaps);
	say("%s", "");
	say("NOTE: 1 MB = 1024 KB = 1048576 B ");
	say("%s", rule);
	say("raw: %s, %u, %u, %u, %u, %.2f, %.2f, %.2f, %.2f, %.2f, %.2f ", code,
	    command->iterations, operation->segment_size, operation->segments, test->depth,
	    test->cpu_percent, rate, bandwidth / MEBIBYTE, to_us(summary_mean(&test->latency)),
	    to_us(summary_mean(&test->posts)), to_us(summary_mean(&test->reaps)));
	say("%s", rule);
}

bool performance_client(const struct destination *server, const struct command *command)
{
	const struct operation *operation = &command->operations[0];
	struct performance test = { .command = command,
				    .depth = pipeline_depth(command, &server->adapter->limits) };
	struct control control = { 0 };

	if (control_begin(&control, server) &&
	    buffer_open(&test.buffer, &control.session, operation_length(operation)) &&
	    target_open(&test.target, &control.session, test.depth) &&
	    control_request(&control, command) && target_connect(&test.target, command->qos)) {
		link_report_medium(&test.target.link);
		test.transfer =
			transfer_operation(&test.buffer, 0, operation, operation->segment_size);
		transfer_aim(&test.transfer, test.target.descriptor);

		debug("running the iterations");
		progress_begin("transfers", UINT64_C(2) * command->iterations);
		if (measure_bandwidth(&test) && measure_latency(&test))
			target_finish(&test.target);
		progress_end();
	}
	target_close(&test.target);
	buffer_close(&test.buffer);
	if (!control_end(&control))
		return false;
	report_statistics(&test);
	return true;
}

static uint64_t time_allowed_ns(const struct command *command)
{
	double each = SLOWEST_OPERATION_S +
		      operation_length(&command->operations[0]) / SLOWEST_BYTES_PER_S;

	return (uint64_t)MIN(2.0 * command->iterations * each, LONGEST_TEST_S) * NS_PER_S;
}

bool performance_server(struct control *control, struct listener *listener,
			const struct command *command)
{
	struct session *session = &control->session;
	struct target target = { 0 };
	struct buffer buffer = { 0 };
	struct batch end;
	bool passed = buffer_open(&buffer, session, operation_length(&command->operations[0])) &&
		      target_open(&target, session, 1) && listener_open(listener, 1, NULL) &&
		      control_answer(control) && target_accept(&target, listener, &buffer);

	if (passed) {
		listener_close(listener);
		target.link.poll = command->poll;
		target.link.timeout_ns += time_allowed_ns(command);
		passed = target_await(&target, &end);
	}
	target_close(&target);
	buffer_close(&buffer);
	return passed;
}
