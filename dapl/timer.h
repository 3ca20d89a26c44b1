/* SPDX-License-Identifier: BSD-2-Clause */
/* Timers in a pairing heap. They carry their own links, so starting one cannot fail. */
#ifndef DAPL_TIMER_H
#define DAPL_TIMER_H

#include "dapl/base.h"

struct dapl_timer {
	void (*expired)(struct dapl_timer *timer);
	uint64_t deadline;
	bool running;
	struct dapl_timer *child;
	struct dapl_timer *next;
	struct dapl_timer *previous; /* the parent, for a first child */
};

struct dapl_timer_heap {
	struct dapl_timer *earliest;
};

/* Moves the timer if it is running. */
void dapl_timer_heap_add(struct dapl_timer_heap *heap, struct dapl_timer *timer, uint64_t deadline);
/* Does nothing if it is not. */
void dapl_timer_heap_remove(struct dapl_timer_heap *heap, struct dapl_timer *timer);

#endif
