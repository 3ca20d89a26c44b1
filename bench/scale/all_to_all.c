/* SPDX-License-Identifier: BSD-2-Clause */
/* The storm at the start of an MPI job: every process connects to every other at once. */
#include <stdio.h>

#include "bench/scale/scale.h"

struct job {
	char *ia_name;
	uint32_t size;
	double seconds;
	struct contact contacts[];
};

static void run_rank(uint32_t rank, void *context)
{
	struct job *const job = context;
	struct node node;

	node_open(&node, job->ia_name, job->size);
	job->contacts[rank] = node.contact;
	meet();

	const double start = times_now().seconds;

	for (uint32_t peer = 0; peer < rank; peer++)
		node_connect(&node, peer, &job->contacts[peer], rank);
	node_establish(&node, job->size - 1);
	meet();
	if (!rank)
		job->seconds = times_now().seconds - start;
	node_exchange(&node, job->size);
	meet();
	for (uint32_t peer = 0; peer < job->size; peer++)
		if (peer != rank)
			node_disconnect(&node, peer);
	node_await_disconnections(&node, job->size - 1);
	node_free_links(&node, job->size);
	node_close(&node);
}

/* The number of connections, and the seconds until the last was established. */
void measure_all_to_all(char *ia_name, uint32_t processes)
{
	struct job *const job = map_shared(sizeof(*job) + processes * sizeof(job->contacts[0]));

	job->ia_name = ia_name;
	job->size = processes;
	run_ranks(processes, run_rank, job);
	printf("%u\t%.3f\n", processes * (processes - 1) / 2, job->seconds);
}
