/* SPDX-License-Identifier: BSD-2-Clause */
/* IA names that say what they mean, and so need no line in dat.conf. */
#ifndef DAT_CONVENTION_H
#define DAT_CONVENTION_H

#include "dat/conf.h"

struct dat_convention {
	struct dat_conf_entry entry; /* has no path */
	char ia_params[DAT_NAME_MAX_LENGTH + sizeof(" 0")];
};

/* Makes the entry that a name, shorter than DAT_NAME_MAX_LENGTH, stands for, if it is such a name.
 */
bool dat_convention_resolve(const char *name, struct dat_convention *convention);

#endif
