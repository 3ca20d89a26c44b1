/* SPDX-License-Identifier: BSD-2-Clause */
/* What the scale measurements share. They use only DAT 2.0, so they run on OFED DAPL too. */
#ifndef BENCH_SCALE_H
#define BENCH_SCALE_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

#include <dat2/udat.h>

/* What one process hands another. A UCM address takes all 28 bytes. */
struct contact {
	struct sockaddr_in6 address;
	DAT_CONN_QUAL qualifier;
};

/* An open adapter that listens, with room for some endpoints and a message each way on each. */
struct node {
	DAT_IA_HANDLE ia;
	DAT_PZ_HANDLE pz;
	DAT_EVD_HANDLE connections, transfers;
	DAT_PSP_HANDLE psp;
	DAT_LMR_HANDLE lmr;
	DAT_LMR_CONTEXT key;
	struct contact contact;
	struct link {
		DAT_EP_HANDLE ep;
		uint64_t sent, received;
	} * links;
};

/* node.c. Any failure ends the process. */

#define CHECK(call) check(call, #call)
void check(DAT_RETURN status, const char *call);

void node_open(struct node *node, char *ia_name, uint32_t links);
void node_close(struct node *node);
/* The peer's link is the one that it will accept on. */
void node_connect(struct node *node, uint32_t link, struct contact *peer, uint32_t peers_link);
/* Accepts requests until this many more links are established. */
void node_establish(struct node *node, uint32_t count);
/* Swaps a checked message on each link that has an endpoint. */
void node_exchange(struct node *node, uint32_t links);
void node_disconnect(struct node *node, uint32_t link);
void node_await_disconnections(struct node *node, uint32_t count);
void node_free_links(struct node *node, uint32_t links);

/* process.c */

struct times {
	double seconds, cpu_seconds;
};

struct usage {
	long kilobytes; /* the proportional set size: shared pages count once in all */
	long descriptors, threads;
};

struct times times_now(void);
struct usage usage_now(void);
/* Zeroed memory that children share. */
void *map_shared(size_t size);
/* Runs the body in that many processes, and ends them all if one fails. */
void run_ranks(uint32_t count, void (*body)(uint32_t rank, void *context), void *context);
/* Waits for all of them, if there are any. */
void meet(void);

/* The measurements. Each prints a line of tab-separated figures. */

void measure_connections(char *ia_name, uint32_t count);
void measure_one_by_one(char *ia_name, uint32_t count);
void measure_all_to_all(char *ia_name, uint32_t processes);
void measure_cycles(char *ia_name, uint32_t cycles);

#endif
