/* SPDX-License-Identifier: BSD-2-Clause */
/* An EVD's queue of events that are ready to be handed over. */
#ifndef DAPL_BACKLOG_H
#define DAPL_BACKLOG_H

#include "dapl/base.h"

struct dapl_backlog {
	uint32_t count;
	uint32_t first;
	uint32_t capacity;
	DAT_EVENT *events;
};

/* Makes room for this many events in all. False, with nothing lost, if memory is short. */
bool dapl_backlog_reserve(struct dapl_backlog *backlog, uint32_t capacity);

/* Where the next event goes. There must be room; incrementing count queues it. */
static inline DAT_EVENT *dapl_backlog_end(const struct dapl_backlog *backlog)
{
	const uint32_t index = backlog->first + backlog->count;

	return &backlog->events[index < backlog->capacity ? index : index - backlog->capacity];
}

static inline void dapl_backlog_pop(struct dapl_backlog *backlog, DAT_EVENT *event)
{
	*event = backlog->events[backlog->first++];
	/* Starting over when empty keeps a long, quiet queue in a few cache lines. */
	if (!--backlog->count || backlog->first == backlog->capacity)
		backlog->first = 0;
}

#endif
