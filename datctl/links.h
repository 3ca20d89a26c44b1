/* SPDX-License-Identifier: BSD-2-Clause */
/* The kernel's RDMA links, as `rdma link` shows them. */
#ifndef DATCTL_LINKS_H
#define DATCTL_LINKS_H

#include "common/host.h"

/* In the order of dat_host_ports(). A kernel without RDMA has none. */
struct dat_ports links_read(void);

#endif
