/* SPDX-License-Identifier: BSD-2-Clause */
/* What is left behind by opening an adapter, using a connection, and closing it, many times. */
#include <stdio.h>

#include "bench/scale/scale.h"

/* Enough to fill the pools that delay the reuse of a handle. */
enum {
	WARM_UP = 300
};

static void cycle(char *ia_name, uint32_t count)
{
	while (count--) {
		struct node node;

		node_open(&node, ia_name, 2);
		node_connect(&node, 0, &node.contact, 1);
		node_establish(&node, 2);
		node_exchange(&node, 2);
		node_disconnect(&node, 0);
		node_await_disconnections(&node, 2);
		node_free_links(&node, 2);
		node_close(&node);
	}
}

/* The growth in descriptors, threads and kilobytes. */
void measure_cycles(char *ia_name, uint32_t cycles)
{
	/* Measuring takes memory too, the first time. */
	usage_now();
	cycle(ia_name, WARM_UP);

	const struct usage before = usage_now();

	cycle(ia_name, cycles);

	const struct usage after = usage_now();

	printf("%ld\t%ld\t%ld\n", after.descriptors - before.descriptors,
	       after.threads - before.threads, after.kilobytes - before.kilobytes);
}
