/* SPDX-License-Identifier: BSD-2-Clause */
/* Who moves the data, and when. Unless a comment says otherwise, the engine's lock is held. */
#ifndef SOFT_PROGRESS_H
#define SOFT_PROGRESS_H

#include "soft/qp.h"

/* progress.c */

/* Serves every connection once. True if the caller has found nothing for a long while. */
bool soft_consumer_pass(struct dapl_nic *nic);
/* With no lock held. True if the epoll set will be ready whenever there is work. */
bool soft_prepare_to_sleep(struct dapl_nic *nic);
/* True if all is cold, so that the reactor may sleep. */
bool soft_drive_in_reactor(struct dapl_nic *nic);

/* Sends what has just been posted. */
void soft_push(struct dapl_qp *qp);
/* Serves a queue pair that may have work of which its link gives no sign. */
void soft_resume(struct dapl_qp *qp);
/* Makes one pass, and leaves the driving to whoever has it. */
void soft_catch_up(struct dapl_nic *nic);
/* The queue pair has ended. */
void soft_forget(struct dapl_qp *qp);

/* handover.c */

/* These two hold the device's mutex instead. */
int soft_handover_start(struct dapl_nic *nic);
void soft_handover_stop(struct dapl_nic *nic);
void soft_hand_over(struct dapl_nic *nic, bool to_consumer);

/* yield.c */

/* For a polling caller that has found nothing for a long while. */
void soft_unlock_and_yield(struct dapl_nic *nic);

#endif
