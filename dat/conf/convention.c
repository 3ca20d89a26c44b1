/* SPDX-License-Identifier: BSD-2-Clause */
/* The rules for conventional IA names, all of which begin with "ofa-v2-". */
#include "dat/conf/convention.h"

#include <stdio.h>
#include <string.h>

#include "common/host.h"
#include "common/macros.h"

#define NOT_IN_NAMES "/ \t\r\n"

/* Returns what follows the prefix, or NULL. */
static const char *after(const char *prefix, const char *text)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool could_be_netdev(const char *text)
{
	return *text && strlen(text) < IF_NAMESIZE && !strpbrk(text, NOT_IN_NAMES);
}

/* "<netdev>" */
static bool match_cma(const char *stem, char *ia_params, size_t size)
{
	snprintf(ia_params, size, "%s 0", stem);
	return could_be_netdev(stem);
}

/* "soft" and "soft-<netdev>" */
static bool match_soft(const char *stem, char *ia_params, size_t size)
{
	const char *netdev = strcmp(stem, "soft") == 0 ? "lo" : after("soft-", stem);

	return netdev && match_cma(netdev, ia_params, size);
}

/* "<device>-<port><suffix>". An interface such as "br-1" keeps its name unless a device has it. */
static bool match_port(const char *stem, const char *suffix, char *ia_params, size_t size)
{
	const char *dash = strrchr(stem, '-');
	char device[DAT_DEVICE_NAME_SIZE];
	size_t digits;

	if (!dash || dash == stem || (size_t)(dash - stem) >= sizeof(device))
		return false;
	digits = strspn(dash + 1, "0123456789");
	if (digits < 1 || digits > 3 || dash[1] == '0' || strcmp(dash + 1 + digits, suffix) != 0)
		return false;
	snprintf(device, sizeof(device), "%.*s", (int)(dash - stem), stem);
	snprintf(ia_params, size, "%s %.*s", device, (int)digits, dash + 1);
	return !strpbrk(device, NOT_IN_NAMES) &&
	       (dat_host_has_device(device) || !dat_host_has_netdev(stem));
}

static bool match_scm(const char *stem, char *ia_params, size_t size)
{
	return match_port(stem, "", ia_params, size) || match_port(stem, "s", ia_params, size);
}

static bool match_ucm(const char *stem, char *ia_params, size_t size)
{
	return match_port(stem, "u", ia_params, size);
}

/* The first rule to match decides. It sees the name without its prefix, and writes field 7. */
static const struct {
	bool (*match)(const char *stem, char *ia_params, size_t size);
	const char *library;
} rules[] = {
	{ match_soft, DAT_SOFT_LIBRARY },
	{ match_scm, DAT_SCM_LIBRARY },
	{ match_ucm, DAT_UCM_LIBRARY },
	{ match_cma, DAT_CMA_LIBRARY },
};

bool dat_convention_resolve(const char *name, struct dat_convention *convention)
{
	const char *stem = after(DAT_CONVENTION_PREFIX, name);
	struct dat_conf_entry *entry = &convention->entry;

	for (size_t i = 0; stem && i < ARRAY_SIZE(rules); i++) {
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
