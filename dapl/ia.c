/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes IAs, and reports asynchronous errors to them. */
#include "dapl/ia.h"

#include "dapl/cno.h"
#include "dapl/cr.h"
#include "dapl/ep.h"
#include "dapl/evd.h"
#include "dapl/lmr.h"
#include "dapl/log.h"
#include "dapl/pz.h"
#include "dapl/rmr.h"
#include "dapl/sp.h"
#include "dapl/srq.h"

/* An object comes before those that it uses. */
static const struct {
	DAT_HANDLE_TYPE type;
	void (*destroy)(struct dapl_object *object);
} teardown[] = {
	{ DAT_HANDLE_TYPE_PSP, dapl_sp_destroy },  { DAT_HANDLE_TYPE_RSP, dapl_sp_destroy },
	{ DAT_HANDLE_TYPE_CSP, dapl_sp_destroy },  { DAT_HANDLE_TYPE_CR, dapl_cr_destroy },
	{ DAT_HANDLE_TYPE_EP, dapl_ep_destroy },   { DAT_HANDLE_TYPE_SRQ, dapl_srq_destroy },
	{ DAT_HANDLE_TYPE_RMR, dapl_rmr_destroy }, { DAT_HANDLE_TYPE_LMR, dapl_lmr_destroy },
	{ DAT_HANDLE_TYPE_PZ, dapl_pz_destroy },   { DAT_HANDLE_TYPE_EVD, dapl_evd_destroy },
	{ DAT_HANDLE_TYPE_CNO, dapl_cno_destroy },
};

DAT_IA_HANDLE dapl_ia_handle(struct dapl_ia *ia)
{
	DAT_IA_HANDLE handle;

	return dats_get_ia_handle(ia, &handle) == DAT_SUCCESS ? handle : ia;
}

void dapl_ia_report(struct dapl_ia *ia, DAT_EVENT_NUMBER number, DAT_HANDLE subject,
		    DAT_COUNT reason)
{
	const DAT_EVENT event = {
		.event_number = number,
		.event_data.asynch_error_event_data = { .dat_handle = subject, .reason = reason },
	};

	if (!dapl_evd_try_post(ia->async_evd, &event))
		dapl_log(DAPL_LOG_EVD, "the asynchronous EVD is full: event %#x is lost", number);
}

void dapl_device_faulted(struct dapl_device *device)
{
	struct dapl_ia *ia;

	LIST_FOREACH(ia, &device->ias, link) {
		dapl_count(ia, DCNT_IA_ASYNC_ERROR);
		dapl_ia_report(ia, DAT_ASYNC_ERROR_IA_CATASTROPHIC, dapl_ia_handle(ia),
			       DAT_IA_CATASTROPHIC_ERROR);
	}
}

void dapl_device_died(struct dapl_device *device)
{
	struct dapl_object *object;
	struct dapl_ia *ia;

	dapl_device_faulted(device);
	LIST_FOREACH(ia, &device->ias, link)
		TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_EP], link)
			dapl_ep_note_failure(container_of(object, struct dapl_ep, object),
					     DAT_DTO_ERR_TRANSPORT);
}

/* Another IA of the device that has this asynchronous EVD, or any. */
static struct dapl_ia *find_sharer(const struct dapl_ia *ia, DAT_EVD_HANDLE async_evd)
{
	struct dapl_ia *other;

	LIST_FOREACH(other, &ia->device->ias, link)
		if (other != ia &&
		    (other->async_evd == async_evd || async_evd == DAT_EVD_ASYNC_EXISTS))
			return other;
	return NULL;
}

static DAT_RETURN join_device(struct dapl_ia *ia, DAT_COUNT async_length, DAT_EVD_HANDLE *async_evd)
{
	DAPL_DEVICE_GUARD(ia->device);

	if (*async_evd) {
		const struct dapl_ia *const sharer = find_sharer(ia, *async_evd);

		if (!sharer)
			return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EVD_ASYNC);
		ia->async_evd = sharer->async_evd;
	} else {
		const DAT_RETURN status =
			dapl_evd_make(ia, async_length, DAT_EVD_ASYNC_FLAG, &ia->async_evd);

		if (status)
			return status;
		/* Only closing the IA frees it. */
		ia->async_evd->users++;
	}
	LIST_INSERT_HEAD(&ia->device->ias, ia, link);
	*async_evd = ia->async_evd;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_ia_open(DAT_NAME_PTR name, DAT_COUNT async_length, DAT_EVD_HANDLE *async_evd,
			DAT_IA_HANDLE *handle)
{
	struct dapl_adapter *adapter;

	if (!name)
		return DAPL_BAD_ARGUMENT(1);
	if (!async_evd)
		return DAPL_BAD_ARGUMENT(3);
	if (!handle)
		return DAPL_BAD_ARGUMENT(4);

	DAT_RETURN status = dapl_adapter_get(name, &adapter);

	if (status)
		return status;

	struct dapl_ia *const ia = dapl_object_create(NULL, DAT_HANDLE_TYPE_IA, sizeof(*ia));

	if (!ia) {
		status = DAPL_NO_MEMORY;
		goto err_put_adapter;
	}
	ia->object.table = &adapter->table;
	ia->adapter = adapter;
	ia->device = adapter->device;
	for (size_t type = 0; type < DAPL_OBJECT_TYPES; type++)
		TAILQ_INIT(&ia->objects[type]);

	status = join_device(ia, async_length, async_evd);
	if (status)
		goto err_destroy;
	*handle = ia;
	return DAT_SUCCESS;

err_destroy:
	dapl_object_destroy(&ia->object);
err_put_adapter:
	dapl_adapter_put(adapter);
	return status;
}

/* The provider made the others, so the consumer cannot be asked to free them. */
static bool is_consumers(const struct dapl_ia *ia, struct dapl_object *object, DAT_HANDLE_TYPE type)
{
	if (type == DAT_HANDLE_TYPE_EP)
		return container_of(object, struct dapl_ep, object)->state !=
		       DAT_EP_STATE_TENTATIVE_CONNECTION_PENDING;
	return type != DAT_HANDLE_TYPE_CR && object != &ia->async_evd->object;
}

static bool in_use(struct dapl_ia *ia)
{
	DAPL_DEVICE_GUARD(ia->device);
	DAPL_GUARD(&ia->objects_lock);
	struct dapl_object *object;

	for (DAT_HANDLE_TYPE type = 0; type < DAPL_OBJECT_TYPES; type++)
		TAILQ_FOREACH(object, &ia->objects[type], link)
			if (is_consumers(ia, object, type))
				return true;
	return false;
}

/* An asynchronous EVD outlives its IA while another IA reports to it. */
static void leave_device(struct dapl_ia *ia)
{
	DAPL_DEVICE_GUARD(ia->device);
	struct dapl_ia *const sharer = find_sharer(ia, ia->async_evd);

	LIST_REMOVE(ia, link);
	if (sharer && ia->async_evd->object.ia == ia) {
		dapl_evd_attach_cno(ia->async_evd, NULL);
		dapl_object_give(&ia->async_evd->object, sharer);
	}
}

/* Without the device's mutex, which a waiter may need on its way out. */
static void evict_waiters(struct dapl_ia *ia)
{
	struct dapl_object *object;

	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_EVD], link)
		dapl_evd_evict(container_of(object, struct dapl_evd, object));
	TAILQ_FOREACH(object, &ia->objects[DAT_HANDLE_TYPE_CNO], link)
		dapl_cno_evict(container_of(object, struct dapl_cno, object));
}

static void destroy_objects(struct dapl_ia *ia)
{
	DAPL_DEVICE_GUARD(ia->device);

	for (size_t i = 0; i < ARRAY_SIZE(teardown); i++) {
		const struct dapl_object_list *const list = &ia->objects[teardown[i].type];

		/* Newest first, which leaves the asynchronous EVD to the last. */
		while (!TAILQ_EMPTY(list))
			teardown[i].destroy(TAILQ_LAST(list, dapl_object_list));
	}
}

DAT_RETURN dapl_ia_close(DAT_IA_HANDLE handle, DAT_CLOSE_FLAGS flags)
{
	struct dapl_ia *const ia = dapl_object_from(handle, DAT_HANDLE_TYPE_IA);

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (flags != DAT_CLOSE_ABRUPT_FLAG && flags != DAT_CLOSE_GRACEFUL_FLAG)
		return DAPL_BAD_ARGUMENT(2);
	/* A proxy agent runs on the thread that closing would have to join. */
	if (dapl_reactor_is_this_thread(&ia->device->reactor) ||
	    (flags == DAT_CLOSE_GRACEFUL_FLAG && in_use(ia)))
		return DAPL_BAD_STATE(DAT_INVALID_STATE_IA_IN_USE);

	struct dapl_adapter *const adapter = ia->adapter;

	leave_device(ia);
	evict_waiters(ia);
	destroy_objects(ia);
	dapl_object_destroy(&ia->object);
	dapl_adapter_put(adapter);
	return DAT_SUCCESS;
}
