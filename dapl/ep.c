/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates, queries, modifies and frees endpoints. */
#include "dapl/ep.h"

#include "dapl/resolution.h"
#include "dapl/srq.h"

#define OBJECT_FIELDS \
	(DAT_EP_FIELD_PZ_HANDLE | DAT_EP_FIELD_RECV_EVD_HANDLE | DAT_EP_FIELD_REQUEST_EVD_HANDLE | \
	 DAT_EP_FIELD_CONNECT_EVD_HANDLE)

static const DAT_IA_ATTR *limits_of(const struct dapl_ia *ia)
{
	return &ia->device->capabilities.limits;
}

DAT_RETURN dapl_ep_state_error(const struct dapl_ep *ep)
{
	static const DAT_RETURN subtypes[] = {
		[DAT_EP_STATE_UNCONNECTED] = DAT_INVALID_STATE_EP_UNCONNECTED,
		[DAT_EP_STATE_RESERVED] = DAT_INVALID_STATE_EP_RESERVED,
		[DAT_EP_STATE_PASSIVE_CONNECTION_PENDING] = DAT_INVALID_STATE_EP_PASSCONNPENDING,
		[DAT_EP_STATE_ACTIVE_CONNECTION_PENDING] = DAT_INVALID_STATE_EP_ACTCONNPENDING,
		[DAT_EP_STATE_TENTATIVE_CONNECTION_PENDING] = DAT_INVALID_STATE_EP_TENTCONNPENDING,
		[DAT_EP_STATE_CONNECTED] = DAT_INVALID_STATE_EP_CONNECTED,
		[DAT_EP_STATE_DISCONNECT_PENDING] = DAT_INVALID_STATE_EP_DISCPENDING,
		[DAT_EP_STATE_DISCONNECTED] = DAT_INVALID_STATE_EP_DISCONNECTED,
		[DAT_EP_STATE_COMPLETION_PENDING] = DAT_INVALID_STATE_EP_COMPLPENDING,
	};
	/* GCC makes a plain load of an atomic enumeration that is used as a subscript. */
	const DAT_EP_STATE state = atomic_load(&ep->state);

	return DAPL_BAD_STATE(subtypes[state]);
}

/* A null handle is a valid choice. */
static bool choose_evd(const struct dapl_ia *ia, DAT_EVD_HANDLE handle, DAT_EVD_FLAGS stream,
		       struct dapl_evd **evd)
{
	*evd = dapl_object_of(ia, handle, DAT_HANDLE_TYPE_EVD);
	return !handle || (*evd && ((*evd)->flags & stream));
}

static DAT_RETURN choose_objects(const struct dapl_ia *ia, const DAT_EP_PARAM *handles,
				 DAT_EP_PARAM_MASK mask, struct dapl_ep_config *config)
{
	if (mask & DAT_EP_FIELD_PZ_HANDLE) {
		config->pz = dapl_object_of(ia, handles->pz_handle, DAT_HANDLE_TYPE_PZ);
		if (handles->pz_handle && !config->pz)
			return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_PZ);
	}
	if ((mask & DAT_EP_FIELD_RECV_EVD_HANDLE) &&
	    !choose_evd(ia, handles->recv_evd_handle, DAT_EVD_DTO_FLAG, &config->receive_evd))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EVD_RECV);
	if ((mask & DAT_EP_FIELD_REQUEST_EVD_HANDLE) &&
	    !choose_evd(ia, handles->request_evd_handle, DAT_EVD_DTO_FLAG, &config->request_evd))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EVD_REQUEST);
	if ((mask & DAT_EP_FIELD_CONNECT_EVD_HANDLE) &&
	    !choose_evd(ia, handles->connect_evd_handle, DAT_EVD_CONNECTION_FLAG,
			&config->connect_evd))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EVD_CONN);
	/* Nobody would return the shared receives that it consumed. */
	if (config->srq && !config->receive_evd)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EVD_RECV);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_ep_make(struct dapl_ia *ia, struct dapl_ep_config config,
			const DAT_EP_ATTR *attributes, struct dapl_ep **made)
{
	config.attributes = dapl_ep_default_attributes(limits_of(ia));
	if (attributes) {
		dapl_ep_attributes_merge(&config.attributes, attributes, DAT_EP_FIELD_EP_ATTR_ALL,
					 limits_of(ia));
		if (dapl_is_datagram_service(attributes) && !ia->device->capabilities.datagrams)
			return DAPL_NOT_SUPPORTED;
		if (!dapl_ep_attributes_fit_device(attributes, &ia->device->capabilities) ||
		    !dapl_ep_attributes_fit_evds(&config))
			return config.srq ? DAPL_BAD_ARGUMENT(7) : DAPL_BAD_ARGUMENT(6);
	}

	struct dapl_ep *const ep = dapl_object_create(ia, DAT_HANDLE_TYPE_EP, sizeof(*ep));

	if (!ep)
		return DAPL_NO_MEMORY;
	ep->requests.ep = ep->receives.ep = ep;
	dapl_ep_init_connection(ep);

	const DAT_RETURN status = dapl_ep_configure(ep, &config);

	if (status) {
		dapl_object_destroy(&ep->object);
		return status;
	}
	dapl_count(ia, DCNT_IA_EP_CREATE);
	*made = ep;
	return DAT_SUCCESS;
}

static DAT_RETURN create(const DAT_EP_PARAM *handles, bool shared, const DAT_EP_ATTR *attributes,
			 DAT_EP_HANDLE *handle)
{
	struct dapl_ia *const ia = dapl_object_from(handles->ia_handle, DAT_HANDLE_TYPE_IA);
	struct dapl_ep_config config = {
		.srq = dapl_object_of(ia, handles->srq_handle, DAT_HANDLE_TYPE_SRQ),
	};
	struct dapl_ep *ep = NULL;

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (shared && !config.srq)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_SRQ);
	if (!handle)
		return shared ? DAPL_BAD_ARGUMENT(8) : DAPL_BAD_ARGUMENT(7);

	DAPL_DEVICE_GUARD(ia->device);
	const DAT_RETURN status = choose_objects(ia, handles, OBJECT_FIELDS, &config)
					  ?: dapl_ep_make(ia, config, attributes, &ep);

	if (!status)
		*handle = ep;
	return status;
}

DAT_RETURN dapl_ep_create(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE receive_evd,
			  DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd,
			  const DAT_EP_ATTR *attributes, DAT_EP_HANDLE *handle)
{
	const DAT_EP_PARAM handles = { .ia_handle = ia_handle,
				       .pz_handle = pz,
				       .recv_evd_handle = receive_evd,
				       .request_evd_handle = request_evd,
				       .connect_evd_handle = connect_evd };

	return create(&handles, false, attributes, handle);
}

DAT_RETURN dapl_ep_create_with_srq(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE pz,
				   DAT_EVD_HANDLE receive_evd, DAT_EVD_HANDLE request_evd,
				   DAT_EVD_HANDLE connect_evd, DAT_SRQ_HANDLE srq,
				   const DAT_EP_ATTR *attributes, DAT_EP_HANDLE *handle)
{
	const DAT_EP_PARAM handles = { .ia_handle = ia_handle,
				       .pz_handle = pz,
				       .srq_handle = srq,
				       .recv_evd_handle = receive_evd,
				       .request_evd_handle = request_evd,
				       .connect_evd_handle = connect_evd };

	return create(&handles, true, attributes, handle);
}

DAT_RETURN dapl_ep_query(DAT_EP_HANDLE handle, DAPL_UNUSED DAT_EP_PARAM_MASK mask,
			 DAT_EP_PARAM *parameters)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);

	struct dapl_device *const device = dapl_device_of(&ep->object);
	DAPL_DEVICE_GUARD(device);

	*parameters = (DAT_EP_PARAM){
		.ia_handle = dapl_ia_handle(ep->object.ia),
		.ep_state = ep->state,
		.comm = { .domain = device->address.any.sa_family,
			  .type = dapl_ep_is_for_datagrams(ep) ? SOCK_DGRAM : SOCK_STREAM },
		.local_ia_address_ptr = &device->address.any,
		.local_port_qual = ep->local_qualifier,
		.remote_ia_address_ptr = &ep->peer.any,
		.remote_port_qual = ep->remote_qualifier,
		.pz_handle = ep->config.pz,
		.recv_evd_handle = ep->config.receive_evd,
		.request_evd_handle = ep->config.request_evd,
		.connect_evd_handle = ep->config.connect_evd,
		.srq_handle = ep->config.srq,
		.ep_attr = ep->config.attributes,
	};
	parameters->ep_attr.ep_provider_specific = ep->link_name;
	parameters->ep_attr.ep_provider_specific_count = ep->link_name != NULL;
	return DAT_SUCCESS;
}

/* Held for a connection request that the consumer has not answered. */
static bool is_promised(const struct dapl_ep *ep)
{
	return ep->state == DAT_EP_STATE_RESERVED ||
	       ep->state == DAT_EP_STATE_PASSIVE_CONNECTION_PENDING ||
	       ep->state == DAT_EP_STATE_TENTATIVE_CONNECTION_PENDING;
}

DAT_RETURN dapl_ep_modify(DAT_EP_HANDLE handle, DAT_EP_PARAM_MASK mask,
			  const DAT_EP_PARAM *parameters)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (mask & ~(OBJECT_FIELDS | DAT_EP_FIELD_EP_ATTR_ALL))
		return DAPL_BAD_ARGUMENT(2);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);

	const struct dapl_ia *const ia = ep->object.ia;
	DAPL_DEVICE_GUARD(ia->device);
	struct dapl_ep_config config = ep->config;

	if (ep->state != DAT_EP_STATE_UNCONNECTED && !is_promised(ep))
		return dapl_ep_state_error(ep);
	/* Peers may know a datagram endpoint by its queue pair. */
	if (ep->resolutions_begun)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EP_CONNECTED);
	dapl_ep_attributes_merge(&config.attributes, &parameters->ep_attr, mask, limits_of(ia));
	if (choose_objects(ia, parameters, mask, &config) ||
	    (is_promised(ep) && dapl_is_datagram_service(&config.attributes)) ||
	    !dapl_ep_attributes_fit_device(&config.attributes, &ia->device->capabilities))
		return DAPL_BAD_ARGUMENT(3);
	return dapl_ep_configure(ep, &config);
}

/* DAPL 2.1.10 gives the number of outstanding posts where DAT asks whether the queue is idle. */
static void count_outstanding(struct dapl_queue *queue, DAT_BOOLEAN *count)
{
	DAPL_GUARD(&queue->lock);

	if (count)
		*count = (DAT_BOOLEAN)dapl_queue_occupancy(queue);
}

DAT_RETURN dapl_ep_get_status(DAT_EP_HANDLE handle, DAT_EP_STATE *state, DAT_BOOLEAN *receives,
			      DAT_BOOLEAN *requests)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (state)
		*state = ep->state;
	count_outstanding(&ep->receives, receives);
	count_outstanding(&ep->requests, requests);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_ep_reset(DAT_EP_HANDLE handle)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);

	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));
	const struct dapl_ep_config config = ep->config;

	if (ep->state == DAT_EP_STATE_UNCONNECTED)
		return DAT_SUCCESS;
	if (ep->state != DAT_EP_STATE_DISCONNECTED)
		return dapl_ep_state_error(ep);

	const DAT_RETURN status = dapl_ep_configure(ep, &config);

	if (!status)
		dapl_ep_init_connection(ep);
	return status;
}

void dapl_ep_destroy(struct dapl_object *object)
{
	struct dapl_ep *const ep = container_of(object, struct dapl_ep, object);

	dapl_resolutions_abort(ep);
	dapl_ep_abort(ep);
	dapl_ep_unconfigure(ep);
	dapl_count(object->ia, DCNT_IA_EP_FREE);
	dapl_object_destroy(object);
}

DAT_RETURN dapl_ep_free(DAT_EP_HANDLE handle)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);

	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));

	if (is_promised(ep))
		return dapl_ep_state_error(ep);
	dapl_ep_destroy(&ep->object);
	return DAT_SUCCESS;
}
