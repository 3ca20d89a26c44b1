/* SPDX-License-Identifier: BSD-2-Clause */
/* A session's protection zone, buffers and first failure. */
#include "dapltest/session.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

DAT_RETURN buffer_register(struct buffer *buffer, DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz)
{
	DAT_REGION_DESCRIPTION region = { .for_va = buffer->bytes };
	DAT_VADDR address;
	DAT_VLEN length;

	return dat_lmr_create(ia, DAT_MEM_TYPE_VIRTUAL, region, buffer->size, pz,
			      DAT_MEM_PRIV_ALL_FLAG, DAT_VA_TYPE_VA, &buffer->lmr,
			      &buffer->lmr_context, &buffer->rmr_context, &length, &address);
}

bool buffer_open(struct buffer *buffer, struct session *session, size_t size)
{
	DAT_RETURN status;
	void *bytes;

	/* Populated, so that no measurement pays for page faults or reads the shared zero page. */
	buffer->size = MAX(size, 1);
	bytes = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (bytes == MAP_FAILED)
		return session_fail(session, "cannot allocate %zu bytes: %s", size,
				    strerror(errno));
	buffer->bytes = bytes;

	status = buffer_register(buffer, session->adapter->ia, session->pz);
	if (status == DAT_SUCCESS)
		return true;
	return session_fail(session, "dat_lmr_create of %zu bytes: %s%s", size,
			    return_name(status).text,
			    DAT_GET_TYPE(status) == DAT_INSUFFICIENT_RESOURCES
				    ? " (is 'ulimit -l' high enough?)"
				    : "");
}

void buffer_close(struct buffer *buffer)
{
	if (buffer->lmr)
		dat_lmr_free(buffer->lmr);
	if (buffer->bytes)
		munmap(buffer->bytes, buffer->size);
	*buffer = (struct buffer){ 0 };
}

struct descriptor buffer_describe(const struct buffer *buffer, size_t offset)
{
	return (struct descriptor){ buffer->rmr_context, (uintptr_t)buffer->bytes + offset };
}
