/* SPDX-License-Identifier: BSD-2-Clause */
/* The IB extensions, which all arrive through dat_extension_op. */
#ifndef DAPL_EXTENSION_H
#define DAPL_EXTENSION_H

#include <stdarg.h>

#include "dapl/base.h"

/* Exported, because DAPL 2.1.10's libdat2 looks for the name. */
DAT_RETURN dapl_extensions(DAT_HANDLE handle, DAT_EXTENDED_OP operation, va_list arguments);

#endif
