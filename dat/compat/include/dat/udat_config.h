/* SPDX-License-Identifier: BSD-2-Clause */
/* The version that dat_ia_open() asks for. */
#ifndef _UDAT_CONFIG_H_
#define _UDAT_CONFIG_H_

#define DAT_VERSION_MAJOR 1
#define DAT_VERSION_MINOR 2

/* As in dat.conf's usual entries. dat_ia_openv() can ask for more. */
#undef DAT_THREADSAFE
#define DAT_THREADSAFE DAT_FALSE

#endif
