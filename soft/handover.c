/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decides who makes the passes. While consumers poll or wait they do, and the reactor only checks
 * each tick that they still do. Once they stop it takes over, cools everything, and sleeps on the
 * epoll set.
 */
#include "soft/progress.h"

enum {
	TICK_MS = 1,
	LOOKS_PER_TICK = 256,
	MAX_PASSES_PER_LOOK = 256,
	TRIM_SECONDS = 1,
};

static struct dapl_reactor *reactor_of(const struct dapl_nic *nic)
{
	return &nic->device->reactor;
}

/* A hot connection wakes nobody, so while there are any the reactor must be ticking. */
DAPL_NOINLINE void soft_hand_over(struct dapl_nic *nic, bool to_consumer)
{
	nic->consumer_drives = to_consumer;
	dapl_reactor_defer(reactor_of(nic), &nic->handover);
}

void dapl_nic_idle(struct dapl_nic *nic)
{
	DAPL_GUARD(&nic->lock);

	if (nic->consumer_drives)
		soft_hand_over(nic, false);
}

static void start_timer(struct dapl_nic *nic, struct dapl_timer *timer, uint64_t delay)
{
	if (!timer->running)
		dapl_reactor_start_timer(reactor_of(nic), timer, dapl_now() + delay);
}

/* The reactor's every turn. Returns with the lock dropped. */
static void supervise_and_unlock(struct dapl_nic *nic)
{
	const bool consumer_drives = nic->consumer_drives;

	if (!consumer_drives && !soft_drive_in_reactor(nic))
		soft_hand_over(nic, false);

	const bool bloated = !TAILQ_EMPTY(&nic->bloated);

	soft_deliver_and_unlock(nic);
	if (bloated)
		start_timer(nic, &nic->trim_timer, TRIM_SECONDS * DAPL_SECOND);
	if (consumer_drives)
		dapl_reactor_unwatch(reactor_of(nic), &nic->links);
	if (consumer_drives || dapl_reactor_watch(reactor_of(nic), &nic->links, EPOLLIN))
		start_timer(nic, &nic->tick, TICK_MS * DAPL_MILLISECOND);
}

static void supervise(struct dapl_nic *nic)
{
	soft_lock(nic);
	supervise_and_unlock(nic);
}

static void links_ready(struct dapl_watch *watch)
{
	supervise(container_of(watch, struct dapl_nic, links));
}

static void handed_over(struct dapl_task *task)
{
	supervise(container_of(task, struct dapl_nic, handover));
}

static void tick(struct dapl_timer *timer)
{
	struct dapl_nic *const nic = container_of(timer, struct dapl_nic, tick);

	const uint32_t passes = atomic_load_explicit(&nic->passes, memory_order_relaxed);
	const uint32_t recent = passes - nic->passes_at_tick;

	nic->passes_at_tick = passes;
	/* Without the lock, whose holder may be the very thread that this tick has preempted. */
	if (recent) {
		atomic_store_explicit(&nic->passes_per_look,
				      MIN(recent / LOOKS_PER_TICK, MAX_PASSES_PER_LOOK),
				      memory_order_relaxed);
		nic->ticks++;
		soft_alarms++;
		start_timer(nic, timer, TICK_MS * DAPL_MILLISECOND);
		start_timer(nic, &nic->trim_timer, TRIM_SECONDS * DAPL_SECOND);
		return;
	}
	soft_lock(nic);
	nic->consumer_drives = false;
	supervise_and_unlock(nic);
}

static void trim_idle(struct dapl_timer *timer)
{
	struct dapl_nic *const nic = container_of(timer, struct dapl_nic, trim_timer);

	soft_lock(nic);
	soft_trim_idle(nic);
	supervise_and_unlock(nic);
}

int soft_handover_start(struct dapl_nic *nic)
{
	nic->links.ready = links_ready;
	nic->handover.run = handed_over;
	nic->tick.expired = tick;
	nic->trim_timer.expired = trim_idle;
	return dapl_reactor_watch(reactor_of(nic), &nic->links, EPOLLIN);
}

void soft_handover_stop(struct dapl_nic *nic)
{
	dapl_reactor_unwatch(reactor_of(nic), &nic->links);
	dapl_reactor_cancel(reactor_of(nic), &nic->handover);
	dapl_reactor_stop_timer(reactor_of(nic), &nic->tick);
	dapl_reactor_stop_timer(reactor_of(nic), &nic->trim_timer);
}
