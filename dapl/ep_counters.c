/* SPDX-License-Identifier: BSD-2-Clause */
/* Which counters an endpoint's events go to. */
#include "dapl/ep.h"

void dapl_ep_count_outcome(struct dapl_ep *ep, DAT_EVENT_NUMBER outcome, bool active)
{
	struct dapl_ia *const ia = ep->object.ia;

	dapl_count(ep->config.connect_evd, DCNT_EVD_CONN_CALLBACK);
	switch (outcome) {
	case DAT_CONNECTION_EVENT_ESTABLISHED:
		if (active)
			dapl_count(ia, DCNT_IA_CM_REP_RX);
		dapl_count(ia, active ? DCNT_IA_CM_RTU_TX : DCNT_IA_CM_RTU_RX);
		if (dapl_ep_is_for_datagrams(ep))
			dapl_count(ia, DCNT_IA_CM_AH_RESOLVED);
		else
			dapl_count(ia, active ? DCNT_IA_CM_ACTIVE_EST : DCNT_IA_CM_PASSIVE_EST);
		break;
	case DAT_CONNECTION_EVENT_PEER_REJECTED:
		dapl_count(ia, DCNT_IA_CM_USER_REJ_RX);
		break;
	case DAT_CONNECTION_EVENT_NON_PEER_REJECTED:
		dapl_count(ia, DCNT_IA_CM_ERR_REJ_RX);
		break;
	case DAT_CONNECTION_EVENT_TIMED_OUT:
		dapl_count(ia, DCNT_IA_CM_ERR_TIMEOUT);
		break;
	case DAT_CONNECTION_EVENT_DISCONNECTED:
		break;
	default:
		dapl_count(ia, DCNT_IA_CM_ERR);
	}
}

/* The counter of bytes follows that of transfers. */
void dapl_ep_count_transfer(struct dapl_ep *ep, DAT_EP_COUNTERS counter, uint64_t bytes)
{
	dapl_count(ep, counter);
	dapl_count_many(&ep->counters[counter + 1], bytes);
}

DAPL_COLD void dapl_ep_count_arrival(struct dapl_ep *ep, const DAT_EVENT *event)
{
	const DAT_DTO_COMPLETION_EVENT_DATA *const dto =
		&event->event_data.dto_completion_event_data;

	if (!ep || dto->status != DAT_DTO_SUCCESS)
		return;
	switch ((int)dto->operation) {
	case DAT_DTO_RECEIVE:
	case DAT_DTO_RECEIVE_WITH_INVALIDATE:
		dapl_ep_count_transfer(ep, DCNT_EP_RECV, dto->transfered_length);
		break;
	case DAT_IB_DTO_RECV_UD:
	case DAT_IB_DTO_RECV_UD_IMMED:
		dapl_ep_count_transfer(ep, DCNT_EP_RECV_UD, dto->transfered_length);
		break;
	case DAT_IB_DTO_RECV_MSG_IMMED:
		dapl_ep_count_transfer(ep, DCNT_EP_RECV_IMM, dto->transfered_length);
		break;
	case DAT_IB_DTO_RECV_IMMED:
		dapl_ep_count_transfer(ep, DCNT_EP_RECV_RDMA_IMM, dto->transfered_length);
		break;
	default:
		break;
	}
}
