/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libdat.so.1 converts each call's arguments, makes the same call of libdat2, and converts the
 * results. It has no state: handles are libdat2's own. Every unqualified name is that of DAT 2.0.
 */
#ifndef DAT_COMPAT_COMPAT_H
#define DAT_COMPAT_COMPAT_H

#include <stdbool.h>

#include "dat/compat/structures.h"

/* libdat2's function of that name. */
void *dat1_find_in_libdat2(const char *name);

/*
 * Begins the definition of an exported call, in which v2_<name> is libdat2's. The bare name must
 * not be called: the linker binds it to this library's own, even when asked for the other version.
 */
#define DAT1_CALL(name, ...) \
	static __typeof__(name) *v2_##name; \
	__attribute__((constructor)) static void find_##name(void) \
	{ \
		v2_##name = (__typeof__(name) *)dat1_find_in_libdat2(#name); \
	} \
	DAT_RETURN v1_##name(__VA_ARGS__) __asm__(#name); \
	DAT_RETURN v1_##name(__VA_ARGS__)

/* The most in one DTO: they are converted on the stack. No adapter takes as many. */
#define DAT1_MAX_SEGMENTS 128

/* Copies a member between the two forms of a structure, which the caller names `to` and `from`. */
#define COPY(member) (to->member = from->member)

DAT_RETURN dat1_failure(DAT_RETURN status);

static inline DAT_RETURN dat1_status(DAT_RETURN status)
{
	return status == DAT_SUCCESS ? DAT_SUCCESS : dat1_failure(status);
}

/* Renumbers the argument that a status blames, for a call that lacks the one at that position. */
DAT_RETURN dat1_without_argument(DAT_RETURN status, unsigned int position);

/* Moves the bits from `first` upwards, to make room for `count` fields that DAT 2.0 put there. */
static inline DAT_UINT64 dat1_spread_mask(DAT_UINT64 mask, DAT_UINT64 first, unsigned int count)
{
	DAT_UINT64 moved = mask & ~(first - 1);

	/* Undefined bits at the very top stay set, and so stay an error. */
	return (mask & (first - 1)) | moved << count | (moved & ~(UINT64_MAX >> count));
}

static inline bool dat1_length_fits(DAT_VLEN length)
{
	return length <= UINT32_MAX;
}

/* For a limit, where any greater number means the same. */
static inline DAT_SEG_LENGTH dat1_saturate(DAT_VLEN length)
{
	return dat1_length_fits(length) ? (DAT_SEG_LENGTH)length : UINT32_MAX;
}

static inline DAT_LMR_TRIPLET dat1_segment(const struct dat1_lmr_triplet *segment)
{
	return (DAT_LMR_TRIPLET){ segment->virtual_address, dat1_saturate(segment->segment_length),
				  segment->lmr_context };
}

#define DAT1_TOO_LONG (DAT_CLASS_ERROR | DAT_LENGTH_ERROR)

#endif
