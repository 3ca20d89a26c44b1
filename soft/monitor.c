/* SPDX-License-Identifier: BSD-2-Clause */
/* The monitor's thread, and its table of ranges. */
#include "soft/monitor.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dapl/lock.h"
#include "dapl/log.h"
#include "dapl/sleep.h"
#include "dapl/socket.h"
#include "soft/probe.h"

/* Linux 5.11: needs no privilege. */
#ifndef UFFD_USER_MODE_ONLY
#define UFFD_USER_MODE_ONLY 1
#endif
/* Linux 6.7: also takes mappings of files. */
#ifndef UFFD_FEATURE_WP_ASYNC
#define UFFD_FEATURE_WP_ASYNC (1 << 15)
#endif

/* Each may split a mapping in three, and a process may have 65530. */
enum {
	MAX_RANGES = 4096
};

atomic_uint soft_unmappings, soft_alarms;

static struct monitor {
	pthread_mutex_t mutex; /* for starting and stopping */
	size_t users;
	int events, bell; /* events is -1 where the kernel refuses */
	pthread_t thread;
	atomic_bool stopping;

	struct dapl_lock lock; /* a leaf, for those who change the table */
	atomic_size_t extent;  /* the slots from here on are free */
} monitor;

static struct soft_range ranges[MAX_RANGES];

static void reset(void)
{
	monitor = (struct monitor){ .mutex = PTHREAD_MUTEX_INITIALIZER, .events = -1 };
	/* An unmapper is released, and may fork, before the count is even again. */
	soft_unmappings = 0;
}

/* The kernel monitors nothing in a child. */
__attribute__((constructor)) static void prepare_for_fork(void)
{
	reset();
	pthread_atfork(NULL, NULL, reset);
}

static void take_event(void)
{
	struct uffd_msg event;

	soft_unmappings++;
	soft_alarms++;
	if (syscall(SYS_read, monitor.events, &event, sizeof(event)) == sizeof(event))
		for (struct soft_range *range = ranges; range < ranges + monitor.extent; range++)
			if (range->start < event.arg.remove.end &&
			    event.arg.remove.start < range->end)
				range->disturbed = true;
	soft_unmappings++;
}

/* Closing releases whoever still waits. */
static void close_events(void)
{
	dapl_keep_after_fork(monitor.events);
	close(monitor.events);
}

/*
 * The thread that waits for this one may hold any lock. So this takes none, never allocates, and
 * goes round libc, whose functions a profiler may have wrapped in ones that do.
 */
static void *run(DAPL_UNUSED void *argument)
{
	struct pollfd ready[] = { { .fd = monitor.bell, .events = POLLIN },
				  { .fd = monitor.events, .events = POLLIN } };

	pthread_setname_np(pthread_self(), "dapl-monitor");
	while (!monitor.stopping) {
		/* A limit of under two descriptors fails it, and must not stop the reading. */
		if (syscall(SYS_ppoll, ready, ARRAY_SIZE(ready), NULL, NULL, 0) < 0) {
			dapl_nap(DAPL_MILLISECOND);
			take_event();
		} else if (ready[1].revents) {
			take_event();
		}
	}
	/* Here, because a thread's exit frees memory. */
	close_events();
	return NULL;
}

/* A move needs no feature of its own: it is reported as an unmapping, and ends the monitoring. */
static bool ask_for(uint64_t features)
{
	struct uffdio_api api = { .api = UFFD_API,
				  .features = UFFD_FEATURE_EVENT_UNMAP | features };

	return ioctl(monitor.events, UFFDIO_API, &api) == 0;
}

static int open_events(void)
{
	/* Valgrind runs no other thread during munmap(), which would then wait for ever. */
	if (soft_is_under_valgrind)
		return ENOSYS;
	/* A child that kept it open would keep its parent's munmap() waiting after we stop. */
	monitor.events = dapl_close_after_fork(
		(int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY));
	if (monitor.events < 0)
		return errno;
	if (ask_for(UFFD_FEATURE_WP_ASYNC) || ask_for(0))
		return 0;

	const int error = errno;

	close_events();
	monitor.events = -1;
	return error;
}

static int start(void)
{
	int error = open_events();

	if (error == EMFILE || error == ENFILE || error == ENOMEM)
		return error;
	if (error) {
		errno = error;
		dapl_log(DAPL_LOG_DEVICE, "no userfaultfd (%m), so unmapping is noticed late");
		return 0;
	}
	monitor.stopping = false;
	monitor.bell = dapl_bell_open();
	error = monitor.bell < 0 ? errno : dapl_thread_start(&monitor.thread, run, NULL);
	if (!error)
		return 0;
	if (monitor.bell >= 0)
		close(monitor.bell);
	close_events();
	monitor.events = -1;
	return error;
}

int soft_monitor_get(void)
{
	pthread_mutex_lock(&monitor.mutex);
	const int error = monitor.users ? 0 : start();

	monitor.users += !error;
	pthread_mutex_unlock(&monitor.mutex);
	return error;
}

void soft_monitor_put(void)
{
	pthread_mutex_lock(&monitor.mutex);
	if (!--monitor.users && monitor.events >= 0) {
		monitor.stopping = true;
		dapl_bell_ring(monitor.bell);
		pthread_join(monitor.thread, NULL);
		close(monitor.bell);
		monitor.events = -1;
	}
	pthread_mutex_unlock(&monitor.mutex);
}

/* No page is ever protected, so this mode brings no faults. */
static bool subscribe(uintptr_t start, uintptr_t end)
{
	struct uffdio_register request = { .range = { start, end - start },
					   .mode = UFFDIO_REGISTER_MODE_WP };

	return ioctl(monitor.events, UFFDIO_REGISTER, &request) == 0;
}

/* The range may have been mapped anew for another userfaultfd, which only subscribing tests. */
static void unsubscribe(uintptr_t start, uintptr_t end)
{
	if (subscribe(start, end))
		ioctl(monitor.events, UFFDIO_UNREGISTER,
		      &(struct uffdio_range){ start, end - start });
}

static void vacate(struct soft_range *range)
{
	range->end = 0;
	while (monitor.extent && !ranges[monitor.extent - 1].end)
		monitor.extent--;
}

struct soft_range *soft_monitor_add(uint64_t address, uint64_t length)
{
	const uintptr_t page = (uintptr_t)getpagesize();
	size_t slot = 0;

	DAPL_GUARD(&monitor.lock);
	while (slot < monitor.extent && ranges[slot].end)
		slot++;
	if (monitor.events < 0 || slot == MAX_RANGES)
		return NULL;

	struct soft_range *const range = &ranges[slot];

	range->disturbed = false;
	range->start = address - address % page;
	range->end = roundup(address + length, page);
	monitor.extent = MAX(monitor.extent, slot + 1);
	if (subscribe(range->start, range->end))
		return range;
	vacate(range);
	return NULL;
}

/* The kernel keeps no count, so pages that another range shares must stay subscribed. */
void soft_monitor_remove(struct soft_range *range)
{
	const uintptr_t end = range->end;
	uintptr_t at = range->start;

	DAPL_GUARD(&monitor.lock);
	vacate(range);
	while (at < end) {
		uintptr_t shared_until = at, unshared_until = end;

		for (const struct soft_range *other = ranges; other < ranges + monitor.extent;
		     other++) {
			if (other->start <= at)
				shared_until = MAX(shared_until, other->end);
			else if (other->end)
				unshared_until = MIN(unshared_until, other->start);
		}
		if (shared_until == at)
			unsubscribe(at, unshared_until);
		at = shared_until == at ? unshared_until : shared_until;
	}
}
