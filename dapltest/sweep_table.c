/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints each row of a sweep as it finishes. */
#include "dapltest/sweep_table.h"

#include <inttypes.h>
#include <stdio.h>

#include "dapltest/clock.h"
#include "dapltest/report.h"

#define CELL_SIZE 64
#define MEGABYTE 1e6

const char *transfer_word(enum transfer_type type)
{
	static const char *const words[] = { "read", "write", "send" };

	return words[type];
}

void table_begin(const struct command *command)
{
	const char *mode = command->poll ? "polling" : "blocking";

	report_set("mode", json_string(mode));
	report_set("window", json_integer(command->depth));
	report_set("idle_connections", json_integer(command->idle_connections));
	report_set("rows", json_array());

	say("Sweep: %s, window %u, %u idle connections", mode, command->depth,
	    command->idle_connections);
	say("Latency is half a round trip for send, and from post to completion for the others.");
	say("%-5s %10s %10s %10s %10s %11s %11s%s", "op", "bytes", "min us", "median us", "99% us",
	    "MB/s", "messages/s", command->validate ? "  validated" : "");
}

void table_leave_out(const char *what)
{
	say("Left out, as the server has only protocol version 6: %s", what);
	report_append("left_out", json_string(what));
}

static void add_latency(const struct row *row, json_t *entry, char *cell)
{
	const struct summary *summary = &row->cycles.summary;
	double scale = (row->type == TRANSFER_SEND ? 0.5 : 1.0) / (double)NS_PER_US;
	double minimum = scale * (double)summary->minimum;
	double median = scale * (double)histogram_percentile(&row->cycles, 50);
	double tail = scale * (double)histogram_percentile(&row->cycles, 99);

	snprintf(cell, CELL_SIZE, "%10.3f %10.3f %10.3f", minimum, median, tail);
	json_object_set_new(entry, "latency_us",
			    json_pack("{sfsfsfsfsfsI}", "minimum", minimum, "median", median, "p99",
				      tail, "maximum", scale * (double)summary->maximum, "mean",
				      scale * summary_mean(summary), "samples",
				      (json_int_t)summary->count));
}

static void add_bandwidth(const struct row *row, json_t *entry, char *cell)
{
	double rate = per_second((double)row->streamed, row->stream_ns);

	snprintf(cell, CELL_SIZE, "%11.2f %11.0f", rate * row->size / MEGABYTE, rate);
	json_object_set_new(entry, "bandwidth",
			    json_pack("{sfsfsIsf}", "bytes_per_second", rate * row->size,
				      "messages_per_second", rate, "messages",
				      (json_int_t)row->streamed, "seconds",
				      to_seconds(row->stream_ns)));
}

void table_add(const struct row *row, bool validating)
{
	const char *word = transfer_word(row->type);
	json_t *entry = json_pack("{sssI}", "operation", word, "size", (json_int_t)row->size);
	char validated[CELL_SIZE] = "";
	char bandwidth[CELL_SIZE];
	char latency[CELL_SIZE];

	snprintf(latency, sizeof(latency), "%10s %10s %10s", "-", "-", "-");
	snprintf(bandwidth, sizeof(bandwidth), "%11s %11s", "-", "-");
	if (row->cycles.summary.count)
		add_latency(row, entry, latency);
	if (row->streamed)
		add_bandwidth(row, entry, bandwidth);
	if (validating) {
		snprintf(validated, sizeof(validated), " %10" PRIu64, row->validated);
		json_object_set_new(entry, "validated", json_integer((json_int_t)row->validated));
	}
	say("%-5s %10u %s %s%s", word, row->size, latency, bandwidth, validated);
	report_append("rows", entry);
}
