/* SPDX-License-Identifier: BSD-2-Clause */
/* Who moves the data, and when. Unless a comment says otherwise, the engine's lock is held. */
#ifndef SOFT_PROGRESS_H
#define SOFT_PROGRESS_H

#include "soft/qp.h"

/* These two hold the device's mutex instead. */
int soft_progress_start(struct dapl_nic *nic);
void soft_progress_stop(struct dapl_nic *nic);

/* Serves every connection once. True if the caller has found nothing for a long while. */
bool soft_consumer_pass(struct dapl_nic *nic);
/* What a polling caller does then. */
void soft_unlock_and_yield(struct dapl_nic *nic);
/* With no lock held. True if the epoll set will be ready whenever there is work. */
bool soft_prepare_to_sleep(struct dapl_nic *nic);

/* Sends what has just been posted. */
void soft_push(struct dapl_qp *qp);
/* Serves a queue pair that may have work of which its link gives no sign. */
void soft_resume(struct dapl_qp *qp);
/* The queue pair has ended. */
void soft_forget(struct dapl_qp *qp);

#endif
