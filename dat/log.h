/* SPDX-License-Identifier: BSD-2-Clause */
/* The registry's messages, as DAT_DBG_TYPE and DAT_DBG_DEST direct. */
#ifndef DAT_LOG_H
#define DAT_LOG_H

#include "common/macros.h"

/* The bits of DAT_DBG_TYPE. */
enum dat_log_type {
	DAT_LOG_ERROR = 0x01,
	DAT_LOG_CONF = 0x04,
	DAT_LOG_PROVIDERS = 0x08,
	DAT_LOG_CALLS = 0x20,
};

/* Writes one line. Control characters in it are shown as escapes. */
PRINTF_LIKE(2) void dat_log(enum dat_log_type type, const char *format, ...);

/* Logs an error unless the same one was logged before: MPI tries an adapter again and again. */
PRINTF_LIKE(1) void dat_log_once(const char *format, ...);

#endif
