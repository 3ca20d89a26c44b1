/* SPDX-License-Identifier: BSD-2-Clause */
/* The calls that differ between the versions only in their status. */
#include "dat/compat/compat.h"

DAT1_CALL(dat_cno_create, DAT_IA_HANDLE ia, DAT_OS_WAIT_PROXY_AGENT agent, DAT_CNO_HANDLE *cno)
{
	return dat1_status(v2_dat_cno_create(ia, agent, cno));
}

DAT1_CALL(dat_cno_free, DAT_CNO_HANDLE cno)
{
	return dat1_status(v2_dat_cno_free(cno));
}

DAT1_CALL(dat_cno_modify_agent, DAT_CNO_HANDLE cno, DAT_OS_WAIT_PROXY_AGENT agent)
{
	return dat1_status(v2_dat_cno_modify_agent(cno, agent));
}

DAT1_CALL(dat_cno_wait, DAT_CNO_HANDLE cno, DAT_TIMEOUT timeout, DAT_EVD_HANDLE *evd)
{
	return dat1_status(v2_dat_cno_wait(cno, timeout, evd));
}

DAT1_CALL(dat_cr_accept, DAT_CR_HANDLE cr, DAT_EP_HANDLE ep, DAT_COUNT private_data_size,
	  DAT_PVOID private_data)
{
	return dat1_status(v2_dat_cr_accept(cr, ep, private_data_size, private_data));
}

DAT1_CALL(dat_cr_handoff, DAT_CR_HANDLE cr, DAT_CONN_QUAL qualifier)
{
	return dat1_status(v2_dat_cr_handoff(cr, qualifier));
}

DAT1_CALL(dat_cr_query, DAT_CR_HANDLE cr, DAT_CR_PARAM_MASK mask, DAT_CR_PARAM *param)
{
	return dat1_status(v2_dat_cr_query(cr, mask, param));
}

DAT1_CALL(dat_ep_connect, DAT_EP_HANDLE ep, DAT_IA_ADDRESS_PTR address, DAT_CONN_QUAL qualifier,
	  DAT_TIMEOUT timeout, DAT_COUNT private_data_size, DAT_PVOID private_data, DAT_QOS qos,
	  DAT_CONNECT_FLAGS flags)
{
	return dat1_status(v2_dat_ep_connect(ep, address, qualifier, timeout, private_data_size,
					     private_data, qos, flags));
}

DAT1_CALL(dat_ep_disconnect, DAT_EP_HANDLE ep, DAT_CLOSE_FLAGS flags)
{
	return dat1_status(v2_dat_ep_disconnect(ep, flags));
}

DAT1_CALL(dat_ep_dup_connect, DAT_EP_HANDLE ep, DAT_EP_HANDLE connected, DAT_TIMEOUT timeout,
	  DAT_COUNT private_data_size, DAT_PVOID private_data, DAT_QOS qos)
{
	return dat1_status(v2_dat_ep_dup_connect(ep, connected, timeout, private_data_size,
						 private_data, qos));
}

DAT1_CALL(dat_ep_free, DAT_EP_HANDLE ep)
{
	return dat1_status(v2_dat_ep_free(ep));
}

DAT1_CALL(dat_ep_recv_query, DAT_EP_HANDLE ep, DAT_COUNT *allocated, DAT_COUNT *span)
{
	return dat1_status(v2_dat_ep_recv_query(ep, allocated, span));
}

DAT1_CALL(dat_ep_reset, DAT_EP_HANDLE ep)
{
	return dat1_status(v2_dat_ep_reset(ep));
}

DAT1_CALL(dat_ep_set_watermark, DAT_EP_HANDLE ep, DAT_COUNT soft_limit, DAT_COUNT hard_limit)
{
	return dat1_status(v2_dat_ep_set_watermark(ep, soft_limit, hard_limit));
}

DAT1_CALL(dat_evd_clear_unwaitable, DAT_EVD_HANDLE evd)
{
	return dat1_status(v2_dat_evd_clear_unwaitable(evd));
}

DAT1_CALL(dat_evd_create, DAT_IA_HANDLE ia, DAT_COUNT min_length, DAT_CNO_HANDLE cno,
	  DAT_EVD_FLAGS flags, DAT_EVD_HANDLE *evd)
{
	return dat1_status(v2_dat_evd_create(ia, min_length, cno, flags, evd));
}

DAT1_CALL(dat_evd_disable, DAT_EVD_HANDLE evd)
{
	return dat1_status(v2_dat_evd_disable(evd));
}

DAT1_CALL(dat_evd_enable, DAT_EVD_HANDLE evd)
{
	return dat1_status(v2_dat_evd_enable(evd));
}

DAT1_CALL(dat_evd_free, DAT_EVD_HANDLE evd)
{
	return dat1_status(v2_dat_evd_free(evd));
}

DAT1_CALL(dat_evd_modify_cno, DAT_EVD_HANDLE evd, DAT_CNO_HANDLE cno)
{
	return dat1_status(v2_dat_evd_modify_cno(evd, cno));
}

DAT1_CALL(dat_evd_query, DAT_EVD_HANDLE evd, DAT_EVD_PARAM_MASK mask, DAT_EVD_PARAM *param)
{
	return dat1_status(v2_dat_evd_query(evd, mask, param));
}

DAT1_CALL(dat_evd_resize, DAT_EVD_HANDLE evd, DAT_COUNT min_length)
{
	return dat1_status(v2_dat_evd_resize(evd, min_length));
}

DAT1_CALL(dat_evd_set_unwaitable, DAT_EVD_HANDLE evd)
{
	return dat1_status(v2_dat_evd_set_unwaitable(evd));
}

DAT1_CALL(dat_get_consumer_context, DAT_HANDLE handle, DAT_CONTEXT *context)
{
	return dat1_status(v2_dat_get_consumer_context(handle, context));
}

DAT1_CALL(dat_get_handle_type, DAT_HANDLE handle, DAT_HANDLE_TYPE *type)
{
	return dat1_status(v2_dat_get_handle_type(handle, type));
}

DAT1_CALL(dat_ia_close, DAT_IA_HANDLE ia, DAT_CLOSE_FLAGS flags)
{
	return dat1_status(v2_dat_ia_close(ia, flags));
}

DAT1_CALL(dat_lmr_free, DAT_LMR_HANDLE lmr)
{
	return dat1_status(v2_dat_lmr_free(lmr));
}

DAT1_CALL(dat_psp_create, DAT_IA_HANDLE ia, DAT_CONN_QUAL qualifier, DAT_EVD_HANDLE evd,
	  DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *psp)
{
	return dat1_status(v2_dat_psp_create(ia, qualifier, evd, flags, psp));
}

DAT1_CALL(dat_psp_create_any, DAT_IA_HANDLE ia, DAT_CONN_QUAL *qualifier, DAT_EVD_HANDLE evd,
	  DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *psp)
{
	return dat1_status(v2_dat_psp_create_any(ia, qualifier, evd, flags, psp));
}

DAT1_CALL(dat_psp_free, DAT_PSP_HANDLE psp)
{
	return dat1_status(v2_dat_psp_free(psp));
}

DAT1_CALL(dat_psp_query, DAT_PSP_HANDLE psp, DAT_PSP_PARAM_MASK mask, DAT_PSP_PARAM *param)
{
	return dat1_status(v2_dat_psp_query(psp, mask, param));
}

DAT1_CALL(dat_pz_create, DAT_IA_HANDLE ia, DAT_PZ_HANDLE *pz)
{
	return dat1_status(v2_dat_pz_create(ia, pz));
}

DAT1_CALL(dat_pz_free, DAT_PZ_HANDLE pz)
{
	return dat1_status(v2_dat_pz_free(pz));
}

DAT1_CALL(dat_pz_query, DAT_PZ_HANDLE pz, DAT_PZ_PARAM_MASK mask, DAT_PZ_PARAM *param)
{
	return dat1_status(v2_dat_pz_query(pz, mask, param));
}

DAT1_CALL(dat_rmr_create, DAT_PZ_HANDLE pz, DAT_RMR_HANDLE *rmr)
{
	return dat1_status(v2_dat_rmr_create(pz, rmr));
}

DAT1_CALL(dat_rmr_free, DAT_RMR_HANDLE rmr)
{
	return dat1_status(v2_dat_rmr_free(rmr));
}

DAT1_CALL(dat_rsp_create, DAT_IA_HANDLE ia, DAT_CONN_QUAL qualifier, DAT_EP_HANDLE ep,
	  DAT_EVD_HANDLE evd, DAT_RSP_HANDLE *rsp)
{
	return dat1_status(v2_dat_rsp_create(ia, qualifier, ep, evd, rsp));
}

DAT1_CALL(dat_rsp_free, DAT_RSP_HANDLE rsp)
{
	return dat1_status(v2_dat_rsp_free(rsp));
}

DAT1_CALL(dat_rsp_query, DAT_RSP_HANDLE rsp, DAT_RSP_PARAM_MASK mask, DAT_RSP_PARAM *param)
{
	return dat1_status(v2_dat_rsp_query(rsp, mask, param));
}

DAT1_CALL(dat_set_consumer_context, DAT_HANDLE handle, DAT_CONTEXT context)
{
	return dat1_status(v2_dat_set_consumer_context(handle, context));
}

DAT1_CALL(dat_srq_create, DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_SRQ_ATTR *attr,
	  DAT_SRQ_HANDLE *srq)
{
	return dat1_status(v2_dat_srq_create(ia, pz, attr, srq));
}

DAT1_CALL(dat_srq_free, DAT_SRQ_HANDLE srq)
{
	return dat1_status(v2_dat_srq_free(srq));
}

DAT1_CALL(dat_srq_resize, DAT_SRQ_HANDLE srq, DAT_COUNT max_recv_dtos)
{
	return dat1_status(v2_dat_srq_resize(srq, max_recv_dtos));
}

DAT1_CALL(dat_srq_set_lw, DAT_SRQ_HANDLE srq, DAT_COUNT low_watermark)
{
	return dat1_status(v2_dat_srq_set_lw(srq, low_watermark));
}
