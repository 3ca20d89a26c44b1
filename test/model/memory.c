/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each post has buffers of its own. One is blanked when its post completes, and must still be blank
 * when it is next taken: so a late store shows here, and a late load as wrong bytes at the peer.
 */
#include <stdlib.h>
#include <string.h>

#include "model.h"

/* What orders these against a peer's engine is a socket or a second mapping, which TSan cannot see.
 */
#define UNSEEN __attribute__((no_sanitize("thread")))

enum {
	MAX_BUFFERS = 256,
	MAX_BYTES = 16 << 20,
	GUARD_SIZE = 64,
	BLANK = 0
};

static struct buffer buffers[2][MAX_BUFFERS];

void register_memory(struct side *side)
{
	const size_t stride = roundup(max_length, GUARD_SIZE) + GUARD_SIZE;
	const size_t count = MIN(MAX_BUFFERS, MAX_BYTES / stride);
	uint8_t *const bytes = calloc(count, stride);
	DAT_VLEN size;
	DAT_VADDR address;

	CHECK(bytes);
	CHECK_OK(dat_lmr_create(side->ia, DAT_MEM_TYPE_VIRTUAL,
				(DAT_REGION_DESCRIPTION){ .for_va = bytes }, count * stride,
				side->pz, DAT_MEM_PRIV_ALL_FLAG | DAT_IB_MEM_PRIV_REMOTE_ATOMIC,
				DAT_VA_TYPE_VA, &side->lmr, &side->lmr_context, &side->rmr_context,
				&size, &address));
	STAILQ_INIT(&side->free_buffers);
	side->free_count = (uint32_t)count;
	for (size_t i = 0; i < count; i++) {
		struct buffer *const buffer = &buffers[side - sides][i];

		*buffer = (struct buffer){ .bytes = bytes + i * stride, .side = side };
		STAILQ_INSERT_TAIL(&side->free_buffers, buffer, link);
	}
}

void free_memory(struct side *side)
{
	const struct buffer *buffer;

	CHECK_OK(dat_lmr_free(side->lmr));
	STAILQ_FOREACH(buffer, &side->free_buffers, link)
		CHECK(is_blank(buffer, 0));
	free(buffers[side - sides][0].bytes);
}

struct buffer *take_buffer(struct side *side, uint32_t size)
{
	struct buffer *const buffer = STAILQ_FIRST(&side->free_buffers);

	STAILQ_REMOVE_HEAD(&side->free_buffers, link);
	side->free_count--;
	CHECK(is_blank(buffer, 0));
	buffer->size = size;
	return buffer;
}

UNSEEN void give_back(struct buffer *buffer)
{
	volatile uint64_t *const words = (void *)buffer->bytes;

	CHECK(is_blank(buffer, buffer->size));
	for (uint32_t i = 0; i < howmany(buffer->size, sizeof(*words)); i++)
		words[i] = BLANK;
	STAILQ_INSERT_TAIL(&buffer->side->free_buffers, buffer, link);
	buffer->side->free_count++;
}

/* Up to the end of the guard zone. */
UNSEEN bool is_blank(const struct buffer *buffer, uint32_t from)
{
	const uint32_t end = roundup(buffer->size, sizeof(uint64_t)) + GUARD_SIZE;
	uint64_t found = BLANK;

	for (; from % sizeof(found); from++)
		found |= buffer->bytes[from];
	for (; from < end; from += sizeof(found))
		found |= *(const uint64_t *)(const void *)(buffer->bytes + from);
	return found == BLANK;
}

/* A post's data starts with its index, and no two words of it are alike. */
static uint64_t word_for(uint32_t index, uint32_t position)
{
	const uint32_t halves[2] = { index + position, ~index * 2654435761U + position };
	uint64_t word;

	memcpy(&word, halves, sizeof(word));
	return word;
}

uint64_t first_word_for(uint32_t index)
{
	return word_for(index, 0);
}

UNSEEN uint64_t first_word(const struct buffer *buffer)
{
	return *(const uint64_t *)(const void *)buffer->bytes;
}

/* Stores the post's data, or compares with it. */
static UNSEEN bool visit(uint8_t *bytes, uint32_t index, uint32_t length, bool stores)
{
	uint64_t *const words = (void *)bytes;
	const uint32_t whole = length / sizeof(*words);
	const uint64_t last = word_for(index, whole);
	bool same = true;

	for (uint32_t i = 0; i < whole; i++) {
		if (stores)
			words[i] = word_for(index, i);
		same &= words[i] == word_for(index, i);
	}
	for (uint32_t i = whole * sizeof(last); i < length; i++) {
		const uint8_t byte = ((const uint8_t *)&last)[i % sizeof(last)];

		if (stores)
			bytes[i] = byte;
		same &= bytes[i] == byte;
	}
	return same;
}

void fill(const struct buffer *buffer, uint32_t index)
{
	visit(buffer->bytes, index, buffer->size, true);
}

bool holds(const struct buffer *buffer, uint32_t index, uint32_t length)
{
	return visit(buffer->bytes, index, length, false) && is_blank(buffer, length);
}
