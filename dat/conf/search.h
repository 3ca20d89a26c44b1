/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the host's dat.conf. Like the parser, it keeps no state and prints nothing. */
#ifndef DAT_CONF_SEARCH_H
#define DAT_CONF_SEARCH_H

#include "dat/conf/conf.h"

/*
 * Reads the file named by DAT_OVERRIDE, or else the first in the usual places that has entries,
 * and then the dat.conf.d beside it. Returns the file's path, or NULL if it is for dat_discover()
 * to say what the host has.
 */
const char *dat_conf_search(struct dat_conf *conf, dat_conf_report_fn *report, void *context);

#endif
