/* SPDX-License-Identifier: BSD-2-Clause */
/* Each thread's last failure, which dat_failure_reason() returns. */
#ifndef DAT_FAILURE_H
#define DAT_FAILURE_H

#include "common/fault.h"

void dat_failure_forget(void);

/* If this thread has noted a shortage, records that and logs it once. Returns a status for it. */
DAT_RETURN dat_failure_of_shortage(void);

/* The same for a fault that the registry found, unless a shortage may be behind it. */
DAT_RETURN dat_failure_report(const struct dat_fault *fault);

/*
 * After a provider has answered an open: forgets the failure, or makes up for a provider that gave
 * no reason. Returns the status.
 */
DAT_RETURN dat_failure_conclude(const char *ia_name, DAT_RETURN status);

#endif
