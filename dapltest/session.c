/* SPDX-License-Identifier: BSD-2-Clause */
/* A session's protection zone and first failure. */
#include "dapltest/session.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dapltest/names.h"
#include "dapltest/process.h"

bool session_open(struct session *session, const struct adapter *adapter, uint64_t timeout_ns)
{
	session->adapter = adapter;
	session->timeout_ns = timeout_ns;
	return session_check(session, "dat_pz_create", dat_pz_create(adapter->ia, &session->pz));
}

void session_close(struct session *session)
{
	if (session->pz)
		dat_pz_free(session->pz);
}

bool session_fail(struct session *session, const char *format, ...)
{
	va_list arguments;

	if (atomic_exchange(&session->failed, true))
		return false;
	va_start(arguments, format);
	vsnprintf(session->failure, sizeof(session->failure), format, arguments);
	va_end(arguments);
	return false;
}

bool session_check(struct session *session, const char *call, DAT_RETURN status)
{
	return status == DAT_SUCCESS ||
	       session_fail(session, "%s: %s", call, return_name(status).text);
}

bool session_running(struct session *session)
{
	if (process_stop_signal())
		return session_fail(session, "interrupted");
	return !atomic_load_explicit(&session->failed, memory_order_relaxed);
}

bool session_pin(struct session *session, uint32_t cpu)
{
	return process_pin(cpu) ||
	       session_fail(session, "cannot run on CPU %u: %s", cpu, strerror(errno));
}

void *session_allocate(struct session *session, size_t count, size_t size)
{
	void *memory = calloc(MAX(count, 1), size);

	if (!memory)
		session_fail(session, "out of memory");
	return memory;
}

bool session_create_evd(struct session *session, uint32_t length, DAT_EVD_FLAGS flags,
			DAT_EVD_HANDLE *evd)
{
	return session_check(session, "dat_evd_create",
			     dat_evd_create(session->adapter->ia, (DAT_COUNT)length,
					    DAT_HANDLE_NULL, flags, evd));
}
