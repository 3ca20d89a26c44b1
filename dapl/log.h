/* SPDX-License-Identifier: BSD-2-Clause */
/* Messages for people, on stderr or syslog. An error is logged once, where it is found. */
#ifndef DAPL_LOG_H
#define DAPL_LOG_H

#include "dapl/base.h"

/* Bits of DAPL_DBG_TYPE. */
enum dapl_topic {
	DAPL_LOG_ERROR = 0x01,
	DAPL_LOG_WARNING = 0x02,
	DAPL_LOG_EVD = 0x04,
	DAPL_LOG_CM = 0x08,
	DAPL_LOG_EP = 0x10,
	DAPL_LOG_DEVICE = 0x20,
	DAPL_LOG_DTO_ERROR = 0x80,
};

/* Bits of DAPL_DBG_DEST. */
enum {
	DAPL_LOG_TO_STDERR = 1,
	DAPL_LOG_TO_SYSLOG = 2
};

void dapl_log_configure(uint32_t topics, uint32_t destinations);

bool dapl_log_is_on(enum dapl_topic topic);
__attribute__((format(printf, 2, 3))) void dapl_log_write(enum dapl_topic topic, const char *format,
							  ...);

/* Keeps errno, and understands %m. The arguments are not evaluated while the topic is off. */
#define dapl_log(topic, ...) (dapl_log_is_on(topic) ? dapl_log_write(topic, __VA_ARGS__) : (void)0)

/*
 * Says why a call fails, also through dat_failure_reason(), and returns status. An adapter that is
 * merely absent is only traced, as is a repeat, because MPI tries every entry on every rank.
 */
__attribute__((format(printf, 2, 3), warn_unused_result)) DAT_RETURN
dapl_fail(DAT_RETURN status, const char *format, ...);

/* The same for a system error, whose text follows the message. */
__attribute__((format(printf, 2, 3), warn_unused_result)) DAT_RETURN
dapl_fail_errno(int error, const char *format, ...);

/* The same, with a cause from the list in docs/troubleshooting.md, and what mends it. */
__attribute__((format(printf, 4, 5), warn_unused_result)) DAT_RETURN
dapl_fail_because(DAT_RETURN status, const char *cause, const char *remedy, const char *format,
		  ...);

/*
 * Logs a system error as those do, but leaves dat_failure_reason() alone, whose first use on a
 * thread may allocate. For a failure that no call returns, or one where MPI's allocator may wait.
 */
__attribute__((format(printf, 2, 3))) void dapl_report(int error, const char *format, ...);

/* Only sets what dat_failure_reason() gives this thread. */
void dapl_record_failure(const char *cause, const char *reason, const char *remedy);

/* Like DAPL 2.1.10's, these codes lack the error class bit. */
DAT_RETURN dapl_status_from_errno(int error);

#endif
