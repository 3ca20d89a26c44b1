/* SPDX-License-Identifier: BSD-2-Clause */
/* The event loop of a device. */
#include "dapl/reactor.h"

#include <signal.h>
#include <unistd.h>

#include "dapl/sleep.h"

void dapl_reactor_lock(struct dapl_reactor *reactor)
{
	const struct dat_cancellation cancellation = dat_cancellation_suspend();

	pthread_mutex_lock(&reactor->mutex);
	reactor->holders_cancellation = cancellation;
}

void dapl_reactor_unlock(struct dapl_reactor *reactor)
{
	const struct dat_cancellation cancellation = reactor->holders_cancellation;

	pthread_mutex_unlock(&reactor->mutex);
	dat_cancellation_resume(cancellation);
}

void dapl_reactor_await(struct dapl_reactor *reactor, pthread_cond_t *condition, uint64_t deadline)
{
	const struct timespec time = { (time_t)(deadline / DAPL_SECOND),
				       (long)(deadline % DAPL_SECOND) };
	const struct dat_cancellation cancellation = reactor->holders_cancellation;

	if (deadline == DAPL_NEVER)
		pthread_cond_wait(condition, &reactor->mutex);
	else
		pthread_cond_clockwait(condition, &reactor->mutex, CLOCK_MONOTONIC, &time);
	reactor->holders_cancellation = cancellation;
}

int dapl_reactor_watch(struct dapl_reactor *reactor, struct dapl_watch *watch, uint32_t events)
{
	struct epoll_event event = { .events = events, .data.ptr = watch };

	if (events == watch->events)
		return 0;
	if (epoll_ctl(reactor->epoll, watch->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, watch->fd,
		      &event))
		return errno;
	watch->events = events;
	return 0;
}

void dapl_reactor_unwatch(struct dapl_reactor *reactor, struct dapl_watch *watch)
{
	if (!watch->events)
		return;
	watch->events = 0;
	/* Closing is not enough: a forked child may hold the descriptor open. */
	epoll_ctl(reactor->epoll, EPOLL_CTL_DEL, watch->fd, NULL);
	reactor->watch_removed = true;
	for (int i = 0; i < reactor->batch_size; i++)
		if (reactor->batch[i].data.ptr == watch)
			reactor->batch[i].data.ptr = NULL;
}

void dapl_reactor_start_timer(struct dapl_reactor *reactor, struct dapl_timer *timer,
			      uint64_t deadline)
{
	dapl_timer_heap_add(&reactor->timers, timer, deadline);
	if (deadline < reactor->asleep_until) {
		reactor->asleep_until = 0;
		dapl_bell_ring(reactor->bell.fd);
	}
}

void dapl_reactor_stop_timer(struct dapl_reactor *reactor, struct dapl_timer *timer)
{
	dapl_timer_heap_remove(&reactor->timers, timer);
}

DAPL_COLD void dapl_reactor_defer(struct dapl_reactor *reactor, struct dapl_task *task)
{
	DAPL_GUARD(&reactor->task_lock);

	if (task->queued)
		return;
	if (TAILQ_EMPTY(&reactor->tasks))
		dapl_bell_ring(reactor->bell.fd);
	task->queued = true;
	TAILQ_INSERT_TAIL(&reactor->tasks, task, link);
}

static void unqueue(struct dapl_reactor *reactor, struct dapl_task *task)
{
	task->queued = false;
	TAILQ_REMOVE(&reactor->tasks, task, link);
}

void dapl_reactor_cancel(struct dapl_reactor *reactor, struct dapl_task *task)
{
	DAPL_GUARD(&reactor->task_lock);

	if (task->queued)
		unqueue(reactor, task);
}

static struct dapl_task *next_task(struct dapl_reactor *reactor)
{
	DAPL_GUARD(&reactor->task_lock);
	struct dapl_task *const task = TAILQ_FIRST(&reactor->tasks);

	if (task)
		unqueue(reactor, task);
	return task;
}

static void run_tasks(struct dapl_watch *bell)
{
	struct dapl_reactor *const reactor = container_of(bell, struct dapl_reactor, bell);

	dapl_bell_silence(bell->fd);
	for (int i = 0; i < DAPL_REACTOR_BATCH; i++) {
		struct dapl_task *const task = next_task(reactor);

		if (!task)
			return;
		task->run(task);
	}
	/* The rest wait their turn behind the descriptors. */
	dapl_bell_ring(bell->fd);
}

static void run_timers(struct dapl_reactor *reactor)
{
	const uint64_t now = dapl_now();
	struct dapl_timer *timer;

	while ((timer = reactor->timers.earliest) && timer->deadline <= now) {
		dapl_timer_heap_remove(&reactor->timers, timer);
		timer->expired(timer);
	}
}

static int milliseconds_until(uint64_t deadline)
{
	const uint64_t now = dapl_now();

	if (deadline == DAPL_NEVER)
		return -1;
	if (deadline <= now)
		return 0;
	return (int)MIN((deadline - now - 1) / DAPL_MILLISECOND + 1, INT32_MAX);
}

static void await_batch(struct dapl_reactor *reactor)
{
	const struct dapl_timer *const earliest = reactor->timers.earliest;
	const uint64_t deadline = earliest ? earliest->deadline : DAPL_NEVER;

	reactor->asleep_until = deadline;
	reactor->watch_removed = false;
	dapl_reactor_unlock(reactor);
	int count = epoll_wait(reactor->epoll, reactor->batch, DAPL_REACTOR_BATCH,
			       milliseconds_until(deadline));
	dapl_reactor_lock(reactor);
	reactor->asleep_until = 0;

	/* The batch may name a watch that was freed meanwhile. The others are still ready. */
	if (reactor->watch_removed && count > 0)
		count = epoll_wait(reactor->epoll, reactor->batch, DAPL_REACTOR_BATCH, 0);
	reactor->batch_size = MAX(count, 0);
}

static void *run(void *argument)
{
	struct dapl_reactor *const reactor = argument;

	pthread_setname_np(pthread_self(), "dapl");
	dapl_reactor_lock(reactor);
	while (!reactor->stopping) {
		await_batch(reactor);
		for (int i = 0; i < reactor->batch_size; i++) {
			struct dapl_watch *const watch = reactor->batch[i].data.ptr;

			if (watch)
				watch->ready(watch);
		}
		reactor->batch_size = 0;
		run_timers(reactor);
	}
	dapl_reactor_unlock(reactor);
	return NULL;
}

int dapl_thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument)
{
	sigset_t all, previous;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	const int error = pthread_create(thread, NULL, body, argument);

	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return error;
}

int dapl_reactor_start(struct dapl_reactor *reactor)
{
	int error;

	*reactor = (struct dapl_reactor){ .mutex = PTHREAD_MUTEX_INITIALIZER,
					  .bell.ready = run_tasks };
	TAILQ_INIT(&reactor->tasks);

	reactor->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (reactor->epoll < 0)
		return errno;
	reactor->bell.fd = dapl_bell_open();
	if (reactor->bell.fd < 0) {
		error = errno;
		goto err_close_epoll;
	}
	error = dapl_reactor_watch(reactor, &reactor->bell, EPOLLIN)
			?: dapl_thread_start(&reactor->thread, run, reactor);
	if (!error)
		return 0;

	close(reactor->bell.fd);
err_close_epoll:
	close(reactor->epoll);
	return error;
}

void dapl_reactor_stop(struct dapl_reactor *reactor)
{
	dapl_reactor_lock(reactor);
	reactor->stopping = true;
	dapl_bell_ring(reactor->bell.fd);
	dapl_reactor_unlock(reactor);

	pthread_join(reactor->thread, NULL);
	close(reactor->bell.fd);
	close(reactor->epoll);
	pthread_mutex_destroy(&reactor->mutex);
}

bool dapl_reactor_is_this_thread(const struct dapl_reactor *reactor)
{
	return pthread_equal(reactor->thread, pthread_self());
}
