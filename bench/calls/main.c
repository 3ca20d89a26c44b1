/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the loops twice, on bare verbs or whichever libdat2 the loader finds. The first warms up. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/calls/calls.h"

struct messages messages;

static void run_round(const struct loops *loops)
{
	messages.sent++;
	loops->post_receive();
	loops->post_send();
	/* Polling would take the completions. One that is late fails the run. */
	sleep(2);
	loops->reap_receive();
	loops->reap_send();
	loops->empty_poll();
	for (size_t i = 0; i < CALLS; i++)
		MUST(messages.received[i] == messages.sent);
}

/* Prints how many calls a loop makes. */
int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: calls IA|--verbs");

	const struct loops loops =
		strcmp(argv[1], "--verbs") == 0 ? open_verbs() : open_dat(argv[1]);

	run_round(&loops);
	run_round(&loops);
	printf("%d\n", CALLS);
	return 0;
}
