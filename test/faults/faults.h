/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tests of faults share. */
#ifndef TEST_FAULTS_H
#define TEST_FAULTS_H

#include "test/soft/twins.h"

/* For the IAs that the test opens from now on. */
void use_setting(const char *name, const char *value);
const char *required_variable(const char *name);
/* Runs the shell command that an environment variable holds. */
void run_command_in(const char *variable);

/* The child stays here until it is killed. */
void leave_child_idle(void);
/* The attempt to connect ends in some event other than success. */
void expect_attempt_failed(const struct side *side);
/* Two new endpoints of this process connect and exchange messages. */
void expect_still_usable(void);

DAT_DTO_COMPLETION_EVENT_DATA next_completion(DAT_EVD_HANDLE evd);

/* Transfers of equal blocks, each to a place of its own, with several always in flight. */
struct stream {
	int operation;
	struct region near, far;
	size_t block;
	size_t posted, completed, succeeded;
};

/* Goes on until that many have completed. Checks their order, and that none succeeds after a
 * failure. */
void run_stream(struct stream *stream, size_t until);
/* Posts no more, and awaits the rest. */
void drain_stream(struct stream *stream);

#endif
