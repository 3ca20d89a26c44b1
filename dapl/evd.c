/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates, configures and frees EVDs. */
#include "dapl/evd.h"

#include "dapl/attributes.h"
#include "dapl/cno.h"
#include "dapl/ep.h"
#include "dapl/log.h"

#define COMPLETION_STREAMS (DAT_EVD_DTO_FLAG | DAT_EVD_RMR_BIND_FLAG)
#define KNOWN_STREAMS (DAT_EVD_DEFAULT_FLAG | DAT_EVD_SOFTWARE_FLAG | DAT_EVD_EXTENSION_BASE)

static bool is_valid_length(const struct dapl_ia *ia, DAT_COUNT length)
{
	return length > 0 && length <= ia->device->capabilities.limits.max_evd_qlen;
}

DAT_RETURN dapl_evd_make(struct dapl_ia *ia, DAT_COUNT length, DAT_EVD_FLAGS flags,
			 struct dapl_evd **made)
{
	if (!is_valid_length(ia, length))
		return DAPL_BAD_ARGUMENT(2);

	struct dapl_evd *const evd = dapl_object_create(ia, DAT_HANDLE_TYPE_EVD, sizeof(*evd));
	int error = 0;

	if (!evd)
		return DAPL_NO_MEMORY;
	evd->flags = flags;
	evd->unarmed_task.run = dapl_evd_notify_later;
	evd->length = (uint32_t)length;
	if (!dapl_backlog_reserve(&evd->backlog, evd->length))
		error = ENOMEM;
	else if (flags & COMPLETION_STREAMS)
		error = dapl_evd_size_cq(evd, evd->length);
	if (error) {
		dapl_evd_destroy(&evd->object);
		return dapl_fail_errno(error, "cannot create an EVD of %d events", length);
	}
	*made = evd;
	return DAT_SUCCESS;
}

static void swap_cno(struct dapl_evd *evd, struct dapl_cno *cno)
{
	DAPL_GUARD(&evd->lock);

	if (evd->cno)
		dapl_cno_detach(evd->cno, evd);
	evd->cno = cno;
	if (cno && evd->cq)
		dapl_evd_arm(evd);
}

DAT_RETURN dapl_evd_attach_cno(struct dapl_evd *evd, struct dapl_cno *cno)
{
	if (cno == evd->cno)
		return DAT_SUCCESS;
	if (evd->cq && !evd->cno) {
		const int error = dapl_cq_watch(evd->cq);

		if (error)
			return dapl_fail_errno(error, "cannot attach a CNO");
	}
	if (cno)
		cno->users++;
	swap_cno(evd, cno);
	if (evd->cq && !cno)
		dapl_cq_unwatch(evd->cq);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_evd_create(DAT_IA_HANDLE ia_handle, DAT_COUNT length, DAT_CNO_HANDLE cno_handle,
			   DAT_EVD_FLAGS flags, DAT_EVD_HANDLE *handle)
{
	struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);
	struct dapl_cno *const cno = dapl_object_of(ia, cno_handle, DAT_HANDLE_TYPE_CNO);
	struct dapl_evd *evd = NULL;

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (cno_handle && !cno)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CNO);
	if ((flags & ~(unsigned int)KNOWN_STREAMS) || !dapl_streams_merge(flags))
		return DAPL_BAD_ARGUMENT(4);
	if (!handle)
		return DAPL_BAD_ARGUMENT(5);

	DAPL_DEVICE_GUARD(ia->device);
	DAT_RETURN status = dapl_evd_make(ia, length, flags, &evd);

	if (!evd)
		return status;
	status = dapl_evd_attach_cno(evd, cno);
	if (status) {
		dapl_evd_destroy(&evd->object);
		return status;
	}
	dapl_count(ia, DCNT_IA_EVD_CREATE);
	*handle = evd;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_evd_query(DAT_EVD_HANDLE handle, DAPL_UNUSED DAT_EVD_PARAM_MASK mask,
			  DAT_EVD_PARAM *parameters)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (!evd)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);

	DAPL_GUARD(&evd->lock);

	*parameters = (DAT_EVD_PARAM){
		.ia_handle = dapl_ia_handle(evd->object.ia),
		.evd_qlen = (DAT_COUNT)evd->length,
		.evd_state = (evd->disabled ? DAT_EVD_STATE_DISABLED : DAT_EVD_STATE_ENABLED) |
			     (evd->unwaitable ? DAT_EVD_STATE_UNWAITABLE : DAT_EVD_STATE_WAITABLE),
		.cno_handle = evd->cno,
		.evd_flags = evd->flags,
	};
	return DAT_SUCCESS;
}

DAT_RETURN dapl_evd_modify_cno(DAT_EVD_HANDLE handle, DAT_CNO_HANDLE cno_handle)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (!evd)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);

	DAPL_DEVICE_GUARD(dapl_device_of(&evd->object));
	struct dapl_cno *const cno =
		dapl_object_of(evd->object.ia, cno_handle, DAT_HANDLE_TYPE_CNO);

	if (cno_handle && !cno)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CNO);
	return dapl_evd_attach_cno(evd, cno);
}

static DAT_RETURN set_disabled(DAT_EVD_HANDLE handle, bool disabled)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (!evd)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);

	DAPL_GUARD(&evd->lock);

	evd->disabled = disabled;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_evd_enable(DAT_EVD_HANDLE handle)
{
	return set_disabled(handle, false);
}

DAT_RETURN dapl_evd_disable(DAT_EVD_HANDLE handle)
{
	return set_disabled(handle, true);
}

DAT_RETURN dapl_evd_resize(DAT_EVD_HANDLE handle, DAT_COUNT new_length)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);
	const uint32_t length = (uint32_t)new_length;

	if (!evd)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE1);
	if (!is_valid_length(evd->object.ia, new_length))
		return DAPL_BAD_ARGUMENT(2);

	DAPL_DEVICE_GUARD(dapl_device_of(&evd->object));
	DAPL_GUARD(&evd->lock);

	if (evd->waiter && length < evd->waiter->threshold)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EVD_WAITER);
	if (length < evd->length && !evd->waiter)
		dapl_evd_fill(evd);
	if (length < MIN(evd->backlog.count, evd->length))
		return DAPL_BAD_STATE(DAT_NO_SUBTYPE);
	if (!dapl_backlog_reserve(&evd->backlog, length))
		return DAPL_NO_MEMORY;

	if (evd->cq && dapl_evd_size_cq(evd, length)) {
		const int error = dapl_cq_reserve(evd->cq, length);

		if (error)
			return dapl_fail_errno(error, "cannot resize an EVD to %u events", length);
		evd->cq_size = MAX(evd->cq_size, length);
	}
	evd->length = length;
	return DAT_SUCCESS;
}

void dapl_evd_destroy(struct dapl_object *object)
{
	struct dapl_evd *const evd = container_of(object, struct dapl_evd, object);

	dapl_evd_attach_cno(evd, NULL);
	if (evd->cq)
		dapl_cq_destroy(evd->cq);
	dapl_reactor_cancel(&dapl_device_of(object)->reactor, &evd->unarmed_task);
	dapl_reactor_stop_timer(&dapl_device_of(object)->reactor, &evd->unarmed_timer);
	free(evd->backlog.events);
	dapl_object_destroy(object);
}

static bool in_use(const struct dapl_evd *evd)
{
	DAPL_DEVICE_GUARD(dapl_device_of(&evd->object));

	return evd->users;
}

DAT_RETURN dapl_evd_free(DAT_EVD_HANDLE handle)
{
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (!evd)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	if (in_use(evd))
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EVD_IN_USE);
	dapl_evd_evict(evd);

	DAPL_DEVICE_GUARD(dapl_device_of(&evd->object));

	dapl_count(evd->object.ia, DCNT_IA_EVD_FREE);
	dapl_evd_destroy(&evd->object);
	return DAT_SUCCESS;
}
