/* SPDX-License-Identifier: BSD-2-Clause */
/* The child's half of a probe. It reports as it goes, so that a crash still has a step. */
#ifndef DATCTL_TRIAL_H
#define DATCTL_TRIAL_H

#include "common/fault.h"
#include "datctl/probe.h"

/* MVAPICH2 registers about 20 MB as it starts. */
#define TRIAL_MEMORY (32 << 20)

struct trial {
	const struct network *network;
	DAT_PROVIDER_INFO request;
	enum probe_depth depth;
};

/* A job for child_run(). It writes JSON objects, each of which updates those before it. */
void trial_run(FILE *report, const void *trial);

#endif
