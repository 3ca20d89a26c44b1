/* SPDX-License-Identifier: BSD-2-Clause */
/* The same calls of the data path, through DAT and on bare verbs, for callgrind to count. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <err.h>
#include <stdint.h>

enum {
	CALLS = 256
};

/* Inline, because whatever a loop does is counted. */
#define MUST(condition) \
	do { \
		if (!(condition)) \
			errx(1, "not true: %s", #condition); \
	} while (0)

struct messages {
	uint64_t sent, received[CALLS];
};

extern struct messages messages;

/* Each makes CALLS calls. bench/instructions finds them by their names, which begin `counted_`. */
struct loops {
	void (*post_receive)(void);
	void (*post_send)(void);
	void (*reap_receive)(void);
	void (*reap_send)(void);
	void (*empty_poll)(void);
};

/* Each connects this process to itself. */
struct loops open_dat(char *ia_name);
struct loops open_verbs(void);

#endif
