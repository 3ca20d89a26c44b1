/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Waiting on an EVD. The waiter sleeps on the transport's own descriptor, so no thread stands
 * between a completion and the consumer, and on a borrowed bell that everyone else rings.
 */
#include "common/cancellation.h"
#include "dapl/cno.h"
#include "dapl/evd.h"
#include "dapl/log.h"
#include "dapl/sleep.h"

enum {
	UNARMED_POLL_MS = 10
};

static enum dapl_arming arming_needed(const struct dapl_evd *evd)
{
	return evd->feeder_count && evd->solicited_feeders == evd->feeder_count
		       ? DAPL_ARMED_FOR_SOLICITED
		       : DAPL_ARMED;
}

static void notify_instead(struct dapl_timer *timer)
{
	dapl_evd_notified(container_of(timer, struct dapl_evd, unarmed_timer));
}

void dapl_evd_notify_later(struct dapl_task *task)
{
	struct dapl_evd *const evd = container_of(task, struct dapl_evd, unarmed_task);

	evd->unarmed_timer.expired = notify_instead;
	dapl_reactor_start_timer(&dapl_device_of(&evd->object)->reactor, &evd->unarmed_timer,
				 dapl_now() + UNARMED_POLL_MS * DAPL_MILLISECOND);
}

/* Whoever relies on the notification is woken by the clock instead, and so tries again. */
static DAPL_COLD void do_without_arming(struct dapl_evd *evd, int error)
{
	dapl_report(error, "cannot ask for a completion event");
	dapl_reactor_defer(&dapl_device_of(&evd->object)->reactor, &evd->unarmed_task);
}

void dapl_evd_arm(struct dapl_evd *evd)
{
	const enum dapl_arming needed = arming_needed(evd);

	if (evd->arming >= needed)
		return;
	evd->arming = needed;

	const int error = dapl_cq_arm(evd->cq, needed == DAPL_ARMED_FOR_SOLICITED);

	if (error)
		do_without_arming(evd, error);
}

static void wake(struct dapl_waiter *waiter)
{
	waiter->woken = true;
	if (waiter->asleep && !waiter->rung) {
		waiter->rung = true;
		dapl_bell_ring(waiter->bell);
	}
}

static void trigger_cno(struct dapl_evd *evd)
{
	if (evd->cno && !evd->disabled)
		dapl_cno_signal(evd->cno, evd);
}

void dapl_evd_announce(struct dapl_evd *evd)
{
	if (!evd->waiter)
		trigger_cno(evd);
	else if (evd->cq || evd->backlog.count >= evd->waiter->threshold)
		wake(evd->waiter);
}

/* A probe's completion must not trigger the CNO. */
static bool may_hear_probes(const struct dapl_evd *evd)
{
	return evd->cno && evd->request_feeders &&
	       dapl_device_of(&evd->object)->capabilities.needs_probes;
}

void dapl_evd_notified(struct dapl_evd *evd)
{
	DAPL_GUARD(&evd->lock);

	dapl_evd_count(evd, DCNT_EVD_DTO_CALLBACK);
	evd->arming = DAPL_DISARMED;
	/* Before the consumer hears of it, so that whatever it misses triggers again. */
	if (evd->cno)
		dapl_evd_arm(evd);
	if (evd->waiter)
		wake(evd->waiter);
	else if (!may_hear_probes(evd) || dapl_evd_fetch_event(evd))
		trigger_cno(evd);
}

static void dismiss_waiter(struct dapl_evd *evd, DAT_RETURN reason)
{
	if (evd->waiter) {
		evd->waiter->dismissal = reason;
		wake(evd->waiter);
	}
}

static bool close_to_waiters(struct dapl_evd *evd)
{
	DAPL_GUARD(&evd->lock);

	evd->evicted = true;
	dismiss_waiter(evd, DAPL_ERROR(DAT_ABORT, DAT_NO_SUBTYPE));
	return !evd->waiter;
}

void dapl_evd_evict(struct dapl_evd *evd)
{
	while (!close_to_waiters(evd))
		dapl_nap(100 * DAPL_MICROSECOND);
}

static DAT_RETURN set_unwaitable(DAT_EVD_HANDLE handle, bool unwaitable)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (!evd)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);

	DAPL_GUARD(&evd->lock);

	evd->unwaitable = unwaitable;
	if (unwaitable)
		dismiss_waiter(evd, DAPL_BAD_STATE(DAT_INVALID_STATE_EVD_UNWAITABLE));
	return DAT_SUCCESS;
}

DAT_RETURN dapl_evd_set_unwaitable(DAT_EVD_HANDLE handle)
{
	return set_unwaitable(handle, true);
}

DAT_RETURN dapl_evd_clear_unwaitable(DAT_EVD_HANDLE handle)
{
	return set_unwaitable(handle, false);
}

static void leave_and_unlock(struct dapl_waiter *waiter)
{
	struct dapl_evd *const evd = waiter->evd;

	if (waiter->bell >= 0) {
		if (waiter->rung)
			dapl_bell_silence(waiter->bell);
		dapl_device_return_bell(dapl_device_of(&evd->object), waiter->bell);
	}
	evd->waiter = NULL;
	dapl_unlock(&evd->lock);
}

static void leave_when_cancelled(void *argument)
{
	struct dapl_waiter *const waiter = argument;

	dapl_lock(&waiter->evd->lock);
	leave_and_unlock(waiter);
}

/* Drops the lock meanwhile. False if there is news already. */
static bool prepare_to_sleep(struct dapl_waiter *waiter, int *transports_fd)
{
	struct dapl_evd *const evd = waiter->evd;

	waiter->woken = false;
	dapl_unlock(&evd->lock);
	if (evd->cq)
		*transports_fd = dapl_cq_prepare_to_sleep(evd->cq);
	else
		dapl_nic_idle(dapl_device_of(&evd->object)->nic);
	dapl_lock(&evd->lock);
	return !waiter->woken && (!evd->cq || *transports_fd >= 0);
}

/* Drops the lock meanwhile. Returns 0 or EINTR. */
static int sleep_once(struct dapl_waiter *waiter, uint64_t deadline, int cancel_state)
{
	struct dapl_evd *const evd = waiter->evd;
	struct pollfd descriptors[] = {
		{ .fd = waiter->bell, .events = POLLIN },
		{ .fd = -1, .events = POLLIN },
	};
	int error;

	if (!prepare_to_sleep(waiter, &descriptors[1].fd))
		return 0;
	waiter->asleep = true;
	dapl_unlock(&evd->lock);
	pthread_cleanup_push(leave_when_cancelled, waiter);
	error = dapl_sleep(descriptors, ARRAY_SIZE(descriptors), deadline, cancel_state);
	pthread_cleanup_pop(false);
	/* Spares the bell when the notification delivered below is this EVD's own. */
	waiter->asleep = false;
	if (descriptors[1].revents)
		dapl_cq_deliver(evd->cq);
	dapl_lock(&evd->lock);

	if (waiter->rung)
		dapl_bell_silence(waiter->bell);
	waiter->rung = false;
	return error;
}

/* A solicited wait sleeps through whatever else stirs the transport's descriptor. */
static int sleep_for_news(struct dapl_waiter *waiter, uint64_t deadline, int cancel_state)
{
	int error;

	do
		error = sleep_once(waiter, deadline, cancel_state);
	while (!error && !waiter->woken && waiter->evd->arming == DAPL_ARMED_FOR_SOLICITED &&
	       dapl_now() < deadline);
	return error;
}

/* As in DAPL 2.1.10, only a wait on the completion queue alone has bare codes and sees signals. */
static DAT_RETURN await_threshold(struct dapl_waiter *waiter, DAT_TIMEOUT timeout, int cancel_state)
{
	struct dapl_evd *const evd = waiter->evd;
	const bool direct = evd->cq && !evd->cno;
	uint64_t deadline = 0;

	while (!waiter->dismissal) {
		dapl_evd_fill(evd);
		if (evd->backlog.count >= waiter->threshold)
			return DAT_SUCCESS;
		if (!timeout || (deadline && deadline != DAPL_NEVER && dapl_now() >= deadline))
			return direct ? DAT_TIMEOUT_EXPIRED
				      : DAPL_ERROR(DAT_TIMEOUT_EXPIRED, DAT_NO_SUBTYPE);
		if (!deadline)
			dapl_evd_count(evd, DCNT_EVD_WAIT_BLOCKED);
		deadline = deadline ?: dapl_deadline(timeout);

		/* A completion that came just before the arming notifies nobody: look again. */
		if (evd->cq && evd->arming < arming_needed(evd)) {
			dapl_evd_count(evd, DCNT_EVD_WAIT_NOTIFY);
			dapl_evd_arm(evd);
			continue;
		}
		if (waiter->bell < 0)
			waiter->bell = dapl_device_borrow_bell(dapl_device_of(&evd->object));
		if (waiter->bell < 0)
			return dapl_fail_errno(errno, "cannot wait on an EVD");
		if (sleep_for_news(waiter, deadline, cancel_state) == EINTR && direct)
			return DAT_INTERRUPTED_CALL;
	}
	return waiter->dismissal;
}

static DAT_RETURN admit(struct dapl_evd *evd, struct dapl_waiter *waiter)
{
	if (!waiter->threshold || waiter->threshold > evd->length)
		return DAPL_BAD_ARGUMENT(3);
	if (evd->evicted)
		return DAPL_ERROR(DAT_ABORT, DAT_NO_SUBTYPE);
	if (evd->unwaitable)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EVD_UNWAITABLE);
	if (evd->waiter)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EVD_WAITER);
	evd->waiter = waiter;
	return DAT_SUCCESS;
}

static DAT_RETURN wait_for_event(struct dapl_waiter *waiter, DAT_TIMEOUT timeout, DAT_EVENT *event,
				 DAT_COUNT *remaining, int cancel_state)
{
	struct dapl_evd *const evd = waiter->evd;

	dapl_lock(&evd->lock);
	DAT_RETURN status = admit(evd, waiter);

	if (status) {
		dapl_unlock(&evd->lock);
		return status;
	}
	status = await_threshold(waiter, timeout, cancel_state);
	if (!status)
		dapl_backlog_pop(&evd->backlog, event);
	if (remaining)
		*remaining = (DAT_COUNT)evd->backlog.count;
	leave_and_unlock(waiter);
	if (!status)
		dapl_evd_follow_up(event);
	return status;
}

DAT_RETURN dapl_evd_wait(DAT_EVD_HANDLE handle, DAT_TIMEOUT timeout, DAT_COUNT threshold,
			 DAT_EVENT *event, DAT_COUNT *remaining)
{
	struct dapl_waiter waiter = {
		.evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD),
		.threshold = (uint32_t)threshold,
		.bell = -1,
	};

	if (!waiter.evd)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	if (!event)
		return DAPL_BAD_ARGUMENT(4);

	/* MVAPICH2 cancels a waiter asynchronously. That may strike only while it sleeps. */
	const struct dat_cancellation cancellation = dat_cancellation_suspend();
	const DAT_RETURN status =
		wait_for_event(&waiter, timeout, event, remaining, cancellation.state);

	dat_cancellation_resume(cancellation);
	return status;
}
