/* SPDX-License-Identifier: BSD-2-Clause */
/* The consumer notification object: a queue of the EVDs that have news. */
#ifndef DAPL_CNO_H
#define DAPL_CNO_H

#include "dapl/ia.h"

struct dapl_cno {
	struct dapl_object object;
	size_t users; /* EVDs; the device's mutex guards this, and the lock the rest */

	struct dapl_lock lock;
	TAILQ_HEAD(, dapl_evd) triggered;
	size_t waiters;
	/* The waiters have nothing left to wait for. */
	bool orphaned;
	bool evicted;
	/* Readable exactly while a waiter would not sleep. */
	int bell;
	bool ringing;
	bool lent; /* the consumer polls the bell; fixed at creation */

	DAT_OS_WAIT_PROXY_AGENT agent;
	struct dapl_evd *agents_evd;
	struct dapl_task agent_task;
};

/* Holds the EVD's lock. */
void dapl_cno_signal(struct dapl_cno *cno, struct dapl_evd *evd);
/* Holds the device's mutex too. */
void dapl_cno_detach(struct dapl_cno *cno, struct dapl_evd *evd);
/* Sends any waiter away, now or later, and returns when all have left. */
void dapl_cno_evict(struct dapl_cno *cno);
void dapl_cno_destroy(struct dapl_object *object);

DAT_RETURN dapl_cno_create(DAT_IA_HANDLE ia_handle, DAT_OS_WAIT_PROXY_AGENT agent,
			   DAT_CNO_HANDLE *handle);
DAT_RETURN dapl_cno_fd_create(DAT_IA_HANDLE ia_handle, DAT_FD *fd, DAT_CNO_HANDLE *handle);
DAT_RETURN dapl_cno_modify_agent(DAT_CNO_HANDLE handle, DAT_OS_WAIT_PROXY_AGENT agent);
DAT_RETURN dapl_cno_query(DAT_CNO_HANDLE handle, DAT_CNO_PARAM_MASK mask,
			  DAT_CNO_PARAM *parameters);
DAT_RETURN dapl_cno_wait(DAT_CNO_HANDLE handle, DAT_TIMEOUT timeout, DAT_EVD_HANDLE *evd_handle);
DAT_RETURN dapl_cno_trigger(DAT_CNO_HANDLE handle, DAT_EVD_HANDLE *evd_handle);
DAT_RETURN dapl_cno_free(DAT_CNO_HANDLE handle);

#endif
