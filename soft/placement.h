/* SPDX-License-Identifier: BSD-2-Clause */
/* Copies payloads into the consumer's memory. */
#ifndef SOFT_PLACEMENT_H
#define SOFT_PLACEMENT_H

#include "soft/memory.h"

#define SOFT_STORE(type, to, from) \
	({ \
		type unit; \
		memcpy(&unit, from, sizeof(unit)); \
		__atomic_store_n((type *)(void *)(to), unit, __ATOMIC_RELEASE); \
		(uint32_t)sizeof(unit); \
	})

/*
 * MPI polls the end of a write, and clears it once seen. memcpy stores in any order, and some
 * bytes twice. So the tail follows the rest in ascending aligned units, each a release store that
 * pairs with the consumer's load.
 */
DAPL_INLINE void soft_store(uint8_t *to, const uint8_t *from, uint32_t size)
{
	uint32_t done = size - MIN(size, SOFT_TAIL);

	if (done)
		memcpy(to, from, done);
	while (done < size) {
		const uintptr_t address = (uintptr_t)(to + done);
		const uint32_t left = size - done;

		if (left >= 8 && address % 8 == 0)
			done += SOFT_STORE(uint64_t, to + done, from + done);
		else if (left >= 4 && address % 4 == 0)
			done += SOFT_STORE(uint32_t, to + done, from + done);
		else if (left >= 2 && address % 2 == 0)
			done += SOFT_STORE(uint16_t, to + done, from + done);
		else
			done += SOFT_STORE(uint8_t, to + done, from + done);
	}
}

/* The kernel's copy keeps no order, so the tail is only probed. */
static DAPL_NOINLINE DAPL_UNUSED bool soft_store_carefully(const struct dapl_nic *nic, uint8_t *to,
							   const uint8_t *from, uint32_t size)
{
	const uint32_t body = size - MIN(size, SOFT_TAIL);

	if (!size)
		return true;
	if (!soft_copy_carefully(nic->process, to, from, body) ||
	    !soft_can_touch((uintptr_t)to + body, size - body, true))
		return false;
	soft_store(to + body, from + body, size - body);
	return true;
}

/* False if the memory has gone. */
DAPL_INLINE bool soft_place(const struct dapl_nic *nic, uint8_t *to, const uint8_t *from,
			    uint32_t size)
{
	if (unlikely(nic->careful))
		return soft_store_carefully(nic, to, from, size);
	soft_store(to, from, size);
	return true;
}

/* The segments are long enough. False if one that is reached may not be written. */
DAPL_INLINE bool soft_scatter(const struct dapl_pd *pd, const DAT_LMR_TRIPLET *segments,
			      uint32_t offset, const uint8_t *from, uint32_t size)
{
	while (size) {
		const struct soft_sink sink =
			soft_locate(pd, segments, offset, DAT_MEM_PRIV_LOCAL_WRITE_FLAG);
		const uint32_t part = MIN(size, sink.size);

		if (unlikely(!part || !soft_place(pd->nic, sink.bytes, from, part)))
			return false;
		offset += part;
		from += part;
		size -= part;
	}
	return true;
}

#endif
