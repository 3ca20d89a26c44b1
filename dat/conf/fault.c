/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts into words a name that is unknown, switched off or of the wrong version. */
#include "dat/conf/fault.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "common/status.h"
#include "dat/conf/v1.h"

#define NOT_REGISTERED dat_error(DAT_PROVIDER_NOT_FOUND, DAT_NAME_NOT_REGISTERED)

/* Levenshtein's, ignoring letter case. known is shorter than DAT_NAME_MAX_LENGTH. */
static size_t distance(const char *known, const char *typed)
{
	size_t length = strlen(known), row[DAT_NAME_MAX_LENGTH];

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *typed; typed++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t replace = diagonal + (tolower((unsigned char)known[i - 1]) !=
						     tolower((unsigned char)*typed));
			size_t insert_or_delete = MIN(row[i], row[i - 1]) + 1;

			diagonal = row[i];
			row[i] = MIN(replace, insert_or_delete);
		}
	}
	return row[length];
}

const char *dat_conf_nearest(const struct dat_conf *conf, const char *name)
{
	const char *nearest = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < conf->count; i++) {
		const struct dat_conf_entry *entry = conf->entries[i];
		size_t edits = distance(entry->key.ia_name, name);

		if (entry->role == DAT_CONF_LISTED && edits < least) {
			nearest = entry->key.ia_name;
			least = edits;
		}
	}
	return nearest;
}

DAT_RETURN dat_explain_unknown_name(const struct dat_conf *listed, const char *path,
				    const char *name, struct dat_fault *fault)
{
	const char *nearest = dat_conf_nearest(listed, name);

	dat_fault_set(fault, NOT_REGISTERED, "no-such-name", "%s has no adapter named '%s'",
		      path ?: "this host", name);
	if (nearest)
		return dat_fault_advise(
			fault, "the nearest name is %s, and `datctl list` shows all", nearest);
	return dat_fault_advise(fault, "`datctl generate` prints entries for this host");
}

DAT_RETURN dat_explain_unusable(const struct dat_conf_entry *entry, struct dat_fault *fault)
{
	bool for_kernel = entry->role == DAT_CONF_KERNEL;

	dat_fault_set(fault, NOT_REGISTERED, for_kernel ? "api-version" : "nondefault",
		      "%s:%u: %s cannot be opened, because it is %s", entry->path, entry->line,
		      entry->key.ia_name, for_kernel ? "for the kernel" : "nondefault");
	return dat_fault_advise(fault, "change field %s",
				for_kernel ? "2 to u2.0" : "4 to default");
}

static const char *thread_safety_word(const DAT_PROVIDER_INFO *key)
{
	return key->is_thread_safe ? "threadsafe" : "nonthreadsafe";
}

DAT_RETURN dat_explain_mismatch(const DAT_PROVIDER_INFO *offer, const DAT_PROVIDER_INFO *request,
				DAT_RETURN_SUBTYPE miss, struct dat_fault *fault)
{
	dat_fault_set(fault, dat_error(DAT_PROVIDER_NOT_FOUND, miss),
		      miss == DAT_THREAD_SAFETY_NOT_FOUND ? "thread-safety" : "api-version",
		      "%s is u%u.%u %s, but the program needs u%u.%u %s", request->ia_name,
		      offer->dapl_version_major, offer->dapl_version_minor,
		      thread_safety_word(offer), request->dapl_version_major,
		      request->dapl_version_minor, thread_safety_word(request));
	if (miss == DAT_THREAD_SAFETY_NOT_FOUND)
		return dat_fault_advise(fault, "change field 3 in dat.conf to threadsafe");
	if (request->dapl_version_major == DAT_V1_MAJOR)
		return dat_fault_advise(fault, "link it with -ldat, or have it load libdat.so.1");
	return dat_fault_advise(fault, "add a line for a u%u.%u provider to dat.conf",
				request->dapl_version_major, request->dapl_version_minor);
}
