/* SPDX-License-Identifier: BSD-2-Clause */
/* Empty: no vendor adds anything. It exists for sources that include it. */
#ifndef _DAT_VENDOR_SPECIFIC_H_
#define _DAT_VENDOR_SPECIFIC_H_

#endif
