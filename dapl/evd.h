/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The event dispatcher. Completions stay in the transport's queue until the consumer asks, and are
 * then built in its memory. The backlog holds all other events, and completions that had to be
 * taken early; it is always the older of the two.
 */
#ifndef DAPL_EVD_H
#define DAPL_EVD_H

#include "dapl/backlog.h"
#include "dapl/ia.h"
#include "dapl/queue.h"

struct dapl_cno;

/* On the stack of the thread in dat_evd_wait. */
struct dapl_waiter {
	struct dapl_evd *evd;
	uint32_t threshold;
	int bell;
	atomic_bool asleep;
	bool woken, rung;
	DAT_RETURN dismissal; /* why the wait must end without an event */
};

enum dapl_arming {
	DAPL_DISARMED,
	DAPL_ARMED_FOR_SOLICITED,
	DAPL_ARMED
};

struct dapl_evd {
	struct dapl_object object;
	struct dapl_cq *cq; /* null unless it takes completions */
	DAT_EVD_FLAGS flags;
	size_t users; /* the device's mutex guards this, and the lock the rest */

	struct dapl_lock lock;
	struct dapl_backlog backlog;
	struct dapl_waiter *waiter;
	uint32_t length;
	enum dapl_arming arming;
	bool disabled, unwaitable, evicted;

	LIST_HEAD(, dapl_queue) feeders;
	uint32_t feeder_count, request_feeders, solicited_feeders, datagram_feeders, deepest_feeder;
	uint64_t total_depth;
	uint32_t cq_size;

	struct dapl_cno *cno; /* changing it needs the device's mutex too */
	/* These belong to the CNO's lock. */
	bool triggered;
	TAILQ_ENTRY(dapl_evd) trigger_link;

	/* These stand in for a notification that the device refused to give. */
	struct dapl_task unarmed_task;
	struct dapl_timer unarmed_timer;

	dapl_counter counters[DCNT_EVD_ALL_COUNTERS];
};

static inline bool dapl_is_transfer_event(const DAT_EVENT *event)
{
	return event->event_number == DAT_DTO_COMPLETION_EVENT ||
	       event->event_number == (DAT_EVENT_NUMBER)DAT_IB_DTO_EVENT;
}

/* For what happens on the way to sleep and back. */
static inline void dapl_evd_count(struct dapl_evd *evd, DAT_EVD_COUNTERS counter)
{
	if (dapl_is_counted(&evd->object))
		dapl_count(evd, counter);
}

/* evd.c. The first three hold the device's mutex. */

DAT_RETURN dapl_evd_make(struct dapl_ia *ia, DAT_COUNT length, DAT_EVD_FLAGS flags,
			 struct dapl_evd **made);
DAT_RETURN dapl_evd_attach_cno(struct dapl_evd *evd, struct dapl_cno *cno);
void dapl_evd_destroy(struct dapl_object *object);

DAT_RETURN dapl_evd_create(DAT_IA_HANDLE ia_handle, DAT_COUNT length, DAT_CNO_HANDLE cno_handle,
			   DAT_EVD_FLAGS flags, DAT_EVD_HANDLE *handle);
DAT_RETURN dapl_evd_query(DAT_EVD_HANDLE handle, DAT_EVD_PARAM_MASK mask,
			  DAT_EVD_PARAM *parameters);
DAT_RETURN dapl_evd_modify_cno(DAT_EVD_HANDLE handle, DAT_CNO_HANDLE cno_handle);
DAT_RETURN dapl_evd_enable(DAT_EVD_HANDLE handle);
DAT_RETURN dapl_evd_disable(DAT_EVD_HANDLE handle);
DAT_RETURN dapl_evd_resize(DAT_EVD_HANDLE handle, DAT_COUNT length);
DAT_RETURN dapl_evd_free(DAT_EVD_HANDLE handle);

/* evd_feeders.c */

/* Holds the device's mutex. The queue's completions go to this EVD from now on, or to none. */
void dapl_evd_connect_queue(struct dapl_evd *evd, struct dapl_queue *queue, uint32_t qp_number,
			    bool solicited_only);
/* Holds the lock, unless the EVD is new. Creates or enlarges its CQ. Returns 0 or an errno value.
 */
int dapl_evd_size_cq(struct dapl_evd *evd, uint32_t length);
/* Whether its CQ has room for every slot of its feeders. If not, that is logged once. */
bool dapl_evd_allows_probes(struct dapl_evd *evd);

/* evd_events.c */

/* False if the EVD is full. The second also reports the overflow. */
bool dapl_evd_try_post(struct dapl_evd *evd, const DAT_EVENT *event);
bool dapl_evd_post(struct dapl_evd *evd, const DAT_EVENT *event);
/* Moves every completion to the backlog, which may grow past the EVD's length. */
void dapl_evd_collect(struct dapl_evd *evd);
/* The same, but only as many as fit. */
void dapl_evd_reclaim(struct dapl_evd *evd);
/* Whether the backlog has grown past the EVD's length by this much. */
bool dapl_evd_is_overfull(struct dapl_evd *evd, uint32_t excess);
void dapl_evd_flush(struct dapl_evd *evd, struct dapl_work *work);
/* With the lock held: moves as many completions as fit, and tells nobody. */
void dapl_evd_fill(struct dapl_evd *evd);
/* With the lock held: takes completions until one makes an event. False if none does. */
bool dapl_evd_fetch_event(struct dapl_evd *evd);
/* With no lock held: a consumer that has seen a transfer fail must find its EP disconnected. */
void dapl_evd_follow_up(const DAT_EVENT *event);

DAT_RETURN dapl_evd_post_se(DAT_EVD_HANDLE handle, const DAT_EVENT *event);
DAT_RETURN dapl_evd_dequeue(DAT_EVD_HANDLE handle, DAT_EVENT *event);
DAT_RETURN dapl_evd_dequeue_counting(struct dapl_evd *evd, DAT_EVENT *event);

/* evd_wait.c. The first two hold the lock. */

void dapl_evd_arm(struct dapl_evd *evd);
/* Tells the waiter, or else the CNO, that the backlog has grown. */
void dapl_evd_announce(struct dapl_evd *evd);
/* Ends any wait, now or later, with DAT_ABORT, and returns when the waiter has left. */
void dapl_evd_evict(struct dapl_evd *evd);

DAT_RETURN dapl_evd_wait(DAT_EVD_HANDLE handle, DAT_TIMEOUT timeout, DAT_COUNT threshold,
			 DAT_EVENT *event, DAT_COUNT *remaining);
DAT_RETURN dapl_evd_set_unwaitable(DAT_EVD_HANDLE handle);
DAT_RETURN dapl_evd_clear_unwaitable(DAT_EVD_HANDLE handle);

/* What unarmed_task runs. */
void dapl_evd_notify_later(struct dapl_task *task);

#endif
