/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates, queries and frees protection zones. */
#include "dapl/pz.h"

#include "dapl/log.h"

DAT_RETURN dapl_pz_create(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE *handle)
{
	struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (!handle)
		return DAPL_BAD_ARGUMENT(2);

	DAPL_DEVICE_GUARD(ia->device);
	struct dapl_pz *const pz = dapl_object_create(ia, DAT_HANDLE_TYPE_PZ, sizeof(*pz));

	if (!pz)
		return DAPL_NO_MEMORY;

	const int error = dapl_pd_create(ia->device->nic, &pz->pd);

	if (error) {
		dapl_object_destroy(&pz->object);
		return dapl_fail_errno(error, "cannot create a protection zone");
	}
	dapl_count(ia, DCNT_IA_PZ_CREATE);
	*handle = pz;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_pz_query(DAT_PZ_HANDLE handle, DAPL_UNUSED DAT_PZ_PARAM_MASK mask,
			 DAT_PZ_PARAM *parameters)
{
	const struct dapl_pz *const pz = dapl_object_from(handle, DAT_HANDLE_TYPE_PZ);

	if (!pz)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PZ);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);
	parameters->ia_handle = dapl_ia_handle(pz->object.ia);
	return DAT_SUCCESS;
}

void dapl_pz_destroy(struct dapl_object *object)
{
	dapl_pd_destroy(container_of(object, struct dapl_pz, object)->pd);
	dapl_object_destroy(object);
}

DAT_RETURN dapl_pz_free(DAT_PZ_HANDLE handle)
{
	struct dapl_pz *const pz = dapl_object_from(handle, DAT_HANDLE_TYPE_PZ);

	if (!pz)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PZ);

	DAPL_DEVICE_GUARD(dapl_device_of(&pz->object));

	if (pz->users)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_PZ_IN_USE);
	dapl_count(pz->object.ia, DCNT_IA_PZ_FREE);
	dapl_pz_destroy(&pz->object);
	return DAT_SUCCESS;
}
