/* SPDX-License-Identifier: BSD-2-Clause */
/* The calls on endpoints, SRQs and requests whose arguments differ. */
#include "dat/compat/compat.h"

/* The members of an endpoint's attributes that keep their type. */
#define COPY_SHARED_ATTRIBUTES() \
	(COPY(qos), COPY(recv_completion_flags), COPY(request_completion_flags), \
	 COPY(max_recv_dtos), COPY(max_request_dtos), COPY(max_recv_iov), COPY(max_request_iov), \
	 COPY(max_rdma_read_in), COPY(max_rdma_read_out), COPY(srq_soft_hw), \
	 COPY(max_rdma_read_iov), COPY(max_rdma_write_iov), COPY(ep_transport_specific_count), \
	 COPY(ep_transport_specific), COPY(ep_provider_specific_count), \
	 COPY(ep_provider_specific))

#define COPY_OBJECTS() \
	(COPY(pz_handle), COPY(recv_evd_handle), COPY(request_evd_handle), \
	 COPY(connect_evd_handle), COPY(srq_handle))

/* DAT 1.2 has one service type. The next numbers are DAT 2.0's extensions. */
#define NO_SERVICE_TYPE ((DAT_SERVICE_TYPE)INT32_MAX)

enum {
	OLD_SRQ_STATE_OPERATIONAL,
	OLD_SRQ_STATE_ERROR,
};

static const DAT_EP_ATTR *new_attributes(DAT_EP_ATTR *to, const struct dat1_ep_attr *from)
{
	if (!from)
		return NULL;
	to->service_type =
		from->service_type == DAT_SERVICE_TYPE_RC ? DAT_SERVICE_TYPE_RC : NO_SERVICE_TYPE;
	to->max_message_size = dat1_saturate(from->max_message_size);
	to->max_rdma_size = dat1_saturate(from->max_rdma_size);
	COPY_SHARED_ATTRIBUTES();
	return to;
}

static void old_attributes(struct dat1_ep_attr *to, const DAT_EP_ATTR *from)
{
	COPY(service_type);
	COPY(max_message_size);
	COPY(max_rdma_size);
	COPY_SHARED_ATTRIBUTES();
}

/* The bit of DAT_EP_FIELD_COMM is taken from the one that DAT 1.2 leaves unused. */
static DAT_EP_PARAM_MASK new_mask(DAT_UINT64 mask)
{
	const DAT_UINT64 unused = DAT_EP_FIELD_SRQ_HANDLE;

	return dat1_spread_mask(mask & (unused - 1), DAT_EP_FIELD_COMM, 1) |
	       (mask & unused ? DAT_EP_FIELD_COMM : 0) | (mask & ~(2 * unused - 1));
}

static DAT_EP_STATE old_state(DAT_EP_STATE state)
{
	return state >= DAT_EP_STATE_CONNECTED_SINGLE_PATH ? DAT_EP_STATE_CONNECTED : state;
}

DAT1_CALL(dat_ep_create, DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE recv_evd,
	  DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd, const struct dat1_ep_attr *attr,
	  DAT_EP_HANDLE *ep)
{
	DAT_EP_ATTR room;

	return dat1_status(v2_dat_ep_create(ia, pz, recv_evd, request_evd, connect_evd,
					    new_attributes(&room, attr), ep));
}

DAT1_CALL(dat_ep_create_with_srq, DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE recv_evd,
	  DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd, DAT_SRQ_HANDLE srq,
	  const struct dat1_ep_attr *attr, DAT_EP_HANDLE *ep)
{
	DAT_EP_ATTR room;

	return dat1_status(v2_dat_ep_create_with_srq(ia, pz, recv_evd, request_evd, connect_evd,
						     srq, new_attributes(&room, attr), ep));
}

DAT1_CALL(dat_ep_query, DAT_EP_HANDLE ep, DAT_UINT64 mask, struct dat1_ep_param *to)
{
	DAT_EP_PARAM param = { 0 }, *from = &param;
	DAT_RETURN status = v2_dat_ep_query(ep, new_mask(mask), to ? from : NULL);

	if (status != DAT_SUCCESS || !to)
		return dat1_status(status);
	COPY(ia_handle);
	to->ep_state = old_state(from->ep_state);
	COPY(local_ia_address_ptr);
	COPY(local_port_qual);
	COPY(remote_ia_address_ptr);
	COPY(remote_port_qual);
	COPY_OBJECTS();
	old_attributes(&to->ep_attr, &from->ep_attr);
	return DAT_SUCCESS;
}

DAT1_CALL(dat_ep_modify, DAT_EP_HANDLE ep, DAT_UINT64 mask, const struct dat1_ep_param *from)
{
	DAT_EP_PARAM param = { 0 }, *to = &param;

	if (from) {
		COPY_OBJECTS();
		new_attributes(&to->ep_attr, &from->ep_attr);
	}
	return dat1_status(v2_dat_ep_modify(ep, new_mask(mask), from ? to : NULL));
}

/* libdat2 gives counts of outstanding DTOs, as OFED DAPL's does. DAT 1.2 gave what the names say.
 */
DAT1_CALL(dat_ep_get_status, DAT_EP_HANDLE ep, DAT_EP_STATE *state, DAT_BOOLEAN *recv_idle,
	  DAT_BOOLEAN *request_idle)
{
	DAT_BOOLEAN receives, requests;
	DAT_RETURN status = v2_dat_ep_get_status(ep, state, &receives, &requests);

	if (status != DAT_SUCCESS)
		return dat1_status(status);
	if (state)
		*state = old_state(*state);
	if (recv_idle)
		*recv_idle = receives ? DAT_FALSE : DAT_TRUE;
	if (request_idle)
		*request_idle = requests ? DAT_FALSE : DAT_TRUE;
	return DAT_SUCCESS;
}

DAT1_CALL(dat_srq_query, DAT_SRQ_HANDLE srq, DAT_SRQ_PARAM_MASK mask, DAT_SRQ_PARAM *param)
{
	DAT_RETURN status = v2_dat_srq_query(srq, mask, param);

	if (status == DAT_SUCCESS && param)
		param->srq_state = (DAT_SRQ_STATE)(param->srq_state == DAT_SRQ_STATE_OPERATIONAL
							   ? OLD_SRQ_STATE_OPERATIONAL
							   : OLD_SRQ_STATE_ERROR);
	return dat1_status(status);
}

DAT1_CALL(dat_cr_reject, DAT_CR_HANDLE cr)
{
	return dat1_status(v2_dat_cr_reject(cr, 0, NULL));
}
