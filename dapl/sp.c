/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates, queries and frees service points. */
#include "dapl/sp.h"

#include "dapl/log.h"

/* The qualifiers that every manager maps to a distinct, unprivileged port. */
enum {
	FIRST_FREE_QUALIFIER = 1024,
	FREE_QUALIFIERS = 64536 - FIRST_FREE_QUALIFIER
};

DAT_RETURN dapl_listen_failed(int error, const union dapl_address *address)
{
	/* Consumers search for a free qualifier by trying, so these two are no news. */
	errno = error;
	dapl_log(error == EADDRINUSE || error == EACCES ? DAPL_LOG_CM : DAPL_LOG_ERROR,
		 "cannot listen on %s: %m", dapl_address_text(address).text);
	return dapl_status_from_errno(error);
}

DAT_RETURN dapl_sp_listen(struct dapl_ia *ia, DAT_HANDLE_TYPE type, DAT_CONN_QUAL qualifier,
			  DAT_EVD_HANDLE evd_handle, struct dapl_sp **made)
{
	struct dapl_evd *const evd = dapl_object_of(ia, evd_handle, DAT_HANDLE_TYPE_EVD);

	if (!evd || !(evd->flags & DAT_EVD_CR_FLAG))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EVD_CR);

	struct dapl_sp *const sp = dapl_object_create(ia, type, sizeof(*sp));

	if (!sp)
		return DAPL_NO_MEMORY;

	const DAT_RETURN status = dapl_cm_listen(ia->device, sp, qualifier, &sp->listener);

	if (status) {
		dapl_object_destroy(&sp->object);
		return status;
	}
	sp->qualifier = qualifier;
	sp->evd = evd;
	evd->users++;
	dapl_count(ia, DCNT_IA_CM_LISTEN);
	*made = sp;
	return DAT_SUCCESS;
}

struct dapl_sp *dapl_sp_find(struct dapl_ia *ia, DAT_CONN_QUAL qualifier)
{
	static const DAT_HANDLE_TYPE types[] = { DAT_HANDLE_TYPE_PSP, DAT_HANDLE_TYPE_RSP,
						 DAT_HANDLE_TYPE_CSP };
	DAPL_GUARD(&ia->objects_lock);
	struct dapl_object *object;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		TAILQ_FOREACH(object, &ia->objects[types[i]], link) {
			struct dapl_sp *const sp = container_of(object, struct dapl_sp, object);

			if (sp->qualifier == qualifier && !sp->spent)
				return sp;
		}
	}
	return NULL;
}

static DAT_RETURN make_psp(DAT_IA_HANDLE ia_handle, DAT_CONN_QUAL qualifier, DAT_EVD_HANDLE evd,
			   DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *handle, DAT_IA_COUNTERS counter)
{
	struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);
	struct dapl_sp *sp;

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (flags != DAT_PSP_CONSUMER_FLAG && flags != DAT_PSP_PROVIDER_FLAG)
		return DAPL_BAD_ARGUMENT(4);
	if (!handle)
		return DAPL_BAD_ARGUMENT(5);

	DAPL_DEVICE_GUARD(ia->device);
	const DAT_RETURN status = dapl_sp_listen(ia, DAT_HANDLE_TYPE_PSP, qualifier, evd, &sp);

	if (status)
		return status;
	sp->flags = flags;
	dapl_count(ia, counter);
	*handle = sp;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_psp_create(DAT_IA_HANDLE ia_handle, DAT_CONN_QUAL qualifier, DAT_EVD_HANDLE evd,
			   DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *handle)
{
	return make_psp(ia_handle, qualifier, evd, flags, handle, DCNT_IA_PSP_CREATE);
}

DAT_RETURN dapl_psp_create_any(DAT_IA_HANDLE ia_handle, DAT_CONN_QUAL *qualifier,
			       DAT_EVD_HANDLE evd, DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *handle)
{
	static atomic_uint tried;

	if (!qualifier)
		return DAPL_BAD_ARGUMENT(2);
	for (int i = 0; i < FREE_QUALIFIERS; i++) {
		const DAT_CONN_QUAL candidate = FIRST_FREE_QUALIFIER + tried++ % FREE_QUALIFIERS;
		const DAT_RETURN status =
			make_psp(ia_handle, candidate, evd, flags, handle, DCNT_IA_PSP_CREATE_ANY);

		if (status == DAT_SUCCESS)
			*qualifier = candidate;
		if (status != DAT_CONN_QUAL_IN_USE)
			return status;
	}
	return DAPL_ERROR(DAT_CONN_QUAL_UNAVAILABLE, DAT_NO_SUBTYPE);
}

DAT_RETURN dapl_rsp_create(DAT_IA_HANDLE ia_handle, DAT_CONN_QUAL qualifier,
			   DAT_EP_HANDLE ep_handle, DAT_EVD_HANDLE evd, DAT_RSP_HANDLE *handle)
{
	struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);
	struct dapl_ep *const ep = dapl_object_of(ia, ep_handle, DAT_HANDLE_TYPE_EP);
	struct dapl_sp *sp;

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (!handle)
		return DAPL_BAD_ARGUMENT(5);

	DAPL_DEVICE_GUARD(ia->device);

	if (ep->state != DAT_EP_STATE_UNCONNECTED)
		return dapl_ep_state_error(ep);
	if (dapl_ep_is_for_datagrams(ep))
		return DAPL_NOT_SUPPORTED;

	const DAT_RETURN status = dapl_sp_listen(ia, DAT_HANDLE_TYPE_RSP, qualifier, evd, &sp);

	if (status)
		return status;
	sp->reserved_ep = ep;
	ep->state = DAT_EP_STATE_RESERVED;
	dapl_count(ia, DCNT_IA_RSP_CREATE);
	*handle = sp;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_psp_query(DAT_PSP_HANDLE handle, DAPL_UNUSED DAT_PSP_PARAM_MASK mask,
			  DAT_PSP_PARAM *parameters)
{
	const struct dapl_sp *const sp = dapl_object_from(handle, DAT_HANDLE_TYPE_PSP);

	if (!sp)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PSP);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);
	*parameters = (DAT_PSP_PARAM){ .ia_handle = dapl_ia_handle(sp->object.ia),
				       .conn_qual = sp->qualifier,
				       .evd_handle = sp->evd,
				       .psp_flags = sp->flags };
	return DAT_SUCCESS;
}

DAT_RETURN dapl_rsp_query(DAT_RSP_HANDLE handle, DAPL_UNUSED DAT_RSP_PARAM_MASK mask,
			  DAT_RSP_PARAM *parameters)
{
	const struct dapl_sp *const sp = dapl_object_from(handle, DAT_HANDLE_TYPE_RSP);

	if (!sp)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_RSP);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);
	*parameters = (DAT_RSP_PARAM){ .ia_handle = dapl_ia_handle(sp->object.ia),
				       .conn_qual = sp->qualifier,
				       .evd_handle = sp->evd,
				       .ep_handle = sp->reserved_ep };
	return DAT_SUCCESS;
}

void dapl_sp_destroy(struct dapl_object *object)
{
	struct dapl_sp *const sp = container_of(object, struct dapl_sp, object);

	dapl_cm_unlisten(sp->listener);
	if (sp->reserved_ep && !sp->spent)
		sp->reserved_ep->state = DAT_EP_STATE_UNCONNECTED;
	sp->evd->users--;
	dapl_object_destroy(object);
}

static DAT_RETURN free_sp(struct dapl_sp *sp)
{
	DAPL_DEVICE_GUARD(dapl_device_of(&sp->object));

	if (!dapl_object_is(&sp->object, DAT_HANDLE_TYPE_CSP))
		dapl_count(sp->object.ia, sp->reserved_ep ? DCNT_IA_RSP_FREE : DCNT_IA_PSP_FREE);
	dapl_sp_destroy(&sp->object);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_psp_free(DAT_PSP_HANDLE handle)
{
	struct dapl_sp *const sp = dapl_object_from(handle, DAT_HANDLE_TYPE_PSP);

	return sp ? free_sp(sp) : DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PSP);
}

DAT_RETURN dapl_rsp_free(DAT_RSP_HANDLE handle)
{
	struct dapl_sp *const sp = dapl_object_from(handle, DAT_HANDLE_TYPE_RSP);

	return sp ? free_sp(sp) : DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_RSP);
}

DAT_RETURN dapl_csp_free(DAT_CSP_HANDLE handle)
{
	struct dapl_sp *const sp = dapl_object_from(handle, DAT_HANDLE_TYPE_CSP);

	return sp ? free_sp(sp) : DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CSP);
}
