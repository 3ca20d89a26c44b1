/* SPDX-License-Identifier: BSD-2-Clause */
/* Fills in a fault, and remembers a shortage. */
#include "common/fault.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local int shortage;

void dat_note_error(int error)
{
	if (error == ENOMEM || error == ENOBUFS || error == EMFILE || error == ENFILE)
		shortage = error;
}

int dat_shortage(void)
{
	return shortage;
}

void dat_forget_shortage(void)
{
	shortage = 0;
}

DAT_RETURN dat_fault_set(struct dat_fault *fault, DAT_RETURN status, const char *cause,
			 const char *format, ...)
{
	va_list args;

	*fault = (struct dat_fault){ .status = status, .cause = cause };
	va_start(args, format);
	vsnprintf(fault->reason, sizeof(fault->reason), format, args);
	va_end(args);
	return status;
}

DAT_RETURN dat_fault_advise(struct dat_fault *fault, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(fault->remedy, sizeof(fault->remedy), format, args);
	va_end(args);
	return fault->status;
}
