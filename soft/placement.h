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
DAPL_INLINE void soft_place(uint8_t *to, const uint8_t *from, uint32_t size)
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

/* The segments are long enough. False if one that is reached may not be written. */
DAPL_INLINE bool soft_scatter(const struct dapl_pd *pd, const DAT_LMR_TRIPLET *segments,
			      uint32_t offset, const uint8_t *from, uint32_t size)
{
	while (size) {
		const struct soft_sink sink =
			soft_locate(pd, segments, offset, DAT_MEM_PRIV_LOCAL_WRITE_FLAG);
		const uint32_t part = MIN(size, sink.size);

		if (unlikely(!part))
			return false;
		soft_place(sink.bytes, from, part);
		offset += part;
		from += part;
		size -= part;
	}
	return true;
}

#endif
