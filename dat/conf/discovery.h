/* SPDX-License-Identifier: BSD-2-Clause */
/* What stands in for dat.conf on a host that has none. */
#ifndef DAT_CONF_DISCOVERY_H
#define DAT_CONF_DISCOVERY_H

#include "dat/conf/conf.h"

/*
 * Appends the conventional names of this host's adapters, active ports first. The software
 * provider is among them only if there is no RDMA device.
 */
void dat_discover(struct dat_conf *conf);

#endif
