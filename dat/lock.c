/* SPDX-License-Identifier: BSD-2-Clause */
/* libdat2's locks, and what becomes of them at a fork. */
#include "dat/lock.h"

#include <pthread.h>

static pthread_mutex_t lifecycle = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;

void dat_lock_lifecycle(void)
{
	pthread_mutex_lock(&lifecycle);
}

void dat_unlock_lifecycle(void)
{
	pthread_mutex_unlock(&lifecycle);
}

void dat_lock_tables(void)
{
	pthread_mutex_lock(&tables);
}

void dat_unlock_tables(void)
{
	pthread_mutex_unlock(&tables);
}

/*
 * A fork must not wait for the lifecycle lock: its holder may be waiting for a lock that the
 * provider's own fork handler has taken. The child gets a new one.
 */
static void resume_in_child(void)
{
	lifecycle = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	dat_unlock_tables();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(dat_lock_tables, dat_unlock_tables, resume_in_child);
}
