/* SPDX-License-Identifier: BSD-2-Clause */
/* Converts statuses. DAT 2.0 put two subtypes among the old ones, and added three types. */
#include "dat/compat/compat.h"

#define CLASS_MASK (DAT_CLASS_ERROR | DAT_CLASS_WARNING)

static DAT_RETURN old_type(DAT_RETURN type)
{
	switch (type) {
	case DAT_NOT_IMPLEMENTED:
		return CLASS_MASK | DAT_NOT_IMPLEMENTED;
	case DAT_RESERVED_LMR:
		return DAT_INVALID_PARAMETER;
	case DAT_PORT_IN_USE:
		return DAT_CONN_QUAL_IN_USE;
	case DAT_COMM_NOT_SUPPORTED:
		return DAT_MODEL_NOT_SUPPORTED;
	default:
		return type;
	}
}

static DAT_RETURN old_subtype(DAT_RETURN subtype)
{
	if (subtype == DAT_INVALID_HANDLE_CSP || subtype == DAT_INVALID_STATE_SRQ_SHUTDOWN)
		return DAT_NO_SUBTYPE;
	return subtype - (subtype > DAT_INVALID_HANDLE_CSP) -
	       (subtype > DAT_INVALID_STATE_SRQ_SHUTDOWN);
}

static DAT_RETURN new_subtype(DAT_RETURN subtype)
{
	if (subtype > old_subtype(DAT_THREAD_SAFETY_NOT_FOUND))
		return DAT_SUBTYPE_MASK;
	subtype += subtype >= DAT_INVALID_HANDLE_CSP;
	return subtype + (subtype >= DAT_INVALID_STATE_SRQ_SHUTDOWN);
}

DAT_RETURN dat1_failure(DAT_RETURN status)
{
	return (status & CLASS_MASK) | old_type(DAT_GET_TYPE(status)) |
	       old_subtype(DAT_GET_SUBTYPE(status));
}

DAT_RETURN dat1_without_argument(DAT_RETURN status, unsigned int position)
{
	DAT_RETURN subtype = DAT_GET_SUBTYPE(status);

	return status - (subtype >= DAT_INVALID_ARG1 + position && subtype <= DAT_INVALID_ARG10);
}

DAT1_CALL(dat_strerror, DAT_RETURN status, const char **type_name, const char **subtype_name)
{
	return dat1_status(
		v2_dat_strerror(DAT_GET_TYPE(status) | new_subtype(DAT_GET_SUBTYPE(status)),
				type_name, subtype_name));
}
