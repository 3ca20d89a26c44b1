/* SPDX-License-Identifier: BSD-2-Clause */
/* The process's own state: signals, descriptors and CPUs. */
#ifndef DAPLTEST_PROCESS_H
#define DAPLTEST_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

void process_prepare(void);

/* The signal that asked us to stop, or 0. Long loops and all waits look at it. */
int process_stop_signal(void);

/* Ends the process as if it had never caught the signal. */
void process_end_by(int number);

/* Keeps this thread, and those that it starts, on @cpu. ANY_CPU does nothing. Sets errno. */
bool process_pin(uint32_t cpu);

#endif
