/* SPDX-License-Identifier: BSD-2-Clause */
/* Ranks providers' keys against a request. */
#include "dat/conf/match.h"

#include <string.h>

/* The subtypes ascend in the order of these tests, so a greater one is a nearer miss. */
static DAT_RETURN_SUBTYPE find_miss(const DAT_PROVIDER_INFO *request, const DAT_PROVIDER_INFO *key)
{
	if (strcmp(key->ia_name, request->ia_name) != 0)
		return DAT_NAME_NOT_REGISTERED;
	if (key->dapl_version_major != request->dapl_version_major)
		return DAT_MAJOR_NOT_FOUND;
	if (key->dapl_version_minor < request->dapl_version_minor)
		return DAT_MINOR_NOT_FOUND;
	if (request->is_thread_safe && !key->is_thread_safe)
		return DAT_THREAD_SAFETY_NOT_FOUND;
	return DAT_NO_SUBTYPE;
}

/* Both keys suit, so the one that offers less is closer to the request. */
static bool is_closer(const DAT_PROVIDER_INFO *key, const DAT_PROVIDER_INFO *other)
{
	if (key->dapl_version_minor != other->dapl_version_minor)
		return key->dapl_version_minor < other->dapl_version_minor;
	return !key->is_thread_safe && other->is_thread_safe;
}

void dat_match_offer(struct dat_match *match, const DAT_PROVIDER_INFO *key)
{
	DAT_RETURN_SUBTYPE miss = find_miss(match->request, key);
	bool better;

	if (match->miss == DAT_NO_SUBTYPE)
		better = miss == DAT_NO_SUBTYPE && is_closer(key, &match->best);
	else
		better = miss == DAT_NO_SUBTYPE || miss > match->miss;
	if (better) {
		match->miss = miss;
		match->best = *key;
	}
}
