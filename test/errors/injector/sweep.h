/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs a scenario once for each call that our libraries make in it, with that call failing. */
#ifndef TEST_SWEEP_H
#define TEST_SWEEP_H

#include "call.h"
#include "test/conformance/fixture/fixture.h"

/*
 * A scenario frees whatever it makes. It returns false if a connection failed, which only the fault
 * excuses; it then runs again, and must succeed.
 */
typedef bool scenario(void);

void sweep(scenario *run);
/* Each run is in a new process, for what a library does only once. Null means every function. */
void sweep_afresh(scenario *run, const char *function);

/* Calls count, on any thread, from the first of these to the second or to the scenario's end. */
void begin_faults(void);
void end_faults(void);

bool is_due_to_fail(const struct call *call);
/* Fails the test unless the fault explains that status. It explains one. */
void excuse_status(struct place place, const char *text, DAT_RETURN status);

/* The call succeeds, or fails for want of resources and then succeeds at the next try. */
#define attempt(call) \
	do { \
		const DAT_RETURN first_status = (call); \
		if (first_status != DAT_SUCCESS) { \
			excuse_status(HERE, #call, first_status); \
			assert_ok(call); \
		} \
	} while (0)

#endif
