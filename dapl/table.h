/* SPDX-License-Identifier: BSD-2-Clause */
/* The table through which libdat2 calls a provider. */
#ifndef DAPL_TABLE_H
#define DAPL_TABLE_H

#include "dapl/base.h"

/* Each adapter registers a copy with its own name in it. */
extern const DAT_PROVIDER dapl_table;

#endif
