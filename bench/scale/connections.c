/* SPDX-License-Identifier: BSD-2-Clause */
/* What many connections between two processes cost to set up, keep and tear down. */
#include <stdio.h>

#include "bench/scale/scale.h"

/* Connects in flight, as in dtestcm. OFED DAPL's listener cannot queue many more. */
enum {
	WINDOW = 100
};

struct run {
	char *ia_name;
	uint32_t count, window;
	struct contact server;
	struct cost {
		struct times times;
		long kilobytes;
	} costs[2];
};

static void connect_all(struct node *node, struct run *run)
{
	for (uint32_t i = 0; i < run->count; i++) {
		if (i >= run->window)
			node_establish(node, 1);
		node_connect(node, i, &run->server, i);
	}
	node_establish(node, run->count < run->window ? run->count : run->window);
}

static void add_time_since(struct cost *cost, struct times start)
{
	meet();

	const struct times end = times_now();

	cost->times.seconds += end.seconds - start.seconds;
	cost->times.cpu_seconds += end.cpu_seconds - start.cpu_seconds;
}

static void run_side(uint32_t is_client, void *context)
{
	struct run *const run = context;
	struct cost *const cost = &run->costs[is_client];
	struct node node;

	node_open(&node, run->ia_name, run->count);
	if (!is_client)
		run->server = node.contact;

	const long idle_kilobytes = usage_now().kilobytes;

	meet();

	struct times start = times_now();

	if (is_client)
		connect_all(&node, run);
	else
		node_establish(&node, run->count);
	add_time_since(cost, start);

	/* Untimed: it proves each connection, and touches the memory that one needs. */
	node_exchange(&node, run->count);
	meet();
	cost->kilobytes = usage_now().kilobytes - idle_kilobytes;
	meet();

	start = times_now();
	for (uint32_t i = 0; is_client && i < run->count; i++)
		node_disconnect(&node, i);
	node_await_disconnections(&node, run->count);
	node_free_links(&node, run->count);
	add_time_since(cost, start);
	node_close(&node);
}

/* Seconds, CPU seconds and kilobytes, for both ends together. */
static void measure(char *ia_name, uint32_t count, uint32_t window)
{
	struct run *const run = map_shared(sizeof(*run));
	const struct cost *const costs = run->costs;

	run->ia_name = ia_name;
	run->count = count;
	run->window = window;
	run_ranks(2, run_side, run);
	printf("%.6f\t%.6f\t%ld\n", costs[1].times.seconds,
	       costs[0].times.cpu_seconds + costs[1].times.cpu_seconds,
	       costs[0].kilobytes + costs[1].kilobytes);
}

void measure_connections(char *ia_name, uint32_t count)
{
	measure(ia_name, count, WINDOW);
}

/* As an MPI that connects on demand does. */
void measure_one_by_one(char *ia_name, uint32_t count)
{
	measure(ia_name, count, 1);
}
