/* SPDX-License-Identifier: BSD-2-Clause */
/* Grows a backlog. */
#include "dapl/backlog.h"

bool dapl_backlog_reserve(struct dapl_backlog *backlog, uint32_t capacity)
{
	if (capacity <= backlog->capacity)
		return true;

	DAT_EVENT *const events = calloc(capacity, sizeof(*events));
	const uint32_t count = backlog->count;

	if (!events)
		return false;
	for (uint32_t i = 0; i < count; i++)
		dapl_backlog_pop(backlog, &events[i]);
	free(backlog->events);
	*backlog = (struct dapl_backlog){ .count = count, .capacity = capacity, .events = events };
	return true;
}
