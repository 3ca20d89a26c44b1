/* SPDX-License-Identifier: BSD-2-Clause */
/* Unpacks the arguments of each IB extension. */
#include "dapl/extension.h"

#include "dapl/attributes.h"
#include "dapl/resolution.h"

static const struct dapl_capabilities *capabilities_of(const struct dapl_ep *ep)
{
	return &dapl_device_of(&ep->object)->capabilities;
}

static DAT_RETURN post_atomic(struct dapl_ep *ep, DAT_IB_DTOS operation, va_list arguments)
{
	struct dapl_request request = { .operation = (uint16_t)operation, .segment_count = 1 };

	request.compare_or_add = va_arg(arguments, DAT_UINT64);
	if (operation == DAT_IB_DTO_CMP_SWAP)
		request.swap = va_arg(arguments, DAT_UINT64);

	const DAT_LMR_TRIPLET *const result = va_arg(arguments, DAT_LMR_TRIPLET *);
	const DAT_DTO_COOKIE cookie = va_arg(arguments, DAT_DTO_COOKIE);
	const DAT_RMR_TRIPLET *const remote = va_arg(arguments, DAT_RMR_TRIPLET *);
	const DAT_COMPLETION_FLAGS flags = va_arg(arguments, DAT_COMPLETION_FLAGS);

	if (!capabilities_of(ep)->atomics)
		return DAPL_NOT_SUPPORTED;
	if (!result || (remote && remote->virtual_address % sizeof(uint64_t)))
		return DAPL_ERROR(DAT_INVALID_PARAMETER, DAT_NO_SUBTYPE);
	if (result->segment_length < sizeof(uint64_t))
		return DAPL_ERROR(DAT_LENGTH_ERROR, DAT_NO_SUBTYPE);

	/* Devices differ on whether a longer buffer will do. */
	DAT_LMR_TRIPLET segment = *result;

	segment.segment_length = sizeof(uint64_t);
	request.segments = &segment;
	return dapl_ep_post_request(ep, &request, cookie, remote, flags);
}

static DAT_RETURN post_write_with_immediate(struct dapl_ep *ep, va_list arguments)
{
	struct dapl_request request = { .operation = DAT_IB_DTO_RDMA_WRITE_IMMED };

	request.segment_count = (uint32_t)va_arg(arguments, DAT_COUNT);
	request.segments = va_arg(arguments, DAT_LMR_TRIPLET *);

	const DAT_DTO_COOKIE cookie = va_arg(arguments, DAT_DTO_COOKIE);
	const DAT_RMR_TRIPLET *const remote = va_arg(arguments, DAT_RMR_TRIPLET *);

	request.immediate = va_arg(arguments, DAT_UINT32);
	if (!capabilities_of(ep)->immediates)
		return DAPL_NOT_SUPPORTED;
	return dapl_ep_post_request(ep, &request, cookie, remote,
				    va_arg(arguments, DAT_COMPLETION_FLAGS));
}

static DAT_RETURN post_datagram(struct dapl_ep *ep, va_list arguments)
{
	struct dapl_request request = { .operation = DAT_IB_DTO_SEND_UD };

	request.segment_count = (uint32_t)va_arg(arguments, DAT_COUNT);
	request.segments = va_arg(arguments, DAT_LMR_TRIPLET *);
	request.destination = va_arg(arguments, DAT_IB_ADDR_HANDLE *);

	const DAT_DTO_COOKIE cookie = va_arg(arguments, DAT_DTO_COOKIE);

	if (!request.destination || !request.destination->ah)
		return DAPL_BAD_ARGUMENT(4);
	if (!ep->qp)
		return DAPL_BAD_STATE(DAT_INVALID_STATE_EP_PZ);
	return dapl_ep_post_request(ep, &request, cookie, NULL,
				    va_arg(arguments, DAT_COMPLETION_FLAGS));
}

static DAT_RETURN forget_resolution(struct dapl_ep *ep, va_list arguments)
{
	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));

	return dapl_resolution_forget(ep, va_arg(arguments, DAT_CONTEXT));
}

/*
 * Peers on one port share a handle, so it is destroyed with the EP. DAPL 2.1.10's UCM does the
 * same, and its consumers may go on using a handle that they have freed.
 */
static DAT_RETURN release_destination(va_list arguments)
{
	const DAT_IB_ADDR_HANDLE *const destination = va_arg(arguments, DAT_IB_ADDR_HANDLE *);

	return destination && destination->ah ? DAT_SUCCESS : DAPL_BAD_ARGUMENT(2);
}

static DAT_RETURN datagram_operation(DAT_HANDLE handle, DAT_EXTENDED_OP operation,
				     va_list arguments)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (ep && !capabilities_of(ep)->datagrams)
		return DAPL_NOT_SUPPORTED;
	if (!ep || !dapl_ep_is_for_datagrams(ep))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (operation == DAT_IB_UD_SEND_OP)
		return post_datagram(ep, arguments);
	return operation == DAT_IB_UD_CM_FREE_OP ? forget_resolution(ep, arguments)
						 : release_destination(arguments);
}

/* libdat2 has taken the IA's name from the arguments, and passes it as the handle. */
static DAT_RETURN open_query(DAT_NAME_PTR name, va_list arguments)
{
	DAT_IA_HANDLE *const handle = va_arg(arguments, DAT_IA_HANDLE *);
	const DAT_IA_ATTR_MASK ia_mask = va_arg(arguments, DAT_IA_ATTR_MASK);
	DAT_IA_ATTR *const ia_attributes = va_arg(arguments, DAT_IA_ATTR *);
	const DAT_PROVIDER_ATTR_MASK provider_mask = va_arg(arguments, DAT_PROVIDER_ATTR_MASK);
	DAT_PROVIDER_ATTR *const provider_attributes = va_arg(arguments, DAT_PROVIDER_ATTR *);
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	DAT_RETURN status = dapl_ia_open(name, 1, &async_evd, handle);

	if (status)
		return status;
	status = dapl_ia_query(*handle, NULL, ia_mask, ia_attributes, provider_mask,
			       provider_attributes);
	if (status)
		dapl_ia_close(*handle, DAT_CLOSE_ABRUPT_FLAG);
	return status;
}

DAT_RETURN dapl_extensions(DAT_HANDLE handle, DAT_EXTENDED_OP operation, va_list arguments)
{
	struct dapl_ep *ep;

	switch (operation) {
	case DAT_IB_OPEN_QUERY_OP:
		return open_query(handle, arguments);
	case DAT_IB_CLOSE_QUERY_OP:
		return dapl_ia_close(handle, DAT_CLOSE_ABRUPT_FLAG);
	case DAT_IB_FETCH_AND_ADD_OP:
	case DAT_IB_CMP_AND_SWAP_OP:
	case DAT_IB_RDMA_WRITE_IMMED_OP:
		ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);
		if (!ep)
			return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
		if (operation == DAT_IB_RDMA_WRITE_IMMED_OP)
			return post_write_with_immediate(ep, arguments);
		return post_atomic(ep,
				   operation == DAT_IB_CMP_AND_SWAP_OP ? DAT_IB_DTO_CMP_SWAP
								       : DAT_IB_DTO_FETCH_ADD,
				   arguments);
	case DAT_IB_UD_SEND_OP:
	case DAT_IB_UD_CM_FREE_OP:
	case DAT_IB_UD_AH_FREE_OP:
		return datagram_operation(handle, operation, arguments);
	case DAT_IB_QUERY_COUNTERS_OP:
	case DAT_IB_PRINT_COUNTERS_OP:
	case DAT_IB_START_COUNTERS_OP:
	case DAT_IB_STOP_COUNTERS_OP:
		return dapl_counters_operate(handle, operation, arguments);
	/* They are offloads to a switch, which verbs gives no way to reach. */
	case DAT_IB_COLLECTIVE_CREATE_MEMBER_OP ... DAT_IB_COLLECTIVE_BARRIER_OP:
		return DAPL_NOT_SUPPORTED;
	default:
		return DAT_NOT_IMPLEMENTED;
	}
}
