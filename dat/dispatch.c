/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Passes each call to the provider that owns its handle. For every handle but an IA's, that is one
 * comparison and a jump. The provider checks the handle's type, and all other arguments.
 */
#include "common/status.h"
#include "dat/handle.h"

#define FORWARD(call, fault, handle, ...) \
	(dat_is_object(handle) ? DAT_SLOT(handle, call)(handle, ##__VA_ARGS__) \
			       : dat_bad_handle(fault))

/* The same, once `translate` has turned the handle into an object or NULL. */
#define FORWARD_THROUGH(translate, call, fault, handle, ...) \
	({ \
		void *object = translate(handle); \
		FORWARD(call, fault, object, __VA_ARGS__); \
	})

#define FORWARD_IA(call, ...) \
	FORWARD_THROUGH(dat_handle_to_ia, call, DAT_INVALID_HANDLE_IA, __VA_ARGS__)
#define FORWARD_ANY(call, ...) \
	FORWARD_THROUGH(dat_handle_to_object, call, DAT_INVALID_HANDLE1, __VA_ARGS__)

/* The subtypes have no plain "EVD". Consumers get this one from OFED DAPL. */
#define INVALID_HANDLE_EVD DAT_INVALID_HANDLE_EVD_REQUEST

DAT_RETURN dat_get_handle_type(DAT_HANDLE handle, DAT_HANDLE_TYPE *type)
{
	return FORWARD_ANY(get_handle_type, handle, type);
}

DAT_RETURN dat_get_consumer_context(DAT_HANDLE handle, DAT_CONTEXT *context)
{
	return FORWARD_ANY(get_consumer_context, handle, context);
}

DAT_RETURN dat_set_consumer_context(DAT_HANDLE handle, DAT_CONTEXT context)
{
	return FORWARD_ANY(set_consumer_context, handle, context);
}

DAT_RETURN dat_ia_query(DAT_IA_HANDLE ia, DAT_EVD_HANDLE *async_evd, DAT_IA_ATTR_MASK ia_mask,
			DAT_IA_ATTR *ia_attr, DAT_PROVIDER_ATTR_MASK provider_mask,
			DAT_PROVIDER_ATTR *provider_attr)
{
	return FORWARD_IA(ia_query, ia, async_evd, ia_mask, ia_attr, provider_mask, provider_attr);
}

DAT_RETURN dat_pz_create(DAT_IA_HANDLE ia, DAT_PZ_HANDLE *pz)
{
	return FORWARD_IA(pz_create, ia, pz);
}

DAT_RETURN dat_pz_query(DAT_PZ_HANDLE pz, DAT_PZ_PARAM_MASK mask, DAT_PZ_PARAM *param)
{
	return FORWARD(pz_query, DAT_INVALID_HANDLE_PZ, pz, mask, param);
}

DAT_RETURN dat_pz_free(DAT_PZ_HANDLE pz)
{
	return FORWARD(pz_free, DAT_INVALID_HANDLE_PZ, pz);
}

DAT_RETURN dat_lmr_create(DAT_IA_HANDLE ia, DAT_MEM_TYPE type, DAT_REGION_DESCRIPTION region,
			  DAT_VLEN length, DAT_PZ_HANDLE pz, DAT_MEM_PRIV_FLAGS privileges,
			  DAT_VA_TYPE va_type, DAT_LMR_HANDLE *lmr, DAT_LMR_CONTEXT *lmr_context,
			  DAT_RMR_CONTEXT *rmr_context, DAT_VLEN *registered_length,
			  DAT_VADDR *registered_address)
{
	return FORWARD_IA(lmr_create, ia, type, region, length, pz, privileges, va_type, lmr,
			  lmr_context, rmr_context, registered_length, registered_address);
}

DAT_RETURN dat_lmr_sync_rdma_read(DAT_IA_HANDLE ia, const DAT_LMR_TRIPLET *segments, DAT_VLEN count)
{
	return FORWARD_IA(lmr_sync_rdma_read, ia, segments, count);
}

DAT_RETURN dat_lmr_sync_rdma_write(DAT_IA_HANDLE ia, const DAT_LMR_TRIPLET *segments,
				   DAT_VLEN count)
{
	return FORWARD_IA(lmr_sync_rdma_write, ia, segments, count);
}

DAT_RETURN dat_lmr_query(DAT_LMR_HANDLE lmr, DAT_LMR_PARAM_MASK mask, DAT_LMR_PARAM *param)
{
	return FORWARD(lmr_query, DAT_INVALID_HANDLE_LMR, lmr, mask, param);
}

DAT_RETURN dat_lmr_free(DAT_LMR_HANDLE lmr)
{
	return FORWARD(lmr_free, DAT_INVALID_HANDLE_LMR, lmr);
}

DAT_RETURN dat_rmr_create(DAT_PZ_HANDLE pz, DAT_RMR_HANDLE *rmr)
{
	return FORWARD(rmr_create, DAT_INVALID_HANDLE_PZ, pz, rmr);
}

DAT_RETURN dat_rmr_create_for_ep(DAT_PZ_HANDLE pz, DAT_RMR_HANDLE *rmr)
{
	return FORWARD(rmr_create_for_ep, DAT_INVALID_HANDLE_PZ, pz, rmr);
}

DAT_RETURN dat_rmr_query(DAT_RMR_HANDLE rmr, DAT_RMR_PARAM_MASK mask, DAT_RMR_PARAM *param)
{
	return FORWARD(rmr_query, DAT_INVALID_HANDLE_RMR, rmr, mask, param);
}

DAT_RETURN dat_rmr_bind(DAT_RMR_HANDLE rmr, DAT_LMR_HANDLE lmr, const DAT_LMR_TRIPLET *range,
			DAT_MEM_PRIV_FLAGS privileges, DAT_VA_TYPE va_type, DAT_EP_HANDLE ep,
			DAT_RMR_COOKIE cookie, DAT_COMPLETION_FLAGS flags, DAT_RMR_CONTEXT *context)
{
	return FORWARD(rmr_bind, DAT_INVALID_HANDLE_RMR, rmr, lmr, range, privileges, va_type, ep,
		       cookie, flags, context);
}

DAT_RETURN dat_rmr_free(DAT_RMR_HANDLE rmr)
{
	return FORWARD(rmr_free, DAT_INVALID_HANDLE_RMR, rmr);
}

DAT_RETURN dat_evd_create(DAT_IA_HANDLE ia, DAT_COUNT min_length, DAT_CNO_HANDLE cno,
			  DAT_EVD_FLAGS flags, DAT_EVD_HANDLE *evd)
{
	return FORWARD_IA(evd_create, ia, min_length, cno, flags, evd);
}

DAT_RETURN dat_evd_dequeue(DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	return FORWARD(evd_dequeue, INVALID_HANDLE_EVD, evd, event);
}

DAT_RETURN dat_evd_post_se(DAT_EVD_HANDLE evd, const DAT_EVENT *event)
{
	return FORWARD(evd_post_se, INVALID_HANDLE_EVD, evd, event);
}

DAT_RETURN dat_evd_resize(DAT_EVD_HANDLE evd, DAT_COUNT min_length)
{
	return FORWARD(evd_resize, INVALID_HANDLE_EVD, evd, min_length);
}

DAT_RETURN dat_evd_query(DAT_EVD_HANDLE evd, DAT_EVD_PARAM_MASK mask, DAT_EVD_PARAM *param)
{
	return FORWARD(evd_query, INVALID_HANDLE_EVD, evd, mask, param);
}

DAT_RETURN dat_evd_wait(DAT_EVD_HANDLE evd, DAT_TIMEOUT timeout, DAT_COUNT threshold,
			DAT_EVENT *event, DAT_COUNT *remaining)
{
	return FORWARD(evd_wait, INVALID_HANDLE_EVD, evd, timeout, threshold, event, remaining);
}

DAT_RETURN dat_evd_set_unwaitable(DAT_EVD_HANDLE evd)
{
	return FORWARD(evd_set_unwaitable, INVALID_HANDLE_EVD, evd);
}

DAT_RETURN dat_evd_clear_unwaitable(DAT_EVD_HANDLE evd)
{
	return FORWARD(evd_clear_unwaitable, INVALID_HANDLE_EVD, evd);
}

DAT_RETURN dat_evd_modify_cno(DAT_EVD_HANDLE evd, DAT_CNO_HANDLE cno)
{
	return FORWARD(evd_modify_cno, INVALID_HANDLE_EVD, evd, cno);
}

DAT_RETURN dat_evd_enable(DAT_EVD_HANDLE evd)
{
	return FORWARD(evd_enable, INVALID_HANDLE_EVD, evd);
}

DAT_RETURN dat_evd_disable(DAT_EVD_HANDLE evd)
{
	return FORWARD(evd_disable, INVALID_HANDLE_EVD, evd);
}

DAT_RETURN dat_evd_free(DAT_EVD_HANDLE evd)
{
	return FORWARD(evd_free, INVALID_HANDLE_EVD, evd);
}

DAT_RETURN dat_cno_create(DAT_IA_HANDLE ia, DAT_OS_WAIT_PROXY_AGENT agent, DAT_CNO_HANDLE *cno)
{
	return FORWARD_IA(cno_create, ia, agent, cno);
}

DAT_RETURN dat_cno_fd_create(DAT_IA_HANDLE ia, DAT_FD *fd, DAT_CNO_HANDLE *cno)
{
	return FORWARD_IA(cno_fd_create, ia, fd, cno);
}

DAT_RETURN dat_cno_modify_agent(DAT_CNO_HANDLE cno, DAT_OS_WAIT_PROXY_AGENT agent)
{
	return FORWARD(cno_modify_agent, DAT_INVALID_HANDLE_CNO, cno, agent);
}

DAT_RETURN dat_cno_query(DAT_CNO_HANDLE cno, DAT_CNO_PARAM_MASK mask, DAT_CNO_PARAM *param)
{
	return FORWARD(cno_query, DAT_INVALID_HANDLE_CNO, cno, mask, param);
}

DAT_RETURN dat_cno_wait(DAT_CNO_HANDLE cno, DAT_TIMEOUT timeout, DAT_EVD_HANDLE *evd)
{
	return FORWARD(cno_wait, DAT_INVALID_HANDLE_CNO, cno, timeout, evd);
}

DAT_RETURN dat_cno_trigger(DAT_CNO_HANDLE cno, DAT_EVD_HANDLE *evd)
{
	return FORWARD(cno_trigger, DAT_INVALID_HANDLE_CNO, cno, evd);
}

DAT_RETURN dat_cno_free(DAT_CNO_HANDLE cno)
{
	return FORWARD(cno_free, DAT_INVALID_HANDLE_CNO, cno);
}

DAT_RETURN dat_ep_create(DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE recv_evd,
			 DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd,
			 const DAT_EP_ATTR *attr, DAT_EP_HANDLE *ep)
{
	return FORWARD_IA(ep_create, ia, pz, recv_evd, request_evd, connect_evd, attr, ep);
}

DAT_RETURN dat_ep_create_with_srq(DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE recv_evd,
				  DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd,
				  DAT_SRQ_HANDLE srq, const DAT_EP_ATTR *attr, DAT_EP_HANDLE *ep)
{
	return FORWARD_IA(ep_create_with_srq, ia, pz, recv_evd, request_evd, connect_evd, srq, attr,
			  ep);
}

DAT_RETURN dat_ep_post_send(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			    DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	return FORWARD(ep_post_send, DAT_INVALID_HANDLE_EP, ep, count, segments, cookie, flags);
}

DAT_RETURN dat_ep_post_send_with_invalidate(DAT_EP_HANDLE ep, DAT_COUNT count,
					    DAT_LMR_TRIPLET *segments, DAT_DTO_COOKIE cookie,
					    DAT_COMPLETION_FLAGS flags, DAT_BOOLEAN invalidate,
					    DAT_RMR_CONTEXT context)
{
	return FORWARD(ep_post_send_with_invalidate, DAT_INVALID_HANDLE_EP, ep, count, segments,
		       cookie, flags, invalidate, context);
}

DAT_RETURN dat_ep_post_recv(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			    DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	return FORWARD(ep_post_recv, DAT_INVALID_HANDLE_EP, ep, count, segments, cookie, flags);
}

DAT_RETURN dat_ep_post_rdma_read(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
				 DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				 DAT_COMPLETION_FLAGS flags)
{
	return FORWARD(ep_post_rdma_read, DAT_INVALID_HANDLE_EP, ep, count, segments, cookie,
		       remote, flags);
}

DAT_RETURN dat_ep_post_rdma_read_to_rmr(DAT_EP_HANDLE ep, const DAT_RMR_TRIPLET *local,
					DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
					DAT_COMPLETION_FLAGS flags)
{
	return FORWARD(ep_post_rdma_read_to_rmr, DAT_INVALID_HANDLE_EP, ep, local, cookie, remote,
		       flags);
}

DAT_RETURN dat_ep_post_rdma_write(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
				  DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				  DAT_COMPLETION_FLAGS flags)
{
	return FORWARD(ep_post_rdma_write, DAT_INVALID_HANDLE_EP, ep, count, segments, cookie,
		       remote, flags);
}

DAT_RETURN dat_ep_query(DAT_EP_HANDLE ep, DAT_EP_PARAM_MASK mask, DAT_EP_PARAM *param)
{
	return FORWARD(ep_query, DAT_INVALID_HANDLE_EP, ep, mask, param);
}

DAT_RETURN dat_ep_modify(DAT_EP_HANDLE ep, DAT_EP_PARAM_MASK mask, const DAT_EP_PARAM *param)
{
	return FORWARD(ep_modify, DAT_INVALID_HANDLE_EP, ep, mask, param);
}

DAT_RETURN dat_ep_recv_query(DAT_EP_HANDLE ep, DAT_COUNT *allocated, DAT_COUNT *span)
{
	return FORWARD(ep_recv_query, DAT_INVALID_HANDLE_EP, ep, allocated, span);
}

DAT_RETURN dat_ep_set_watermark(DAT_EP_HANDLE ep, DAT_COUNT soft_limit, DAT_COUNT hard_limit)
{
	return FORWARD(ep_set_watermark, DAT_INVALID_HANDLE_EP, ep, soft_limit, hard_limit);
}

DAT_RETURN dat_ep_get_status(DAT_EP_HANDLE ep, DAT_EP_STATE *state, DAT_BOOLEAN *recv_idle,
			     DAT_BOOLEAN *request_idle)
{
	return FORWARD(ep_get_status, DAT_INVALID_HANDLE_EP, ep, state, recv_idle, request_idle);
}

DAT_RETURN dat_ep_connect(DAT_EP_HANDLE ep, DAT_IA_ADDRESS_PTR address, DAT_CONN_QUAL qualifier,
			  DAT_TIMEOUT timeout, DAT_COUNT private_data_size, DAT_PVOID private_data,
			  DAT_QOS qos, DAT_CONNECT_FLAGS flags)
{
	return FORWARD(ep_connect, DAT_INVALID_HANDLE_EP, ep, address, qualifier, timeout,
		       private_data_size, private_data, qos, flags);
}

DAT_RETURN dat_ep_common_connect(DAT_EP_HANDLE ep, DAT_IA_ADDRESS_PTR address, DAT_TIMEOUT timeout,
				 DAT_COUNT private_data_size, DAT_PVOID private_data)
{
	return FORWARD(ep_common_connect, DAT_INVALID_HANDLE_EP, ep, address, timeout,
		       private_data_size, private_data);
}

DAT_RETURN dat_ep_dup_connect(DAT_EP_HANDLE ep, DAT_EP_HANDLE connected, DAT_TIMEOUT timeout,
			      DAT_COUNT private_data_size, DAT_PVOID private_data, DAT_QOS qos)
{
	return FORWARD(ep_dup_connect, DAT_INVALID_HANDLE_EP, ep, connected, timeout,
		       private_data_size, private_data, qos);
}

DAT_RETURN dat_ep_disconnect(DAT_EP_HANDLE ep, DAT_CLOSE_FLAGS flags)
{
	return FORWARD(ep_disconnect, DAT_INVALID_HANDLE_EP, ep, flags);
}

DAT_RETURN dat_ep_reset(DAT_EP_HANDLE ep)
{
	return FORWARD(ep_reset, DAT_INVALID_HANDLE_EP, ep);
}

DAT_RETURN dat_ep_free(DAT_EP_HANDLE ep)
{
	return FORWARD(ep_free, DAT_INVALID_HANDLE_EP, ep);
}

DAT_RETURN dat_srq_create(DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_SRQ_ATTR *attr,
			  DAT_SRQ_HANDLE *srq)
{
	return FORWARD_IA(srq_create, ia, pz, attr, srq);
}

DAT_RETURN dat_srq_post_recv(DAT_SRQ_HANDLE srq, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			     DAT_DTO_COOKIE cookie)
{
	return FORWARD(srq_post_recv, DAT_INVALID_HANDLE_SRQ, srq, count, segments, cookie);
}

DAT_RETURN dat_srq_query(DAT_SRQ_HANDLE srq, DAT_SRQ_PARAM_MASK mask, DAT_SRQ_PARAM *param)
{
	return FORWARD(srq_query, DAT_INVALID_HANDLE_SRQ, srq, mask, param);
}

DAT_RETURN dat_srq_resize(DAT_SRQ_HANDLE srq, DAT_COUNT max_recv_dtos)
{
	return FORWARD(srq_resize, DAT_INVALID_HANDLE_SRQ, srq, max_recv_dtos);
}

DAT_RETURN dat_srq_set_lw(DAT_SRQ_HANDLE srq, DAT_COUNT low_watermark)
{
	return FORWARD(srq_set_lw, DAT_INVALID_HANDLE_SRQ, srq, low_watermark);
}

DAT_RETURN dat_srq_free(DAT_SRQ_HANDLE srq)
{
	return FORWARD(srq_free, DAT_INVALID_HANDLE_SRQ, srq);
}

DAT_RETURN dat_psp_create(DAT_IA_HANDLE ia, DAT_CONN_QUAL qualifier, DAT_EVD_HANDLE evd,
			  DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *psp)
{
	return FORWARD_IA(psp_create, ia, qualifier, evd, flags, psp);
}

DAT_RETURN dat_psp_create_any(DAT_IA_HANDLE ia, DAT_CONN_QUAL *qualifier, DAT_EVD_HANDLE evd,
			      DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *psp)
{
	return FORWARD_IA(psp_create_any, ia, qualifier, evd, flags, psp);
}

DAT_RETURN dat_psp_query(DAT_PSP_HANDLE psp, DAT_PSP_PARAM_MASK mask, DAT_PSP_PARAM *param)
{
	return FORWARD(psp_query, DAT_INVALID_HANDLE_PSP, psp, mask, param);
}

DAT_RETURN dat_psp_free(DAT_PSP_HANDLE psp)
{
	return FORWARD(psp_free, DAT_INVALID_HANDLE_PSP, psp);
}

DAT_RETURN dat_rsp_create(DAT_IA_HANDLE ia, DAT_CONN_QUAL qualifier, DAT_EP_HANDLE ep,
			  DAT_EVD_HANDLE evd, DAT_RSP_HANDLE *rsp)
{
	return FORWARD_IA(rsp_create, ia, qualifier, ep, evd, rsp);
}

DAT_RETURN dat_rsp_query(DAT_RSP_HANDLE rsp, DAT_RSP_PARAM_MASK mask, DAT_RSP_PARAM *param)
{
	return FORWARD(rsp_query, DAT_INVALID_HANDLE_RSP, rsp, mask, param);
}

DAT_RETURN dat_rsp_free(DAT_RSP_HANDLE rsp)
{
	return FORWARD(rsp_free, DAT_INVALID_HANDLE_RSP, rsp);
}

DAT_RETURN dat_csp_create(DAT_IA_HANDLE ia, DAT_COMM *comm, DAT_IA_ADDRESS_PTR address,
			  DAT_EVD_HANDLE evd, DAT_CSP_HANDLE *csp)
{
	return FORWARD_IA(csp_create, ia, comm, address, evd, csp);
}

DAT_RETURN dat_csp_query(DAT_CSP_HANDLE csp, DAT_CSP_PARAM_MASK mask, DAT_CSP_PARAM *param)
{
	return FORWARD(csp_query, DAT_INVALID_HANDLE_CSP, csp, mask, param);
}

DAT_RETURN dat_csp_free(DAT_CSP_HANDLE csp)
{
	return FORWARD(csp_free, DAT_INVALID_HANDLE_CSP, csp);
}

DAT_RETURN dat_cr_query(DAT_CR_HANDLE cr, DAT_CR_PARAM_MASK mask, DAT_CR_PARAM *param)
{
	return FORWARD(cr_query, DAT_INVALID_HANDLE_CR, cr, mask, param);
}

DAT_RETURN dat_cr_accept(DAT_CR_HANDLE cr, DAT_EP_HANDLE ep, DAT_COUNT private_data_size,
			 DAT_PVOID private_data)
{
	return FORWARD(cr_accept, DAT_INVALID_HANDLE_CR, cr, ep, private_data_size, private_data);
}

DAT_RETURN dat_cr_reject(DAT_CR_HANDLE cr, DAT_COUNT private_data_size, DAT_PVOID private_data)
{
	return FORWARD(cr_reject, DAT_INVALID_HANDLE_CR, cr, private_data_size, private_data);
}

DAT_RETURN dat_cr_handoff(DAT_CR_HANDLE cr, DAT_CONN_QUAL qualifier)
{
	return FORWARD(cr_handoff, DAT_INVALID_HANDLE_CR, cr, qualifier);
}
