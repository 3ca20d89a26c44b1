/* SPDX-License-Identifier: BSD-2-Clause */
/* Delivers connection requests, and takes the consumer's answers. */
#include "dapl/cr.h"

#include "dapl/log.h"
#include "dapl/resolution.h"
#include "dapl/sp.h"

void dapl_cr_abandon(struct dapl_cr *cr)
{
	if (cr->connection)
		dapl_cm_release(cr->connection);
	cr->connection = NULL;
}

void dapl_cr_destroy(struct dapl_object *object)
{
	struct dapl_cr *const cr = container_of(object, struct dapl_cr, object);

	dapl_cr_abandon(cr);
	if (cr->ep && cr->ep->state == DAT_EP_STATE_TENTATIVE_CONNECTION_PENDING)
		dapl_ep_destroy(&cr->ep->object);
	else if (cr->ep && cr->ep->state == DAT_EP_STATE_PASSIVE_CONNECTION_PENDING)
		cr->ep->state = DAT_EP_STATE_UNCONNECTED;
	dapl_object_destroy(object);
}

/* The consumer gives such an EP its PZ and EVDs with dat_ep_modify. */
static bool make_tentative_ep(struct dapl_cr *cr, const struct dapl_sp *sp)
{
	const struct dapl_ep_config config = {
		.connect_evd = sp->evd->flags & DAT_EVD_CONNECTION_FLAG ? sp->evd : NULL,
	};

	if (dapl_ep_make(sp->object.ia, config, NULL, &cr->ep))
		return false;
	cr->ep->state = DAT_EP_STATE_TENTATIVE_CONNECTION_PENDING;
	return true;
}

static bool deliver(struct dapl_cr *cr, struct dapl_sp *sp)
{
	DAT_EVENT event = {
		.event_number = DAT_CONNECTION_REQUEST_EVENT,
		.event_data.cr_arrival_event_data = {
			.sp_handle.psp_handle = sp,
			.local_ia_address_ptr = &dapl_device_of(&sp->object)->address.any,
			.conn_qual = sp->qualifier,
			.cr_handle = cr,
		},
	};

	/* The endpoints that service points supply are for connections. */
	if (cr->for_datagrams) {
		const DAT_IB_EXTENSION_EVENT_DATA extension = { .type = DAT_IB_UD_CONNECT_REQUEST };

		event.event_number = (DAT_EVENT_NUMBER)DAT_IB_UD_CONNECTION_REQUEST_EVENT;
		memcpy(event.event_extension_data, &extension, sizeof(extension));
		return !sp->reserved_ep && dapl_evd_post(sp->evd, &event);
	}
	if (sp->flags == DAT_PSP_PROVIDER_FLAG && !make_tentative_ep(cr, sp))
		return false;
	if (!sp->reserved_ep)
		return dapl_evd_post(sp->evd, &event);

	sp->reserved_ep->state = DAT_EP_STATE_PASSIVE_CONNECTION_PENDING;
	sp->spent = dapl_evd_post(sp->evd, &event);
	if (sp->spent)
		cr->ep = sp->reserved_ep;
	else
		sp->reserved_ep->state = DAT_EP_STATE_RESERVED;
	return sp->spent;
}

void dapl_connection_requested(struct dapl_connection *connection, struct dapl_sp *sp,
			       struct dapl_private_data data)
{
	struct dapl_cr *const cr =
		sp->spent ? NULL
			  : dapl_object_create(sp->object.ia, DAT_HANDLE_TYPE_CR, sizeof(*cr));

	dapl_log(DAPL_LOG_CM, "request from %s for qualifier %ju",
		 dapl_address_text(&connection->peer).text, (uintmax_t)sp->qualifier);
	dapl_count(sp->object.ia, DCNT_IA_CM_REQ_RX);
	if (!cr) {
		dapl_count(sp->object.ia, DCNT_IA_CM_ERR_REJ_TX);
		dapl_cm_release(connection);
		return;
	}
	connection->cr = cr;
	cr->connection = connection;
	cr->for_datagrams = connection->for_datagrams;
	if (cr->for_datagrams)
		dapl_count(sp->object.ia, DCNT_IA_CM_AH_REQ_RX);
	cr->peer = connection->peer;
	cr->remote_qualifier = connection->remote_qualifier;
	cr->private_data_size = MIN(data.size, (uint32_t)sizeof(cr->private_data));
	if (data.size)
		memcpy(cr->private_data, data.bytes, cr->private_data_size);
	if (deliver(cr, sp)) {
		dapl_count(sp->object.ia, DCNT_IA_SP_CR);
	} else {
		dapl_count(sp->object.ia, DCNT_IA_CM_ERR_REJ_TX);
		dapl_cr_destroy(&cr->object);
	}
}

DAT_RETURN dapl_cr_query(DAT_CR_HANDLE handle, DAPL_UNUSED DAT_CR_PARAM_MASK mask,
			 DAT_CR_PARAM *parameters)
{
	struct dapl_cr *const cr = dapl_object_from(handle, DAT_HANDLE_TYPE_CR);

	if (!cr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CR);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);

	DAPL_DEVICE_GUARD(dapl_device_of(&cr->object));

	*parameters = (DAT_CR_PARAM){
		.remote_ia_address_ptr = &cr->peer.any,
		.remote_port_qual = cr->remote_qualifier,
		.private_data_size = (DAT_COUNT)cr->private_data_size,
		.private_data = cr->private_data,
		.local_ep_handle = cr->ep,
	};
	return DAT_SUCCESS;
}

DAT_RETURN dapl_cr_accept(DAT_CR_HANDLE handle, DAT_EP_HANDLE ep_handle, DAT_COUNT size,
			  DAT_PVOID bytes)
{
	struct dapl_cr *const cr = dapl_object_from(handle, DAT_HANDLE_TYPE_CR);

	if (!cr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CR);
	if (!dapl_private_data_is_valid(size, bytes, dapl_manager.accept_data))
		return DAPL_BAD_ARGUMENT(3);
	dapl_ep_reset_if_stranded(ep_handle);

	DAPL_DEVICE_GUARD(dapl_device_of(&cr->object));
	struct dapl_ep *const ep =
		ep_handle ? dapl_object_of(cr->object.ia, ep_handle, DAT_HANDLE_TYPE_EP) : cr->ep;

	if (!ep || (cr->ep && ep != cr->ep) || dapl_ep_is_for_datagrams(ep) != cr->for_datagrams)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	/* Bare, and the request stays: MVAPICH2 sorts out crossed connects by this. */
	if (!cr->ep && ep->state != DAT_EP_STATE_UNCONNECTED)
		return DAT_INVALID_STATE;

	const struct dapl_private_data data = { bytes, (uint32_t)size };
	DAT_RETURN status = dapl_ep_check_ready(ep);

	if (status)
		return status;
	if (cr->for_datagrams)
		status = dapl_resolution_accept(ep, cr, data);
	else
		dapl_ep_accept(ep, cr->connection, data);
	if (status)
		return status;
	dapl_count(cr->object.ia, DCNT_IA_SP_CR_ACCEPTED);
	if (cr->connection)
		dapl_count(cr->object.ia, DCNT_IA_CM_REP_TX);
	dapl_object_destroy(&cr->object);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_cr_reject(DAT_CR_HANDLE handle, DAT_COUNT size, DAT_PVOID bytes)
{
	struct dapl_cr *const cr = dapl_object_from(handle, DAT_HANDLE_TYPE_CR);

	if (!cr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CR);
	if (!dapl_private_data_is_valid(size, bytes, dapl_manager.reject_data))
		return DAPL_BAD_ARGUMENT(2);

	DAPL_DEVICE_GUARD(dapl_device_of(&cr->object));

	dapl_count(cr->object.ia, DCNT_IA_SP_CR_REJECTED);
	if (cr->connection) {
		dapl_count(cr->object.ia, DCNT_IA_CM_USER_REJ_TX);
		dapl_cm_reject(cr->connection, (struct dapl_private_data){ bytes, (uint32_t)size });
	}
	cr->connection = NULL;
	dapl_cr_destroy(&cr->object);
	return DAT_SUCCESS;
}

/* The peer hears nothing of this. After a failure, the request is still the consumer's to answer.
 */
DAT_RETURN dapl_cr_handoff(DAT_CR_HANDLE handle, DAT_CONN_QUAL qualifier)
{
	struct dapl_cr *const cr = dapl_object_from(handle, DAT_HANDLE_TYPE_CR);

	if (!cr)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CR);

	struct dapl_ia *const ia = cr->object.ia;
	DAPL_DEVICE_GUARD(ia->device);
	struct dapl_sp *const sp = dapl_sp_find(ia, qualifier);

	if (!sp)
		return DAPL_BAD_ARGUMENT(2);

	struct dapl_cr *const heir = dapl_object_create(ia, DAT_HANDLE_TYPE_CR, sizeof(*heir));

	if (!heir)
		return DAPL_NO_MEMORY;
	heir->for_datagrams = cr->for_datagrams;
	heir->peer = cr->peer;
	heir->remote_qualifier = cr->remote_qualifier;
	heir->private_data_size = cr->private_data_size;
	memcpy(heir->private_data, cr->private_data, sizeof(heir->private_data));
	if (!deliver(heir, sp)) {
		dapl_cr_destroy(&heir->object);
		return DAPL_NO_MEMORY;
	}
	heir->connection = cr->connection;
	if (heir->connection)
		heir->connection->cr = heir;
	cr->connection = NULL;
	dapl_cr_destroy(&cr->object);
	return DAT_SUCCESS;
}
