/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a consumer's thread from being cancelled while it holds something of ours. */
#ifndef COMMON_CANCELLATION_H
#define COMMON_CANCELLATION_H

#include <pthread.h>

/* What the thread had chosen. */
struct dat_cancellation {
	int state, type;
};

/*
 * Disabling is not enough. If the signal of an asynchronous pthread_cancel() is already on its way,
 * glibc's handler looks only at the type.
 */
static inline struct dat_cancellation dat_cancellation_suspend(void)
{
	struct dat_cancellation chosen;

	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &chosen.type);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &chosen.state);
	return chosen;
}

/* Does not return if an asynchronous cancellation came meanwhile. */
static inline void dat_cancellation_resume(struct dat_cancellation chosen)
{
	pthread_setcancelstate(chosen.state, NULL);
	if (chosen.type != PTHREAD_CANCEL_DEFERRED)
		pthread_setcanceltype(chosen.type, NULL);
}

static inline void dat_cancellation_resume_at_exit(const struct dat_cancellation *chosen)
{
	dat_cancellation_resume(*chosen);
}

/* To the end of the enclosing block. */
#define DAT_UNCANCELLABLE \
	const struct dat_cancellation callers_cancellation \
		__attribute__((cleanup(dat_cancellation_resume_at_exit), unused)) = \
			dat_cancellation_suspend()

#endif
