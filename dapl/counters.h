/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The counters of IAs, EPs and EVDs. The control path always counts. The data path counts only
 * while the consumer has asked for it, and then runs through the table of detour.h.
 */
#ifndef DAPL_COUNTERS_H
#define DAPL_COUNTERS_H

#include <stdarg.h>

#include "dapl/object.h"

typedef _Atomic uint64_t dapl_counter;

enum {
	DAPL_PORT_COUNTERS = DCNT_IA_ALL_COUNTERS - DCNT_IA_LNK_ERR_RCV
};

/* What an IA has taken from its port's counters. The device's mutex guards it. */
struct dapl_port_readings {
	bool started[DCNT_IA_DIAG + 1];
	uint64_t last[DAPL_PORT_COUNTERS];
};

static inline void dapl_count_many(dapl_counter *counter, uint64_t amount)
{
	atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

/* The owner is an IA, EP or EVD. */
#define dapl_count(owner, counter) dapl_count_many(&(owner)->counters[counter], 1)

/* counters.c: the four extension operations. */
DAT_RETURN dapl_counters_operate(DAT_HANDLE handle, DAT_EXTENDED_OP operation, va_list arguments);

/* counter_names.c */
extern const char *const dapl_ia_counter_names[DCNT_IA_ALL_COUNTERS];
extern const char *const dapl_ep_counter_names[DCNT_EP_ALL_COUNTERS];
extern const char *const dapl_evd_counter_names[DCNT_EVD_ALL_COUNTERS];

/* port_counters.c. Both take the device's mutex. */

/* Adds to the IA's counters what the port has counted since the last call, while started. */
void dapl_port_counters_update(struct dapl_ia *ia);
void dapl_port_counters_switch(struct dapl_ia *ia, DAT_IA_COUNTER_TYPE type, bool started);

#endif
