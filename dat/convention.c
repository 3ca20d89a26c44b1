/* SPDX-License-Identifier: BSD-2-Clause */
/* The rules for conventional IA names, all of which begin with "ofa-v2-". */
#include "dat/convention.h"

#include <net/if.h>
#include <stdio.h>
#include <string.h>

/* Returns what follows the prefix, or NULL. */
static const char *after(const char *prefix, const char *text)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool could_be_netdev(const char *text)
{
	return *text && strlen(text) < IF_NAMESIZE && !strpbrk(text, "/ \t\r\n");
}

/* "soft" and "soft-<netdev>" */
static bool match_soft(const char *stem, char *ia_params, size_t size)
{
	const char *netdev = strcmp(stem, "soft") == 0 ? "lo" : after("soft-", stem);

	if (!netdev || !could_be_netdev(netdev))
		return false;
	snprintf(ia_params, size, "%s 0", netdev);
	return true;
}

/* The first rule to match decides. It sees the name without its prefix, and writes field 7. */
static const struct {
	bool (*match)(const char *stem, char *ia_params, size_t size);
	const char *library;
} rules[] = {
	{ match_soft, "libdaplsoft.so.2" },
};

bool dat_convention_resolve(const char *name, struct dat_convention *convention)
{
	const char *stem = after("ofa-v2-", name);
	struct dat_conf_entry *entry = &convention->entry;

	for (size_t i = 0; stem && i < sizeof(rules) / sizeof(rules[0]); i++) {
		if (!rules[i].match(stem, convention->ia_params, sizeof(convention->ia_params)))
			continue;
		/* Our providers are thread-safe, and such an entry suits either request. */
		*entry = (struct dat_conf_entry){
			.key = { "", DAT_VERSION_MAJOR, DAT_VERSION_MINOR, DAT_TRUE },
			.role = DAT_CONF_LISTED,
			.library = rules[i].library,
			.ia_params = convention->ia_params,
		};
		snprintf(entry->key.ia_name, sizeof(entry->key.ia_name), "%s", name);
		return true;
	}
	return false;
}
