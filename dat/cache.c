/* SPDX-License-Identifier: BSD-2-Clause */
/* Fills a cache once, but only with a whole result. */
#include "dat/cache.h"

#include "common/cancellation.h"
#include "common/fault.h"
#include "dat/lock.h"

static void fill(struct dat_cache *cache)
{
	struct dat_conf conf = { 0 };

	cache->fill(&conf);
	if (dat_shortage()) {
		dat_conf_free(&conf);
		return;
	}
	cache->conf = conf;
	cache->is_filled = true;
}

const struct dat_conf *dat_cache_get(struct dat_cache *cache)
{
	static const struct dat_conf nothing;

	if (cache->is_filled)
		return &cache->conf;

	DAT_UNCANCELLABLE;
	dat_lock_lifecycle();
	if (!cache->is_filled && !dat_shortage())
		fill(cache);
	dat_unlock_lifecycle();
	return cache->is_filled ? &cache->conf : &nothing;
}
