/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds the status of a refused call. */
#ifndef COMMON_STATUS_H
#define COMMON_STATUS_H

#include <dat2/dat_error.h>

static inline DAT_RETURN dat_error(DAT_RETURN_TYPE type, DAT_RETURN_SUBTYPE subtype)
{
	return DAT_CLASS_ERROR | type | subtype;
}

static inline DAT_RETURN dat_bad_handle(DAT_RETURN_SUBTYPE which)
{
	return dat_error(DAT_INVALID_HANDLE, which);
}

static inline DAT_RETURN dat_bad_parameter(DAT_RETURN_SUBTYPE which)
{
	return dat_error(DAT_INVALID_PARAMETER, which);
}

static inline DAT_RETURN dat_no_memory(void)
{
	return dat_error(DAT_INSUFFICIENT_RESOURCES, DAT_RESOURCE_MEMORY);
}

#endif
