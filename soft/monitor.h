/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Hears from the kernel, through userfaultfd, when chosen ranges of memory are unmapped, moved or
 * mapped over. A mapping can report to only one descriptor, so all engines share one monitor.
 *
 * The kernel holds the unmapping thread until the monitor's own has read the event, and the monitor
 * counts the event before it reads it. So once munmap() has returned, the count has changed.
 */
#ifndef SOFT_MONITOR_H
#define SOFT_MONITOR_H

#include "dapl/base.h"

/* Whole pages. */
struct soft_range {
	atomic_uintptr_t start, end; /* the end is 0 while the slot is free */
	atomic_bool disturbed;
};

/* Odd from before an event is read until the ranges that it touches are marked as disturbed. */
extern atomic_uint soft_unmappings __attribute__((visibility("hidden")));
/*
 * Changes when a thread that drives an engine should look up from its polling: after each rise of
 * the count above, and at each tick. They share a word so that a pass tests only one.
 */
extern atomic_uint soft_alarms __attribute__((visibility("hidden")));

/* The first user starts it, and the last stops it. A kernel's refusal is no error. */
int soft_monitor_get(void);
void soft_monitor_put(void);

/* Null if the range cannot be monitored. Neither call allocates. */
struct soft_range *soft_monitor_add(uint64_t address, uint64_t length);
void soft_monitor_remove(struct soft_range *range);

#endif
