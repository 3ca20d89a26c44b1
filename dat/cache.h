/* SPDX-License-Identifier: BSD-2-Clause */
/* Entries that are gathered at their first use, and then never changed or freed. */
#ifndef DAT_CACHE_H
#define DAT_CACHE_H

#include <stdatomic.h>

#include "dat/conf/conf.h"

struct dat_cache {
	void (*fill)(struct dat_conf *conf);
	struct dat_conf conf;
	atomic_bool is_filled;
};

/* What a shortage (common/fault.h) may have cut short is not kept. The caller then gets no entries.
 */
const struct dat_conf *dat_cache_get(struct dat_cache *cache);

#endif
