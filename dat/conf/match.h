/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses, among the keys on offer, the one that best suits a consumer's request. */
#ifndef DAT_CONF_MATCH_H
#define DAT_CONF_MATCH_H

#include <stdbool.h>

#include <dat2/udat.h>

struct dat_match {
	const DAT_PROVIDER_INFO *request;
	/* DAT_NO_SUBTYPE once a key suits. Until then, the nearest miss so far. */
	DAT_RETURN_SUBTYPE miss;
	DAT_PROVIDER_INFO best; /* the key that suits, or that missed so */
};

static inline struct dat_match dat_match_start(const DAT_PROVIDER_INFO *request)
{
	return (struct dat_match){ .request = request, .miss = DAT_NAME_NOT_REGISTERED };
}

/* A newer minor version suits, and so does needless thread safety. The closest is best. */
void dat_match_offer(struct dat_match *match, const DAT_PROVIDER_INFO *key);

#endif
