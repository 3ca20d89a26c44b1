/* SPDX-License-Identifier: BSD-2-Clause */
/* Why an adapter cannot be used, and what mends it. */
#ifndef COMMON_FAULT_H
#define COMMON_FAULT_H

#include <dat2/dat_error.h>

#include "common/macros.h"

#define DAT_FAULT_TEXT 640

struct dat_fault {
	DAT_RETURN status;
	const char *cause; /* a fixed word, from the list in docs/troubleshooting.md */
	char reason[DAT_FAULT_TEXT];
	char remedy[DAT_FAULT_TEXT];
};

/* Starts the fault afresh, with no remedy. Returns the status. */
PRINTF_LIKE(4)
DAT_RETURN dat_fault_set(struct dat_fault *fault, DAT_RETURN status, const char *cause,
			 const char *format, ...);

/* Adds the remedy. Returns the fault's status. */
PRINTF_LIKE(2) DAT_RETURN dat_fault_advise(struct dat_fault *fault, const char *format, ...);

/*
 * For want of memory or descriptors, a file or a device can seem to be absent. So whoever carries
 * on after an errno notes it, and a result counts only if this thread has seen no such shortage.
 */
void dat_note_error(int error);
/* The errno, or 0. */
int dat_shortage(void);
void dat_forget_shortage(void);

#endif
