/* SPDX-License-Identifier: BSD-2-Clause */
/* An InfiniBand or RoCE port, for a manager that works out paths by itself. */
#ifndef OPENIB_PORT_H
#define OPENIB_PORT_H

#include "openib_common/nic.h"

/* As verbs_nic_open(), and applies DAPL_IB_PKEY and checks DAPL_GID_INDEX. */
DAT_RETURN verbs_port_open(struct dapl_device *device, const char *name, unsigned long port,
			   uint32_t default_inline);
/* Says what would bring the port up. */
DAT_RETURN verbs_require_active_port(const struct dapl_nic *nic, const char *name);

#endif
