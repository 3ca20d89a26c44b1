/* SPDX-License-Identifier: BSD-2-Clause */
/* IA names that say what they mean, and so need no line in dat.conf. */
#ifndef DAT_CONF_CONVENTION_H
#define DAT_CONF_CONVENTION_H

#include "dat/conf/conf.h"

#define DAT_CONVENTION_PREFIX "ofa-v2-"

#define DAT_CMA_LIBRARY "libdaplofa.so.2"
#define DAT_SCM_LIBRARY "libdaploscm.so.2"
#define DAT_UCM_LIBRARY "libdaploucm.so.2"
#define DAT_SOFT_LIBRARY "libdaplsoft.so.2"

struct dat_convention {
	struct dat_conf_entry entry; /* has no path */
	char ia_params[DAT_NAME_MAX_LENGTH + sizeof(" 0")];
};

/* Makes the entry that a name stands for, if it is such a name. The adapter need not exist. */
bool dat_convention_resolve(const char *name, struct dat_convention *convention);

#endif
