/* SPDX-License-Identifier: BSD-2-Clause */
/* Chains, which double in number whenever they average more than one entry. */
#include "openib_ucm/index.h"

static struct ucm_bucket *bucket_at(struct ucm_index *index, size_t position)
{
	return index->buckets ? &index->buckets[position] : &index->first_bucket;
}

/* Peers choose some keys. The table's address is a seed that they do not know. */
static struct ucm_bucket *bucket_of(struct ucm_index *index, const struct ucm_key *key)
{
	uint64_t hash = (uintptr_t)index->buckets;

	for (size_t i = 0; i < ARRAY_SIZE(key->words); i++) {
		hash = (hash ^ key->words[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
		hash ^= hash >> 32;
	}
	return bucket_at(index, hash & index->mask);
}

/* Without memory, the chains only get longer. */
static void grow(struct ucm_index *index)
{
	const size_t old_count = index->mask + 1;
	struct ucm_bucket *const old = bucket_at(index, 0);
	struct ucm_bucket *const buckets = calloc(2 * old_count, sizeof(*buckets));

	if (!buckets)
		return;
	index->buckets = buckets;
	index->mask = 2 * old_count - 1;
	for (size_t i = 0; i < old_count; i++) {
		for (struct ucm_entry *entry = LIST_FIRST(&old[i]), *next; entry; entry = next) {
			struct ucm_bucket *const bucket = bucket_of(index, &entry->key);

			next = LIST_NEXT(entry, link);
			LIST_INSERT_HEAD(bucket, entry, link);
		}
	}
	if (old != &index->first_bucket)
		free(old);
}

void ucm_index_add(struct ucm_index *index, struct ucm_entry *entry, struct ucm_key key)
{
	if (index->count++ > index->mask)
		grow(index);

	struct ucm_bucket *const bucket = bucket_of(index, &key);

	entry->key = key;
	LIST_INSERT_HEAD(bucket, entry, link);
}

void ucm_index_remove(struct ucm_index *index, struct ucm_entry *entry)
{
	if (!entry->link.le_prev)
		return;
	LIST_REMOVE(entry, link);
	entry->link.le_prev = NULL;
	index->count--;
}

struct ucm_entry *ucm_index_find(struct ucm_index *index, struct ucm_key key)
{
	struct ucm_entry *entry;

	LIST_FOREACH(entry, bucket_of(index, &key), link)
		if (memcmp(&entry->key, &key, sizeof(key)) == 0)
			break;
	return entry;
}

void ucm_index_destroy(struct ucm_index *index)
{
	free(index->buckets);
}
