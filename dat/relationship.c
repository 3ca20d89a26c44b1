/* SPDX-License-Identifier: BSD-2-Clause */
/* Asks two adapters whether they are related for high availability. */
#include <string.h>

#include "common/status.h"
#include "dat/handle.h"

/* A provider answers only for an open IA. */
static DAT_RETURN ask(DAT_NAME_PTR name, DAT_NAME_PTR other, DAT_HA_RELATIONSHIP *answer)
{
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	DAT_BOOLEAN related = DAT_FALSE;
	DAT_IA_HANDLE ia;
	DAT_RETURN status;
	void *object;

	status = dat_ia_open(name, 1, &async_evd, &ia);
	if (status != DAT_SUCCESS)
		return status;
	object = dat_handle_to_ia(ia);
	if (DAT_IA_HA_RELATED(object, other, &related) == DAT_SUCCESS)
		*answer = related ? DAT_HA_TRUE : DAT_HA_FALSE;
	else
		*answer = DAT_HA_UNKNOWN;
	return dat_ia_close(ia, DAT_CLOSE_ABRUPT_FLAG);
}

DAT_RETURN dat_registry_providers_related(DAT_NAME_PTR first, DAT_NAME_PTR second,
					  DAT_HA_RELATIONSHIP *relationship)
{
	DAT_HA_RELATIONSHIP one, other;
	DAT_RETURN status;

	if (!first || strnlen(first, DAT_NAME_MAX_LENGTH) == DAT_NAME_MAX_LENGTH)
		return dat_bad_parameter(DAT_INVALID_ARG1);
	if (!second || strnlen(second, DAT_NAME_MAX_LENGTH) == DAT_NAME_MAX_LENGTH)
		return dat_bad_parameter(DAT_INVALID_ARG2);
	if (!relationship)
		return dat_bad_parameter(DAT_INVALID_ARG3);

	status = ask(first, second, &one);
	if (status == DAT_SUCCESS)
		status = ask(second, first, &other);
	if (status != DAT_SUCCESS)
		return status;

	if (one == DAT_HA_UNKNOWN)
		*relationship = other;
	else if (other == DAT_HA_UNKNOWN || other == one)
		*relationship = one;
	else
		*relationship = DAT_HA_CONFLICTING;
	return DAT_SUCCESS;
}
