/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Makes passes over the connections.
 *
 * A hot connection is polled on every pass. A cold one is armed: it costs nothing until its
 * descriptor turns ready in the epoll set, which a pass looks at every few microseconds. So the
 * cost of a pass does not depend on how many connections are idle.
 */
#include "soft/progress.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "dapl/log.h"
#include "soft/lease.h"
#include "soft/service.h"

enum {
	/* About what a sleep and a wake-up cost. */
	SPIN_US = 20,
	GLANCES = 128,
	REACTOR_PASSES = 32,
};

/* Idleness is counted in the cost of the passes that found nothing. */
enum {
	CROWDED_COST = 8,
	CROWDED_PATIENCE = 1 << 16,
	PATIENCE = 1 << 22
};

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
	if (soft_serve(qp, false))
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

void soft_forget(struct dapl_qp *qp)
{
	list_as_hot(qp, false);
	soft_set_bloated(qp, false);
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
	dapl_report(errno, "cannot watch a connection");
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

	return !qp->deferrals && !soft_has_parked(qp) && !soft_has_answers(qp) &&
	       !soft_has_requests(qp) && soft_shm_is_quiet(qp->link, qp, glances);
}

DAPL_INLINE bool pass(struct dapl_nic *nic, bool may_defer)
{
	bool moved = false;

	if (unlikely(!nic->passes_until_look ||
		     nic->alarms_seen != atomic_load_explicit(&soft_alarms, memory_order_relaxed)))
		look(nic);
	for (struct dapl_qp *qp = TAILQ_FIRST(&nic->hot), *next; qp; qp = next) {
		next = TAILQ_NEXT(qp, hot_link);
		if (!is_quiet(qp) && soft_serve(qp, may_defer)) {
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

DAPL_HOT bool soft_consumer_pass(struct dapl_nic *nic)
{
	if (unlikely(!nic->consumer_drives)) {
		nic->passes_until_look = 0;
		soft_hand_over(nic, true);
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
	if (!soft_serve(qp, false) || qp->hot)
		return;
	heat(qp);
	if (!qp->nic->consumer_drives)
		soft_hand_over(qp->nic, false);
}

void soft_catch_up(struct dapl_nic *nic)
{
	nic->passes_until_look = 0;
	pass(nic, false);
	if (!nic->consumer_drives && !TAILQ_EMPTY(&nic->hot))
		soft_hand_over(nic, false);
}

DAPL_NOINLINE void soft_push(struct dapl_qp *qp)
{
	if (qp->state == SOFT_ENDED) {
		soft_flush_requests(qp);
	} else if (soft_is_running(qp)) {
		soft_heed_unmappings(qp->nic);
		soft_send_all(qp);
		soft_flush_link(qp);
		/* An answer may have waited for that, and a cold link will not say so. */
		if (!qp->hot && soft_has_answers(qp))
			soft_resume(qp);
	}
}

void dapl_nic_progress(struct dapl_nic *nic)
{
	soft_lock(nic);
	if (soft_consumer_pass(nic))
		soft_unlock_and_yield(nic);
	else
		soft_unlock(nic);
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

bool soft_drive_in_reactor(struct dapl_nic *nic)
{
	soft_review_leases(nic);
	for (int i = 0; i < REACTOR_PASSES && TAILQ_EMPTY(&nic->notified); i++) {
		nic->passes_until_look = i ? 1 : 0;
		if (!pass(nic, false))
			break;
	}
	return cool_all(nic);
}
