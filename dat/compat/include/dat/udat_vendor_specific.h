/* SPDX-License-Identifier: BSD-2-Clause */
/* Adds nothing. It exists for sources that include it. */
#ifndef _UDAT_VENDOR_SPECIFIC_H_
#define _UDAT_VENDOR_SPECIFIC_H_

#include <dat/dat_vendor_specific.h>

#endif
