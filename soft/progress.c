/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Drives the connections.
 *
 * A hot connection is polled on every pass. A cold one is armed: it costs nothing until its
 * descriptor turns ready in the epoll set, which a pass looks at every few microseconds. So the
 * cost of a pass does not depend on how many connections are idle.
 *
 * While consumers poll or wait, they make the passes, and the reactor only checks each tick that
 * they still do. Once they stop it takes over, cools everything, and sleeps on the epoll set.
 */
#include "soft/progress.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "dapl/log.h"
#include "soft/lease.h"
#include "soft/shm/shm.h"

enum {
	TICK_MS = 1,
	LOOKS_PER_TICK = 256,
	MAX_PASSES_PER_LOOK = 256,
	/* About what a sleep and a wake-up cost. */
	SPIN_US = 20,
	GLANCES = 128,
	REACTOR_PASSES = 32,
	TRIM_SECONDS = 1,
};

/* Idleness is counted in the cost of the passes that found nothing. */
enum {
	CROWDED_COST = 8,
	CROWDED_PATIENCE = 1 << 16,
	PATIENCE = 1 << 22
};

/* A reply can carry the acknowledgement of a small message, so that waits a few passes for one. */
enum {
	MAX_DEFERRALS = 4,
	MAX_DEFERRED_BYTES = 4096
};

static struct dapl_reactor *reactor_of(const struct dapl_nic *nic)
{
	return &nic->device->reactor;
}

DAPL_INLINE bool has_answers(const struct dapl_qp *qp)
{
	return qp->responder.answered != qp->responder.queued;
}

DAPL_INLINE bool has_requests(const struct dapl_qp *qp)
{
	return qp->requester.sent != qp->requester.posted;
}

/* True if anything was sent. */
DAPL_INLINE bool send_all(struct dapl_qp *qp)
{
	const bool answered = has_answers(qp) && soft_send_answers(qp);

	return (has_requests(qp) && soft_send_requests(qp)) || answered;
}

DAPL_INLINE void flush(struct dapl_qp *qp)
{
	qp->deferrals = 0;
	qp->responder.placed = 0;
	if (soft_is_running(qp))
		qp->link->ops->flush(qp->link);
}

DAPL_NOINLINE void soft_push(struct dapl_qp *qp)
{
	if (qp->state == SOFT_ENDED) {
		soft_flush_requests(qp);
	} else if (soft_is_running(qp)) {
		soft_heed_unmappings(qp->nic);
		send_all(qp);
		flush(qp);
		/* An answer may have waited for that, and a cold link will not say so. */
		if (!qp->hot && has_answers(qp))
			soft_resume(qp);
	}
}

/* True if anything moved. */
DAPL_INLINE bool serve(struct dapl_qp *qp, bool may_defer)
{
	const uint32_t executed = qp->responder.executed;
	bool moved = soft_has_parked(qp) && soft_unpark(qp);

	/* Named, so that it is inlined. */
	if (soft_is_running(qp))
		moved |= qp->link->ops == &shm_ops ? shm_poll(qp->link)
						   : qp->link->ops->poll(qp->link);

	const bool urgent = send_all(qp);
	const bool owes = qp->deferrals || executed != qp->responder.executed;

	moved |= urgent;
	if (!moved && !owes)
		return false;
	if (owes && may_defer && !urgent && qp->talkative && qp->deferrals < MAX_DEFERRALS &&
	    qp->responder.placed <= MAX_DEFERRED_BYTES) {
		/* Counted afresh for each reply, which does not go through flush(). */
		qp->deferrals++;
		qp->responder.placed = 0;
		return moved;
	}
	qp->talkative &= !owes;
	flush(qp);
	return moved;
}

static void list_as_hot(struct dapl_qp *qp, bool hot)
{
	struct dapl_nic *const nic = qp->nic;

	if (hot && !qp->hot) {
		TAILQ_INSERT_TAIL(&nic->hot, qp, hot_link);
		nic->hot_cost += qp->link->poll_cost;
	} else if (!hot && qp->hot) {
		TAILQ_REMOVE(&nic->hot, qp, hot_link);
		nic->hot_cost -= qp->link->poll_cost;
	}
	qp->hot = hot;
	qp->idleness = 0;
}

static void heat(struct dapl_qp *qp)
{
	if (!soft_is_running(qp))
		return;
	list_as_hot(qp, true);
	qp->link->ops->arm(qp->link, false);
}

/* What came just before the arming gives no sign, so it looks once more. */
static DAPL_NOINLINE void cool(struct dapl_qp *qp)
{
	list_as_hot(qp, false);
	qp->link->ops->arm(qp->link, true);
	if (serve(qp, false))
		heat(qp);
}

static bool cool_all(struct dapl_nic *nic)
{
	const struct dapl_qp *const last = TAILQ_LAST(&nic->hot, soft_qp_list);

	for (struct dapl_qp *qp = NULL; qp != last;) {
		qp = TAILQ_FIRST(&nic->hot);
		cool(qp);
	}
	return TAILQ_EMPTY(&nic->hot);
}

static void set_bloated(struct dapl_qp *qp, bool bloated)
{
	if (bloated && !qp->bloated)
		TAILQ_INSERT_TAIL(&qp->nic->bloated, qp, bloated_link);
	else if (!bloated && qp->bloated)
		TAILQ_REMOVE(&qp->nic->bloated, qp, bloated_link);
	qp->bloated = qp->recently_bloated = bloated;
}

void soft_note_bloat(struct dapl_qp *qp)
{
	if (!qp->recently_bloated && soft_is_running(qp))
		set_bloated(qp, true);
}

void soft_forget(struct dapl_qp *qp)
{
	list_as_hot(qp, false);
	set_bloated(qp, false);
	soft_watch(qp->link, 0);
}

void soft_watch(struct soft_link *link, uint32_t events)
{
	struct epoll_event event = { .events = events, .data.ptr = link };
	const int change = !events ? EPOLL_CTL_DEL : link->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;

	if (events == link->events || (events && !soft_is_running(link->qp)))
		return;
	if (epoll_ctl(link->qp->nic->links.fd, change, link->fd, &event) == 0 || !events) {
		link->events = events;
		return;
	}
	dapl_fail_errno(errno, "cannot watch a connection");
	soft_end(link->qp, DAT_CONNECTION_EVENT_BROKEN);
}

static DAPL_NOINLINE void look(struct dapl_nic *nic)
{
	struct epoll_event events[DAPL_REACTOR_BATCH];
	/* Not through libc, where it is a cancellation point. */
	const long count =
		syscall(SYS_epoll_pwait, nic->links.fd, events, ARRAY_SIZE(events), 0, NULL, 0);

	nic->alarms_seen = soft_alarms;
	soft_review_leases(nic);
	nic->passes_until_look = count == ARRAY_SIZE(events) ? 0 : nic->passes_per_look;
	for (long i = 0; i < count; i++) {
		struct soft_link *const link = events[i].data.ptr;

		if (link) {
			link->ops->ready(link, events[i].events);
			heat(link->qp);
		}
	}
}

DAPL_INLINE bool is_quiet(const struct dapl_qp *qp)
{
	/* With hardly any other to poll, one that expects a reply gets a tight loop. */
	const uint32_t glances =
		qp->talkative && qp->nic->hot_cost <= 2 && qp->idleness < SOFT_LULL ? GLANCES : 1;

	return !qp->deferrals && !soft_has_parked(qp) && !has_answers(qp) && !has_requests(qp) &&
	       soft_shm_is_quiet(qp->link, qp, glances);
}

DAPL_INLINE bool pass(struct dapl_nic *nic, bool may_defer)
{
	bool moved = false;

	if (unlikely(!nic->passes_until_look ||
		     nic->alarms_seen != atomic_load_explicit(&soft_alarms, memory_order_relaxed)))
		look(nic);
	for (struct dapl_qp *qp = TAILQ_FIRST(&nic->hot), *next; qp; qp = next) {
		next = TAILQ_NEXT(qp, hot_link);
		if (!is_quiet(qp) && serve(qp, may_defer)) {
			qp->idleness = 0;
			moved = true;
			continue;
		}
		qp->idleness += nic->hot_cost;
		if (unlikely(qp->idleness > CROWDED_PATIENCE) && qp->hot &&
		    (nic->hot_cost > CROWDED_COST || qp->idleness > PATIENCE))
			cool(qp);
	}
	/* A busy pass leaves looking to the tick. */
	nic->passes_until_look -= !moved && nic->passes_until_look;
	return moved;
}

/* A hot connection wakes nobody, so while there are any the reactor must be ticking. */
static DAPL_NOINLINE void hand_over(struct dapl_nic *nic, bool to_consumer)
{
	nic->consumer_drives = to_consumer;
	dapl_reactor_defer(reactor_of(nic), &nic->handover);
}

DAPL_HOT bool soft_consumer_pass(struct dapl_nic *nic)
{
	if (unlikely(!nic->consumer_drives)) {
		nic->passes_until_look = 0;
		hand_over(nic, true);
	}
	atomic_store_explicit(&nic->passes,
			      atomic_load_explicit(&nic->passes, memory_order_relaxed) + 1,
			      memory_order_relaxed);
	nic->idleness = pass(nic, true) ? 0 : nic->idleness + (nic->hot_cost | 1);
	return nic->idleness > atomic_load_explicit(&nic->spin_limit, memory_order_relaxed);
}

void soft_resume(struct dapl_qp *qp)
{
	soft_heed_unmappings(qp->nic);
	if (!serve(qp, false) || qp->hot)
		return;
	heat(qp);
	if (!qp->nic->consumer_drives)
		hand_over(qp->nic, false);
}

void dapl_nic_progress(struct dapl_nic *nic)
{
	soft_lock(nic);
	if (soft_consumer_pass(nic))
		soft_unlock_and_yield(nic);
	else
		soft_unlock(nic);
}

void dapl_nic_idle(struct dapl_nic *nic)
{
	DAPL_GUARD(&nic->lock);

	if (nic->consumer_drives)
		hand_over(nic, false);
}

bool soft_prepare_to_sleep(struct dapl_nic *nic)
{
	const uint64_t deadline = dapl_now() + SPIN_US * DAPL_MICROSECOND;

	for (;;) {
		const bool late = dapl_now() >= deadline;

		soft_lock(nic);
		soft_consumer_pass(nic);

		const bool quiet = TAILQ_EMPTY(&nic->hot) ||
				   (late && TAILQ_EMPTY(&nic->notified) && cool_all(nic));

		if (soft_deliver_and_unlock(nic))
			return false;
		if (quiet || late)
			return quiet;
	}
}

/* True if all is cold, so that the reactor may sleep. */
static bool drive_in_reactor(struct dapl_nic *nic)
{
	soft_review_leases(nic);
	for (int i = 0; i < REACTOR_PASSES && TAILQ_EMPTY(&nic->notified); i++) {
		nic->passes_until_look = i ? 1 : 0;
		if (!pass(nic, false))
			break;
	}
	return cool_all(nic);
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

	if (!consumer_drives && !drive_in_reactor(nic))
		hand_over(nic, false);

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
	for (struct dapl_qp *qp = TAILQ_FIRST(&nic->bloated), *next; qp; qp = next) {
		next = TAILQ_NEXT(qp, bloated_link);
		if (qp->recently_bloated) {
			qp->recently_bloated = false;
			continue;
		}
		set_bloated(qp, false);
		soft_parking_trim(&qp->responder.parking);
		qp->link->ops->trim(qp->link);
	}
	supervise_and_unlock(nic);
}

int soft_progress_start(struct dapl_nic *nic)
{
	nic->links.ready = links_ready;
	nic->handover.run = handed_over;
	nic->tick.expired = tick;
	nic->trim_timer.expired = trim_idle;
	return dapl_reactor_watch(reactor_of(nic), &nic->links, EPOLLIN);
}

void soft_progress_stop(struct dapl_nic *nic)
{
	dapl_reactor_unwatch(reactor_of(nic), &nic->links);
	dapl_reactor_cancel(reactor_of(nic), &nic->handover);
	dapl_reactor_stop_timer(reactor_of(nic), &nic->tick);
	dapl_reactor_stop_timer(reactor_of(nic), &nic->trim_timer);
}
