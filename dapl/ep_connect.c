/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks a consumer's request for a connection, and starts the attempt. */
#include "dapl/ep.h"
#include "dapl/log.h"
#include "dapl/resolution.h"

DAT_RETURN dapl_ep_check_ready(const struct dapl_ep *ep)
{
	if (!ep->qp)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EP_PZ);
	if (!ep->config.connect_evd)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EP_EVD_CONNECT);
	return DAT_SUCCESS;
}

bool dapl_private_data_is_valid(DAT_COUNT size, const void *bytes, uint32_t limit)
{
	if ((uint32_t)size > limit)
		dapl_log(DAPL_LOG_ERROR, "%d bytes of private data; at most %u fit", size, limit);
	return (uint32_t)size <= limit && (bytes || !size);
}

static DAT_RETURN start_connecting(struct dapl_ep *ep, const union dapl_address *peer,
				   DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout,
				   struct dapl_private_data data)
{
	const union dapl_address *const own = &dapl_device_of(&ep->object)->address;

	if (peer->any.sa_family != own->any.sa_family)
		return dapl_fail(DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_UNSUPPORTED),
				 "cannot reach %s from %s, the adapter's address: one is IPv4 and "
				 "the other IPv6",
				 dapl_address_text(peer).text, dapl_address_text(own).text);
	if (ep->state != DAT_EP_STATE_UNCONNECTED)
		return dapl_ep_state_error(ep);
	if (dapl_ep_is_for_datagrams(ep))
		return dapl_ep_check_ready(ep)
			       ?: dapl_resolution_request(ep, peer, qualifier, timeout, data);

	const DAT_RETURN status =
		dapl_ep_check_ready(ep)
			?: dapl_cm_connect(ep, peer, qualifier, data, &ep->connection);

	if (status)
		return status;
	ep->connection->ep = ep;
	ep->peer = *peer;
	ep->remote_qualifier = qualifier;
	ep->connector = pthread_self();
	ep->state = DAT_EP_STATE_ACTIVE_CONNECTION_PENDING;
	if (timeout != DAT_TIMEOUT_INFINITE)
		dapl_reactor_start_timer(dapl_ep_reactor(ep), &ep->timer, dapl_deadline(timeout));
	return DAT_SUCCESS;
}

DAT_RETURN dapl_ep_connect(DAT_EP_HANDLE handle, DAT_IA_ADDRESS_PTR address,
			   DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout, DAT_COUNT size,
			   DAT_PVOID bytes, DAT_QOS qos, DAT_CONNECT_FLAGS flags)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);
	union dapl_address peer;

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (!address)
		return DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_MALFORMED);
	if (!dapl_address_import(address, &peer))
		return DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_UNSUPPORTED);
	if (!timeout)
		return DAPL_BAD_ARGUMENT(4);
	if (!dapl_private_data_is_valid(size, bytes, dapl_manager.connect_data))
		return DAPL_BAD_ARGUMENT(5);
	if (qos != DAT_QOS_BEST_EFFORT || flags != DAT_CONNECT_DEFAULT_FLAG)
		return DAPL_NOT_SUPPORTED;

	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));
	const DAT_RETURN status = start_connecting(
		ep, &peer, qualifier, timeout, (struct dapl_private_data){ bytes, (uint32_t)size });

	if (status)
		return status;
	dapl_count(ep, DCNT_EP_CONNECT);
	dapl_count(ep->object.ia, DCNT_IA_CM_REQ_TX);
	if (dapl_ep_is_for_datagrams(ep))
		dapl_count(ep->object.ia, DCNT_IA_CM_AH_REQ_TX);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_ep_dup_connect(DAT_EP_HANDLE handle, DAT_EP_HANDLE model_handle,
			       DAT_TIMEOUT timeout, DAT_COUNT size, DAT_PVOID bytes, DAT_QOS qos)
{
	DAT_EP_PARAM model;
	const DAT_RETURN status = dapl_ep_query(model_handle, DAT_EP_FIELD_ALL, &model);

	if (status)
		return status;
	if (model.ep_state != DAT_EP_STATE_CONNECTED)
		return dapl_ep_state_error(model_handle);
	if (!timeout)
		return DAPL_BAD_ARGUMENT(3);
	if (!dapl_private_data_is_valid(size, bytes, dapl_manager.connect_data))
		return DAPL_BAD_ARGUMENT(4);
	return dapl_ep_connect(handle, model.remote_ia_address_ptr, model.remote_port_qual, timeout,
			       size, bytes, qos, DAT_CONNECT_DEFAULT_FLAG);
}
