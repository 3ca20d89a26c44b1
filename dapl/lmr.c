/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Registers memory. MPI frees LMRs from inside its own free(), holding its allocator's lock, which
 * the reactor may be waiting for. So nothing here takes the device's mutex.
 */
#include "dapl/lmr.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "common/cancellation.h"
#include "dapl/log.h"

static DAT_RETURN explain_failure(const DAT_LMR_PARAM *region, int error)
{
	static atomic_flag explained = ATOMIC_FLAG_INIT;
	struct rlimit limit = {};
	char reason[192], limit_text[48] = "unlimited";

	/* MPI registers constant buffers on the off chance, and retries after evicting its cache.
	 */
	const bool routine = error == EFAULT || atomic_flag_test_and_set(&explained);

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (limit.rlim_cur != RLIM_INFINITY)
		snprintf(limit_text, sizeof(limit_text), "limited to %ju KiB",
			 (uintmax_t)limit.rlim_cur / 1024);
	snprintf(reason, sizeof(reason),
		 "cannot register %" PRIu64 " bytes: %s (locked memory is %s)", region->length,
		 strerror(error), limit_text);

	/* A limit of 0 gives EPERM. */
	const bool over_limit =
		limit.rlim_cur != RLIM_INFINITY && (error == ENOMEM || error == EPERM);
	const char *const remedy =
		over_limit ? "run `ulimit -l unlimited`, which `* - memlock unlimited` in "
			     "/etc/security/limits.conf allows (for a service or a batch system, "
			     "LimitMEMLOCK=infinity)"
			   : "";

	dapl_record_failure(over_limit ? "memlock-limit" : "provider-error", reason, remedy);
	dapl_log(routine ? DAPL_LOG_DEVICE : DAPL_LOG_ERROR, "%s%s%s", reason,
		 over_limit ? "; " : "", remedy);
	/* Consumers fall back to copying on this code, whatever the cause. */
	return DAT_INSUFFICIENT_RESOURCES;
}

/* The new LMR is a registration of its own, so either may be freed first. */
static DAT_RETURN inherit_range(const struct dapl_ia *ia, DAT_LMR_PARAM *region)
{
	if (region->mem_type != DAT_MEM_TYPE_LMR)
		return DAT_SUCCESS;

	const struct dapl_lmr *const model =
		dapl_object_of(ia, region->region_desc.for_lmr_handle, DAT_HANDLE_TYPE_LMR);

	if (!model)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_LMR);
	region->registered_address = model->parameters.registered_address;
	region->length = region->registered_size = model->parameters.registered_size;
	return DAT_SUCCESS;
}

static DAT_RETURN check_region(const DAT_LMR_PARAM *region)
{
	if (region->mem_type == DAT_MEM_TYPE_SHARED_VIRTUAL || region->va_type == DAT_VA_TYPE_ZB)
		return DAPL_NOT_SUPPORTED;
	if (region->mem_type != DAT_MEM_TYPE_VIRTUAL && region->mem_type != DAT_MEM_TYPE_LMR)
		return DAPL_BAD_ARGUMENT(2);
	if (!region->length || region->length > UINTPTR_MAX - region->registered_address)
		return DAPL_BAD_ARGUMENT(4);
	if (region->va_type != DAT_VA_TYPE_VA)
		return DAPL_BAD_ARGUMENT(7);
	return DAT_SUCCESS;
}

static DAT_RETURN make_lmr(struct dapl_pz *pz, DAT_LMR_PARAM *region, DAT_LMR_HANDLE *handle)
{
	DAT_UNCANCELLABLE;
	struct dapl_lmr *const lmr =
		dapl_object_create(pz->object.ia, DAT_HANDLE_TYPE_LMR, sizeof(*lmr));

	if (!lmr)
		return DAPL_NO_MEMORY;

	const int error = dapl_mr_register(pz->pd, region, &lmr->mr);

	if (error) {
		dapl_object_destroy(&lmr->object);
		return explain_failure(region, error);
	}
	lmr->parameters = *region;
	lmr->pz = pz;
	pz->users++;
	dapl_count(pz->object.ia, DCNT_IA_LMR_CREATE);
	*handle = lmr;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_lmr_create(DAT_IA_HANDLE ia_handle, DAT_MEM_TYPE type,
			   DAT_REGION_DESCRIPTION region, DAT_VLEN length, DAT_PZ_HANDLE pz_handle,
			   DAT_MEM_PRIV_FLAGS privileges, DAT_VA_TYPE va_type,
			   DAT_LMR_HANDLE *handle, DAT_LMR_CONTEXT *lmr_context,
			   DAT_RMR_CONTEXT *rmr_context, DAT_VLEN *registered_length,
			   DAT_VADDR *registered_address)
{
	const struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);
	struct dapl_pz *const pz = dapl_object_of(ia, pz_handle, DAT_HANDLE_TYPE_PZ);
	DAT_LMR_PARAM parameters = {
		.mem_type = type,
		.region_desc = region,
		.length = length,
		.pz_handle = pz,
		.mem_priv = privileges,
		.va_type = va_type,
		.registered_size = length,
		.registered_address = (uintptr_t)region.for_va,
	};

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (!pz)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PZ);
	if (!handle)
		return DAPL_BAD_ARGUMENT(8);

	const DAT_RETURN status = inherit_range(ia, &parameters) ?: check_region(&parameters) ?: make_lmr(pz, &parameters, handle);

	if (status)
		return status;
	if (lmr_context)
		*lmr_context = parameters.lmr_context;
	if (rmr_context)
		*rmr_context = parameters.rmr_context;
	if (registered_length)
		*registered_length = parameters.registered_size;
	if (registered_address)
		*registered_address = parameters.registered_address;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_lmr_query(DAT_LMR_HANDLE handle, DAPL_UNUSED DAT_LMR_PARAM_MASK mask,
			  DAT_LMR_PARAM *parameters)
{
	const struct dapl_lmr *const lmr = dapl_object_from(handle, DAT_HANDLE_TYPE_LMR);

	if (!lmr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_LMR);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);
	*parameters = lmr->parameters;
	parameters->ia_handle = dapl_ia_handle(lmr->object.ia);
	return DAT_SUCCESS;
}

static void forget(struct dapl_lmr *lmr)
{
	lmr->pz->users--;
	dapl_object_destroy(&lmr->object);
}

void dapl_lmr_destroy(struct dapl_object *object)
{
	struct dapl_lmr *const lmr = container_of(object, struct dapl_lmr, object);

	dapl_mr_deregister(lmr->mr);
	forget(lmr);
}

DAT_RETURN dapl_lmr_free(DAT_LMR_HANDLE handle)
{
	struct dapl_lmr *const lmr = dapl_object_from(handle, DAT_HANDLE_TYPE_LMR);

	if (!lmr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_LMR);
	if (lmr->bindings)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_LMR_IN_USE);

	DAT_UNCANCELLABLE;
	const int error = dapl_mr_deregister(lmr->mr);

	if (error) {
		dapl_report(error, "cannot deregister the memory at %#" PRIx64,
			    lmr->parameters.registered_address);
		return dapl_status_from_errno(error);
	}
	dapl_count(lmr->object.ia, DCNT_IA_LMR_FREE);
	forget(lmr);
	return DAT_SUCCESS;
}

/* Every transport is cache coherent, as lmr_sync_req says, so only the arguments matter. */
DAT_RETURN dapl_lmr_sync(DAT_IA_HANDLE ia_handle, const DAT_LMR_TRIPLET *segments, DAT_VLEN count)
{
	if (!dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	return count && !segments ? DAPL_BAD_ARGUMENT(2) : DAT_SUCCESS;
}
