/* SPDX-License-Identifier: BSD-2-Clause */
/* Maps and registers buffers. */
#include "dapltest/buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "dapltest/names.h"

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
