/* SPDX-License-Identifier: BSD-2-Clause */
/* A hash table whose entries carry their own links, so that adding one cannot fail. */
#ifndef OPENIB_UCM_INDEX_H
#define OPENIB_UCM_INDEX_H

#include "dapl/base.h"

struct ucm_key {
	uint64_t words[3];
};

struct ucm_entry {
	struct ucm_key key;
	LIST_ENTRY(ucm_entry) link;
};

LIST_HEAD(ucm_bucket, ucm_entry);

/* All zeros is an empty one. It must not move while it has entries. */
struct ucm_index {
	struct ucm_bucket *buckets; /* null while first_bucket is the only one */
	struct ucm_bucket first_bucket;
	size_t mask, count;
};

/* Of entries with one key, any may be found. */
void ucm_index_add(struct ucm_index *index, struct ucm_entry *entry, struct ucm_key key);
/* Does nothing for an entry that is zeroed or was removed. */
void ucm_index_remove(struct ucm_index *index, struct ucm_entry *entry);
struct ucm_entry *ucm_index_find(struct ucm_index *index, struct ucm_key key);
void ucm_index_destroy(struct ucm_index *index);

#endif
