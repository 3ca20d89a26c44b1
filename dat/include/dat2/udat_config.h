/* SPDX-License-Identifier: BSD-2-Clause */
/* What dat_ia_open() asks the registry for. */
#ifndef _UDAT_CONFIG_H_
#define _UDAT_CONFIG_H_

#define DAT_VERSION_MAJOR 2
#define DAT_VERSION_MINOR 0

/* Fixed, because dat.conf entries say "nonthreadsafe". dat_ia_openv() can ask for more. */
#undef DAT_THREADSAFE
#define DAT_THREADSAFE DAT_FALSE

/* Extensions are always declared. Consumers test this name. */
#ifndef DAT_EXTENSIONS
#define DAT_EXTENSIONS 1
#endif

#endif
