/* SPDX-License-Identifier: BSD-2-Clause */
/* The scalar and address types, which are those of DAT 2.0. */
#ifndef _DAT1_PLATFORM_SPECIFIC_H_
#define _DAT1_PLATFORM_SPECIFIC_H_

#include <dat2/dat_platform_specific.h>

#endif
