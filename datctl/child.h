/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs a job in its own process, where a library may crash, hang or print and do no harm. */
#ifndef DATCTL_CHILD_H
#define DATCTL_CHILD_H

#include <stdbool.h>
#include <stdio.h>

#define CHILD_SECONDS 60

/*
 * Returns a file, at its start, with what the job wrote to `report`. The child's stdout and stderr
 * go to our stderr if it may speak, and otherwise nowhere. Past CHILD_SECONDS it gets SIGALRM.
 */
FILE *child_run(void (*job)(FILE *report, const void *context), const void *context, bool may_speak,
		int *wait_status);

#endif
