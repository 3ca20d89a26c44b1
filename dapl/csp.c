/* SPDX-License-Identifier: BSD-2-Clause */
/* DAT's common model: listening and connecting by a socket address, whose port is the real one. */
#include "dapl/log.h"
#include "dapl/sp.h"

/* Unlike an IA address, this one keeps its port. */
static DAT_RETURN import(const struct sockaddr *given, union dapl_address *address)
{
	in_port_t port;

	if (!given)
		return DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_MALFORMED);
	if (!dapl_address_import(given, address))
		return DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_UNSUPPORTED);
	memcpy(&port, (const char *)given + dapl_address_port_offset(), sizeof(port));
	if (!port)
		return dapl_fail(DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_MALFORMED),
				 "address %s has no port", dapl_address_text(address).text);
	*address = dapl_address_with_port(address, ntohs(port));
	return DAT_SUCCESS;
}

static DAT_CONN_QUAL qualifier_of(const union dapl_address *address)
{
	return (uint16_t)(dapl_address_port(address) - dapl_manager.port_offset);
}

static bool is_supported(const DAT_COMM *comm, const union dapl_address *own)
{
	return comm->domain == own->any.sa_family && comm->type == SOCK_STREAM &&
	       (comm->protocol == 0 || comm->protocol == IPPROTO_TCP);
}

static bool is_own_or_any(const union dapl_address *address, const union dapl_address *own)
{
	const union dapl_address any = { .in6.sin6_family = own->any.sa_family };
	const struct in6_addr host = dapl_address_as_ipv6(address),
			      owns = dapl_address_as_ipv6(own),
			      wildcard = dapl_address_as_ipv6(&any);

	return IN6_ARE_ADDR_EQUAL(&host, &owns) || IN6_ARE_ADDR_EQUAL(&host, &wildcard);
}

DAT_RETURN dapl_csp_create(DAT_IA_HANDLE ia_handle, DAT_COMM *comm, DAT_IA_ADDRESS_PTR address,
			   DAT_EVD_HANDLE evd, DAT_CSP_HANDLE *handle)
{
	struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);
	union dapl_address asked = {};
	struct dapl_sp *sp;

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (!comm)
		return DAPL_BAD_ARGUMENT(2);
	if (!handle)
		return DAPL_BAD_ARGUMENT(5);

	const union dapl_address *const own = &ia->device->address;

	if (!is_supported(comm, own))
		return DAPL_ERROR(DAT_COMM_NOT_SUPPORTED, DAT_NO_SUBTYPE);

	DAT_RETURN status = import(address, &asked);

	if (status)
		return status;
	if (!is_own_or_any(&asked, own))
		return dapl_fail(DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_UNREACHABLE),
				 "cannot listen on %s: the adapter's address is %s",
				 dapl_address_text(&asked).text, dapl_address_text(own).text);

	DAPL_DEVICE_GUARD(ia->device);

	status = dapl_sp_listen(ia, DAT_HANDLE_TYPE_CSP, qualifier_of(&asked), evd, &sp);
	if (status == DAT_CONN_QUAL_IN_USE)
		return DAPL_ERROR(DAT_PORT_IN_USE, DAT_NO_SUBTYPE);
	if (status)
		return status;
	sp->comm = *comm;
	sp->address = dapl_address_with_port(own, dapl_address_port(&asked));
	*handle = sp;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_csp_query(DAT_CSP_HANDLE handle, DAPL_UNUSED DAT_CSP_PARAM_MASK mask,
			  DAT_CSP_PARAM *parameters)
{
	struct dapl_sp *const sp = dapl_object_from(handle, DAT_HANDLE_TYPE_CSP);

	if (!sp)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CSP);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);
	*parameters = (DAT_CSP_PARAM){ .ia_handle = dapl_ia_handle(sp->object.ia),
				       .comm = &sp->comm,
				       .address_ptr = &sp->address.any,
				       .evd_handle = sp->evd };
	return DAT_SUCCESS;
}

DAT_RETURN dapl_ep_common_connect(DAT_EP_HANDLE handle, DAT_IA_ADDRESS_PTR address,
				  DAT_TIMEOUT timeout, DAT_COUNT size, DAT_PVOID bytes)
{
	union dapl_address peer = {};

	if (!dapl_object_from(handle, DAT_HANDLE_TYPE_EP))
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_EP);
	if (!timeout)
		return DAPL_BAD_ARGUMENT(3);
	if (!dapl_private_data_is_valid(size, bytes, dapl_manager.connect_data))
		return DAPL_BAD_ARGUMENT(4);

	const DAT_RETURN status = import(address, &peer);

	if (status)
		return status;
	return dapl_ep_connect(handle, address, qualifier_of(&peer), timeout, size, bytes,
			       DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG);
}
