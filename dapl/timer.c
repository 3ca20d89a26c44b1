/* SPDX-License-Identifier: BSD-2-Clause */
/* The pairing heap: constant time to add, amortised logarithmic time to remove. */
#include "dapl/timer.h"

/* Joins two trees. The result has no siblings. */
static struct dapl_timer *meld(struct dapl_timer *one, struct dapl_timer *other)
{
	const bool swap = !one || (other && other->deadline < one->deadline);
	struct dapl_timer *const root = swap ? other : one;
	struct dapl_timer *const child = swap ? one : other;

	if (child) {
		child->previous = root;
		child->next = root->child;
		if (root->child)
			root->child->previous = child;
		root->child = child;
	}
	if (root)
		root->previous = root->next = NULL;
	return root;
}

static struct dapl_timer *meld_siblings(struct dapl_timer *first)
{
	struct dapl_timer *pairs = NULL, *root = NULL;

	while (first) {
		struct dapl_timer *const second = first->next;
		struct dapl_timer *const rest = second ? second->next : NULL;
		struct dapl_timer *const pair = meld(first, second);

		pair->next = pairs;
		pairs = pair;
		first = rest;
	}
	while (pairs) {
		struct dapl_timer *const pair = pairs;

		pairs = pair->next;
		root = meld(root, pair);
	}
	return root;
}

void dapl_timer_heap_add(struct dapl_timer_heap *heap, struct dapl_timer *timer, uint64_t deadline)
{
	dapl_timer_heap_remove(heap, timer);
	timer->deadline = deadline;
	timer->running = true;
	timer->child = NULL;
	heap->earliest = meld(heap->earliest, timer);
}

void dapl_timer_heap_remove(struct dapl_timer_heap *heap, struct dapl_timer *timer)
{
	if (!timer->running)
		return;
	timer->running = false;

	if (timer == heap->earliest) {
		heap->earliest = NULL;
	} else {
		if (timer->previous->child == timer)
			timer->previous->child = timer->next;
		else
			timer->previous->next = timer->next;
		if (timer->next)
			timer->next->previous = timer->previous;
	}
	heap->earliest = meld(heap->earliest, meld_siblings(timer->child));
}
