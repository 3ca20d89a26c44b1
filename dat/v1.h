/* SPDX-License-Identifier: BSD-2-Clause */
/* What libdat2 exports for libdat.so.1 and datctl alone: the registry as DAT 1.2 sees it. */
#ifndef DAT_V1_H
#define DAT_V1_H

#include <dat2/udat.h>

/* The adapters of this host, each port once, and all as version 1.2. */
__typeof__(dat_registry_list_providers) dat_v1_list_providers;

/* Opens a name's u1.2 entry, or failing that what DAT 2.0 would. The IA is a DAT 2.0 one. */
__typeof__(dat_ia_openv) dat_v1_ia_open;

#endif
