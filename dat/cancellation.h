/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a consumer's thread from being cancelled half way through a call. */
#ifndef DAT_CANCELLATION_H
#define DAT_CANCELLATION_H

#include <pthread.h>

static inline int dat_disable_cancellation(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static inline void dat_restore_cancellation(const int *state)
{
	pthread_setcancelstate(*state, NULL);
}

/* To the end of the enclosing block. */
#define DAT_UNCANCELLABLE \
	const int callers_cancel_state \
		__attribute__((cleanup(dat_restore_cancellation), unused)) = \
			dat_disable_cancellation()

#endif
