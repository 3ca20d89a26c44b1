/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs episodes, each in a process of its own, so that even a crash or a hang names its seed. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model.h"

enum {
	EPISODE_SECONDS = 200,
	MOST_IDLE_EPISODES = 10,
	MAX_STEPS = 1 << 20
};

struct totals *totals;

static struct plan plan = { .threads = 4, .steps = 4000 };
static uint64_t first_seed = 1, episodes = 10, seconds;
static bool repeats;

static _Noreturn void usage(void)
{
	fputs("Usage: model [OPTION...] IA [PEER-IA]\n"
	      "  -s SEED      of the first episode (1)\n"
	      "  -r           give every episode that seed\n"
	      "  -e EPISODES  how many to run (10)\n"
	      "  -d SECONDS   run for this long instead\n"
	      "  -t THREADS   (4)\n"
	      "  -n STEPS     of each thread in an episode (4000)\n",
	      stderr);
	exit(2);
}

static uint64_t number_up_to(uint64_t most)
{
	char *end;
	const uint64_t number = strtoull(optarg, &end, 10);

	if (*end || !number || number > most)
		usage();
	return number;
}

static void parse_arguments(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "s:re:d:t:n:")) != -1;) {
		if (option == 's')
			first_seed = number_up_to(UINT32_MAX);
		else if (option == 'r')
			repeats = true;
		else if (option == 'e')
			episodes = number_up_to(UINT32_MAX);
		else if (option == 'd')
			seconds = number_up_to(UINT32_MAX);
		else if (option == 't')
			plan.threads = (uint32_t)number_up_to(MAX_THREADS);
		else if (option == 'n')
			plan.steps = (uint32_t)number_up_to(MAX_STEPS);
		else
			usage();
	}
	if (optind == argc || argc - optind > 2)
		usage();
	plan.ia_names[0] = argv[optind];
	plan.ia_names[1] = argv[argc - 1];
}

static bool passes(uint64_t seed)
{
	const pid_t child = fork();
	int status;

	if (child == 0) {
		alarm(EPISODE_SECONDS);
		run_episode(&plan, seed);
		exit(0);
	}
	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	if (WIFSIGNALED(status))
		printf("# ended by signal %d%s\n", WTERMSIG(status),
		       WTERMSIG(status) == SIGALRM ? ", because a call hung" : "");
	return status == 0;
}

static bool has_shown_something(void)
{
	return totals->succeeded && totals->flushed;
}

/* In a short episode, the threads may be done before any connection is made. */
static bool needs_more(uint64_t count, uint64_t start)
{
	if (!has_shown_something() && count < MOST_IDLE_EPISODES)
		return true;
	return seconds ? now_us() - start < seconds * 1000000 : count < episodes;
}

int main(int argc, char **argv)
{
	const char *const link = getenv("DAPL_SOFT_LINK");
	const uint64_t start = now_us();
	uint64_t count = 0, seed;
	bool passed;

	parse_arguments(argc, argv);
	setlinebuf(stdout);
	/* Episodes disconnect gracefully from peers that post no receive. */
	setenv("DAPL_DISCONNECT_TIMEOUT_MS", "100", false);
	totals = mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	CHECK(totals != MAP_FAILED);
	do {
		seed = first_seed + (repeats ? 0 : count);
		passed = passes(seed);
		count++;
	} while (passed && needs_more(count, start));

	printf("1..1\n%s 1 - %s to %s%s%s: %" PRIu64 " episodes from seed %" PRIu64 "\n",
	       passed && has_shown_something() ? "ok" : "not ok", plan.ia_names[0],
	       plan.ia_names[1], link ? " over " : "", link ?: "", count, first_seed);
	printf("# %" PRIu64 " of %" PRIu64 " attempts established; %" PRIu64
	       " posts succeeded and %" PRIu64 " were flushed\n",
	       totals->established, totals->attempts, totals->succeeded, totals->flushed);
	if (!passed)
		printf("# Seed %" PRIu64
		       " failed. It fixes the calls but not their timing, so repeat it:\n"
		       "#   %s%s%s%s -s %" PRIu64 " -r -e 100 -t %u -n %u %s %s\n",
		       seed, link ? "DAPL_SOFT_LINK=" : "", link ?: "", link ? " " : "", argv[0],
		       seed, plan.threads, plan.steps, plan.ia_names[0], plan.ia_names[1]);
	return !(passed && has_shown_something());
}
