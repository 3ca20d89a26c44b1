/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a consumer's thread from being cancelled while it holds something of ours. */
#ifndef DAPL_CANCEL_H
#define DAPL_CANCEL_H

#include <pthread.h>

/* What the thread had chosen. */
struct dapl_cancellation {
	int state, type;
};

/*
 * Disabling is not enough. If the signal of an asynchronous pthread_cancel() is already on its way,
 * glibc's handler looks only at the type.
 */
static inline struct dapl_cancellation dapl_cancellation_suspend(void)
{
	struct dapl_cancellation chosen;

	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &chosen.type);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &chosen.state);
	return chosen;
}

/* Does not return if an asynchronous cancellation came meanwhile. */
static inline void dapl_cancellation_resume(struct dapl_cancellation chosen)
{
	pthread_setcancelstate(chosen.state, NULL);
	if (chosen.type != PTHREAD_CANCEL_DEFERRED)
		pthread_setcanceltype(chosen.type, NULL);
}

#endif
