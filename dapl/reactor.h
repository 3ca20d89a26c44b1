/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The one thread of an open device. It runs the handlers of descriptors, timers and deferred
 * tasks with its mutex held. Control-path calls hold the same mutex, so a handler never races with
 * them, and nothing that has been unwatched, stopped or cancelled runs afterwards.
 */
#ifndef DAPL_REACTOR_H
#define DAPL_REACTOR_H

#include <pthread.h>
#include <sys/epoll.h>

#include "common/cancellation.h"
#include "dapl/lock.h"
#include "dapl/timer.h"

/* Level-triggered. The handler must not block. */
struct dapl_watch {
	int fd;
	void (*ready)(struct dapl_watch *watch);
	uint32_t events; /* 0 while not watched */
};

struct dapl_task {
	void (*run)(struct dapl_task *task);
	bool queued;
	TAILQ_ENTRY(dapl_task) link;
};

enum {
	DAPL_REACTOR_BATCH = 64
};

struct dapl_reactor {
	pthread_mutex_t mutex;
	struct dat_cancellation holders_cancellation;
	pthread_t thread;
	bool stopping;

	int epoll;
	struct dapl_watch bell;
	struct epoll_event batch[DAPL_REACTOR_BATCH];
	int batch_size;
	bool watch_removed;

	struct dapl_timer_heap timers;
	uint64_t asleep_until; /* 0 while awake */

	struct dapl_lock task_lock;
	TAILQ_HEAD(, dapl_task) tasks;
};

/* Return 0 or an errno value. A thread starts with signals blocked: they are the consumer's. */
int dapl_thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument);
int dapl_reactor_start(struct dapl_reactor *reactor);
void dapl_reactor_stop(struct dapl_reactor *reactor);
bool dapl_reactor_is_this_thread(const struct dapl_reactor *reactor);

/* The holder cannot be cancelled. */
void dapl_reactor_lock(struct dapl_reactor *reactor);
void dapl_reactor_unlock(struct dapl_reactor *reactor);
/* Sleeps without the mutex, and may wake early. Not for a handler. */
void dapl_reactor_await(struct dapl_reactor *reactor, pthread_cond_t *condition, uint64_t deadline);

/* These need the mutex. Watching again changes the events. */
int dapl_reactor_watch(struct dapl_reactor *reactor, struct dapl_watch *watch, uint32_t events);
void dapl_reactor_unwatch(struct dapl_reactor *reactor, struct dapl_watch *watch);
void dapl_reactor_start_timer(struct dapl_reactor *reactor, struct dapl_timer *timer,
			      uint64_t deadline);
void dapl_reactor_stop_timer(struct dapl_reactor *reactor, struct dapl_timer *timer);
void dapl_reactor_cancel(struct dapl_reactor *reactor, struct dapl_task *task);

/* May be called under any lock. A task that is already queued runs once. */
void dapl_reactor_defer(struct dapl_reactor *reactor, struct dapl_task *task);

#endif
