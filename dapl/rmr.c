/* SPDX-License-Identifier: BSD-2-Clause */
/* The calls on RMRs, and the two posts that name one. */
#include "dapl/rmr.h"

#include "dapl/binding.h"

#define REMOTE_WRITING (DAT_MEM_PRIV_REMOTE_WRITE_FLAG | DAT_IB_MEM_PRIV_REMOTE_ATOMIC)
#define NO_PRIVILEGE DAPL_ERROR(DAT_PRIVILEGES_VIOLATION, DAT_NO_SUBTYPE)
#define WRONG_ZONE DAPL_ERROR(DAT_PROTECTION_VIOLATION, DAT_NO_SUBTYPE)

static bool has_scope(const struct dapl_object *object, DAT_RMR_SCOPE scope)
{
	const struct dapl_capabilities *const found = &dapl_device_of(object)->capabilities;

	return found->limits.max_rmrs &&
	       (found->rmr_scope == scope || found->rmr_scope == DAT_RMR_SCOPE_ANY);
}

static DAT_RETURN create(DAT_PZ_HANDLE pz_handle, DAT_RMR_SCOPE scope, DAT_RMR_HANDLE *handle)
{
	struct dapl_pz *const pz = dapl_object_from(pz_handle, DAT_HANDLE_TYPE_PZ);

	if (!pz)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PZ);
	if (!handle)
		return DAPL_BAD_ARGUMENT(2);
	if (!has_scope(&pz->object, scope))
		return DAPL_NOT_SUPPORTED;

	DAPL_DEVICE_GUARD(dapl_device_of(&pz->object));
	struct dapl_rmr *const rmr =
		dapl_object_create(pz->object.ia, DAT_HANDLE_TYPE_RMR, sizeof(*rmr));

	if (!rmr)
		return DAPL_NO_MEMORY;
	rmr->pz = pz;
	rmr->scope = scope;
	pz->users++;
	dapl_count(pz->object.ia, DCNT_IA_RMR_CREATE);
	*handle = rmr;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_rmr_create(DAT_PZ_HANDLE pz_handle, DAT_RMR_HANDLE *handle)
{
	return create(pz_handle, DAT_RMR_SCOPE_PZ, handle);
}

DAT_RETURN dapl_rmr_create_for_ep(DAT_PZ_HANDLE pz_handle, DAT_RMR_HANDLE *handle)
{
	return create(pz_handle, DAT_RMR_SCOPE_EP, handle);
}

DAT_RETURN dapl_rmr_query(DAT_RMR_HANDLE handle, DAPL_UNUSED DAT_RMR_PARAM_MASK mask,
			  DAT_RMR_PARAM *parameters)
{
	const struct dapl_rmr *const rmr = dapl_object_from(handle, DAT_HANDLE_TYPE_RMR);

	if (!rmr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_RMR);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);
	*parameters = dapl_binding_describe(rmr);
	parameters->ia_handle = dapl_ia_handle(rmr->object.ia);
	parameters->pz_handle = rmr->pz;
	parameters->rmr_scope = rmr->scope;
	parameters->va_type = DAT_VA_TYPE_VA;
	return DAT_SUCCESS;
}

static bool contains(uint64_t start, uint64_t size, uint64_t address, uint64_t length)
{
	return address - start <= size && length <= size - (address - start);
}

/* A device would find these faults too, but only by breaking the connection. */
static DAT_RETURN check_target(const struct dapl_bind *bind)
{
	if (!bind->lmr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_LMR);

	const DAT_LMR_PARAM *const region = &bind->lmr->parameters;

	if (bind->lmr->pz != bind->rmr->pz)
		return WRONG_ZONE;
	if (bind->range.lmr_context != region->lmr_context ||
	    !contains(region->registered_address, region->registered_size,
		      bind->range.virtual_address, bind->range.segment_length))
		return DAPL_BAD_ARGUMENT(3);
	if ((bind->privileges & REMOTE_WRITING) &&
	    !(region->mem_priv & (DAT_MEM_PRIV_LOCAL_WRITE_FLAG | REMOTE_WRITING)))
		return NO_PRIVILEGE;
	return DAT_SUCCESS;
}

/* A DAT 1.2 bind names its LMR only by the key. libdat.so.1 then passes the RMR in its place. */
static struct dapl_lmr *find_target(const struct dapl_rmr *rmr, DAT_LMR_HANDLE handle,
				    DAT_LMR_CONTEXT key)
{
	struct dapl_ia *const ia = rmr->object.ia;

	if (handle != rmr)
		return dapl_object_of(ia, handle, DAT_HANDLE_TYPE_LMR);

	DAPL_GUARD(&ia->objects_lock);
	struct dapl_object *object;

	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_LMR], link) {
		struct dapl_lmr *const lmr = container_of(object, struct dapl_lmr, object);

		if (lmr->pz && lmr->parameters.lmr_context == key)
			return lmr;
	}
	return NULL;
}

DAT_RETURN dapl_rmr_bind(DAT_RMR_HANDLE handle, DAT_LMR_HANDLE lmr_handle,
			 const DAT_LMR_TRIPLET *range, DAT_MEM_PRIV_FLAGS privileges,
			 DAT_VA_TYPE va_type, DAT_EP_HANDLE ep_handle, DAT_RMR_COOKIE cookie,
			 DAT_COMPLETION_FLAGS flags, DAT_RMR_CONTEXT *context)
{
	struct dapl_rmr *const rmr = dapl_object_from(handle, DAT_HANDLE_TYPE_RMR);

	if (!rmr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_RMR);
	if (!range)
		return DAPL_BAD_ARGUMENT(3);
	if (va_type != DAT_VA_TYPE_VA)
		return va_type == DAT_VA_TYPE_ZB ? DAPL_NOT_SUPPORTED : DAPL_BAD_ARGUMENT(5);

	const struct dapl_ia *const ia = rmr->object.ia;
	DAPL_DEVICE_GUARD(ia->device);
	const struct dapl_bind bind = {
		.rmr = rmr,
		.lmr = range->segment_length ? find_target(rmr, lmr_handle, range->lmr_context)
					     : NULL,
		.ep = dapl_object_of(ia, ep_handle, DAT_HANDLE_TYPE_EP),
		.range = *range,
		.privileges = privileges,
		.cookie = cookie,
	};

	if (!bind.ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (bind.ep->config.pz != rmr->pz)
		return WRONG_ZONE;

	const DAT_RETURN status = range->segment_length ? check_target(&bind) : DAT_SUCCESS;

	return status ?: dapl_binding_post(&bind, flags, context);
}

void dapl_rmr_destroy(struct dapl_object *object)
{
	struct dapl_rmr *const rmr = container_of(object, struct dapl_rmr, object);

	dapl_binding_drop(rmr);
	rmr->pz->users--;
	dapl_object_destroy(object);
}

DAT_RETURN dapl_rmr_free(DAT_RMR_HANDLE handle)
{
	struct dapl_rmr *const rmr = dapl_object_from(handle, DAT_HANDLE_TYPE_RMR);

	if (!rmr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_RMR);

	DAPL_DEVICE_GUARD(dapl_device_of(&rmr->object));

	dapl_count(rmr->object.ia, DCNT_IA_RMR_FREE);
	dapl_rmr_destroy(&rmr->object);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_ep_post_send_with_invalidate(DAT_EP_HANDLE handle, DAT_COUNT count,
					     DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
					     DAT_COMPLETION_FLAGS flags, DAT_BOOLEAN invalidate,
					     DAT_RMR_CONTEXT context)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);
	struct dapl_request request = { .operation = DAT_DTO_SEND,
					.invalidates = invalidate,
					.segment_count = (uint32_t)count,
					.segments = segments,
					.remote_key = invalidate ? context : 0 };

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (invalidate && !has_scope(&ep->object, DAT_RMR_SCOPE_EP))
		return DAPL_NOT_SUPPORTED;
	return dapl_ep_post_request(ep, &request, cookie, NULL, flags);
}

/* What a remote key of our own opens. */
struct exposure {
	const struct dapl_pz *pz; /* null if there is no such key */
	uint64_t start, length;
	DAT_MEM_PRIV_FLAGS privileges;
	DAT_LMR_CONTEXT local_key;
};

static struct exposure find_rmr(struct dapl_ia *ia, DAT_RMR_CONTEXT key)
{
	DAPL_DEVICE_GUARD(ia->device);
	struct dapl_object *object;

	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_RMR], link) {
		const struct dapl_rmr *const rmr = container_of(object, struct dapl_rmr, object);
		const DAT_RMR_PARAM bound = dapl_binding_describe(rmr);
		const DAT_LMR_TRIPLET *const range = &bound.lmr_triplet;

		if (range->segment_length && bound.rmr_context == key)
			return (struct exposure){ rmr->pz, range->virtual_address,
						  range->segment_length, bound.mem_priv,
						  range->lmr_context };
	}
	return (struct exposure){};
}

static struct exposure find_lmr(struct dapl_ia *ia, DAT_RMR_CONTEXT key)
{
	DAPL_GUARD(&ia->objects_lock);
	struct dapl_object *object;

	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_LMR], link) {
		const struct dapl_lmr *const lmr = container_of(object, struct dapl_lmr, object);
		const DAT_LMR_PARAM *const region = &lmr->parameters;

		/* An LMR is listed before it is registered, and gets its PZ last. */
		if (lmr->pz && region->rmr_context == key)
			return (struct exposure){ lmr->pz, region->registered_address,
						  region->registered_size, region->mem_priv,
						  region->lmr_context };
	}
	return (struct exposure){};
}

/* Verbs reads only into a local key, so this finds the LMR behind the remote one. */
DAT_RETURN dapl_ep_post_rdma_read_to_rmr(DAT_EP_HANDLE handle, const DAT_RMR_TRIPLET *local,
					 DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
					 DAT_COMPLETION_FLAGS flags)
{
	const struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (!local)
		return DAPL_BAD_ARGUMENT(2);
	if (!remote)
		return DAPL_BAD_ARGUMENT(4);

	struct exposure sink = find_rmr(ep->object.ia, local->rmr_context);

	if (!sink.pz)
		sink = find_lmr(ep->object.ia, local->rmr_context);
	if (!sink.pz || !(sink.privileges & DAT_MEM_PRIV_REMOTE_WRITE_FLAG))
		return NO_PRIVILEGE;
	if (sink.pz != ep->config.pz)
		return WRONG_ZONE;
	if (!contains(sink.start, sink.length, local->virtual_address, local->segment_length))
		return DAPL_BAD_ARGUMENT(2);

	DAT_LMR_TRIPLET segment = { local->virtual_address, local->segment_length, sink.local_key };

	return dapl_ep_post_rdma_read(handle, 1, &segment, cookie, remote, flags);
}
