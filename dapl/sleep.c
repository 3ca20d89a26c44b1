/* SPDX-License-Identifier: BSD-2-Clause */
/* Bells (eventfds) and sleeps. libc's read, write and nanosleep are cancellation points. */
#include "dapl/sleep.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct timespec to_timespec(uint64_t nanoseconds)
{
	return (struct timespec){ .tv_sec = (time_t)(nanoseconds / DAPL_SECOND),
				  .tv_nsec = (long)(nanoseconds % DAPL_SECOND) };
}

int dapl_bell_open(void)
{
	return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void dapl_bell_ring(int bell)
{
	const uint64_t one = 1;

	syscall(SYS_write, bell, &one, sizeof(one));
}

void dapl_bell_silence(int bell)
{
	uint64_t rings;

	syscall(SYS_read, bell, &rings, sizeof(rings));
}

void dapl_nap(uint64_t nanoseconds)
{
	const struct timespec duration = to_timespec(nanoseconds);

	syscall(SYS_nanosleep, &duration, NULL);
}

static int poll_until(struct pollfd *descriptors, nfds_t count, uint64_t deadline, int cancel_state)
{
	const uint64_t now = dapl_now();
	const struct timespec left = to_timespec(deadline > now ? deadline - now : 0);

	pthread_setcancelstate(cancel_state, NULL);
	const int ready = ppoll(descriptors, count, deadline == DAPL_NEVER ? NULL : &left, NULL);
	const int error = ready < 0 ? errno : 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	return error;
}

/* The descriptor of a removed device stays in error, and has nothing more to say. */
static bool drop_dead(struct pollfd *descriptors, nfds_t count)
{
	bool dropped = false;

	for (nfds_t i = 0; i < count; i++) {
		if (descriptors[i].revents == POLLERR) {
			descriptors[i] = (struct pollfd){ .fd = -1 };
			dropped = true;
		}
	}
	return dropped;
}

int dapl_sleep(struct pollfd *descriptors, nfds_t count, uint64_t deadline, int cancel_state)
{
	int error;

	do
		error = poll_until(descriptors, count, deadline, cancel_state);
	while (!error && drop_dead(descriptors, count));
	/* Short of memory, or allowed fewer descriptors than these: the caller must not spin. */
	if (error && error != EINTR)
		dapl_nap(DAPL_MILLISECOND);
	return error == EINTR ? EINTR : 0;
}
