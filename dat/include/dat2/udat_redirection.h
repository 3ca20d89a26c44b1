/* SPDX-License-Identifier: BSD-2-Clause */
/* For providers: the table of entry points, and macros that call through it. */
#ifndef _UDAT_REDIRECTION_H_
#define _UDAT_REDIRECTION_H_

#include <dat2/dat_redirection.h>

/* No slot may be null: libdat2 jumps through them unchecked. */
struct dat_provider {
	const char *device_name; /* the IA name */
	DAT_PVOID extension;	 /* the provider's to use */
	DAT_IA_OPEN_FUNC ia_open_func;
	DAT_IA_QUERY_FUNC ia_query_func;
	DAT_IA_CLOSE_FUNC ia_close_func;
	DAT_SET_CONSUMER_CONTEXT_FUNC set_consumer_context_func;
	DAT_GET_CONSUMER_CONTEXT_FUNC get_consumer_context_func;
	DAT_GET_HANDLE_TYPE_FUNC get_handle_type_func;
	DAT_CNO_CREATE_FUNC cno_create_func;
	DAT_CNO_MODIFY_AGENT_FUNC cno_modify_agent_func;
	DAT_CNO_QUERY_FUNC cno_query_func;
	DAT_CNO_FREE_FUNC cno_free_func;
	DAT_CNO_WAIT_FUNC cno_wait_func;
	DAT_CR_QUERY_FUNC cr_query_func;
	DAT_CR_ACCEPT_FUNC cr_accept_func;
	DAT_CR_REJECT_FUNC cr_reject_func;
	DAT_CR_HANDOFF_FUNC cr_handoff_func;
	DAT_EVD_CREATE_FUNC evd_create_func;
	DAT_EVD_QUERY_FUNC evd_query_func;
	DAT_EVD_MODIFY_CNO_FUNC evd_modify_cno_func;
	DAT_EVD_ENABLE_FUNC evd_enable_func;
	DAT_EVD_DISABLE_FUNC evd_disable_func;
	DAT_EVD_WAIT_FUNC evd_wait_func;
	DAT_EVD_RESIZE_FUNC evd_resize_func;
	DAT_EVD_POST_SE_FUNC evd_post_se_func;
	DAT_EVD_DEQUEUE_FUNC evd_dequeue_func;
	DAT_EVD_FREE_FUNC evd_free_func;
	DAT_EP_CREATE_FUNC ep_create_func;
	DAT_EP_QUERY_FUNC ep_query_func;
	DAT_EP_MODIFY_FUNC ep_modify_func;
	DAT_EP_CONNECT_FUNC ep_connect_func;
	DAT_EP_DUP_CONNECT_FUNC ep_dup_connect_func;
	DAT_EP_DISCONNECT_FUNC ep_disconnect_func;
	DAT_EP_POST_SEND_FUNC ep_post_send_func;
	DAT_EP_POST_RECV_FUNC ep_post_recv_func;
	DAT_EP_POST_RDMA_READ_FUNC ep_post_rdma_read_func;
	DAT_EP_POST_RDMA_WRITE_FUNC ep_post_rdma_write_func;
	DAT_EP_GET_STATUS_FUNC ep_get_status_func;
	DAT_EP_FREE_FUNC ep_free_func;
	DAT_LMR_CREATE_FUNC lmr_create_func;
	DAT_LMR_QUERY_FUNC lmr_query_func;
	DAT_LMR_FREE_FUNC lmr_free_func;
	DAT_RMR_CREATE_FUNC rmr_create_func;
	DAT_RMR_QUERY_FUNC rmr_query_func;
	DAT_RMR_BIND_FUNC rmr_bind_func;
	DAT_RMR_FREE_FUNC rmr_free_func;
	DAT_PSP_CREATE_FUNC psp_create_func;
	DAT_PSP_QUERY_FUNC psp_query_func;
	DAT_PSP_FREE_FUNC psp_free_func;
	DAT_RSP_CREATE_FUNC rsp_create_func;
	DAT_RSP_QUERY_FUNC rsp_query_func;
	DAT_RSP_FREE_FUNC rsp_free_func;
	DAT_PZ_CREATE_FUNC pz_create_func;
	DAT_PZ_QUERY_FUNC pz_query_func;
	DAT_PZ_FREE_FUNC pz_free_func;
	DAT_PSP_CREATE_ANY_FUNC psp_create_any_func;
	DAT_EP_RESET_FUNC ep_reset_func;
	DAT_EVD_SET_UNWAITABLE_FUNC evd_set_unwaitable_func;
	DAT_EVD_CLEAR_UNWAITABLE_FUNC evd_clear_unwaitable_func;
	DAT_LMR_SYNC_RDMA_READ_FUNC lmr_sync_rdma_read_func;
	DAT_LMR_SYNC_RDMA_WRITE_FUNC lmr_sync_rdma_write_func;
	DAT_EP_CREATE_WITH_SRQ_FUNC ep_create_with_srq_func;
	DAT_EP_RECV_QUERY_FUNC ep_recv_query_func;
	DAT_EP_SET_WATERMARK_FUNC ep_set_watermark_func;
	DAT_SRQ_CREATE_FUNC srq_create_func;
	DAT_SRQ_FREE_FUNC srq_free_func;
	DAT_SRQ_POST_RECV_FUNC srq_post_recv_func;
	DAT_SRQ_QUERY_FUNC srq_query_func;
	DAT_SRQ_RESIZE_FUNC srq_resize_func;
	DAT_SRQ_SET_LW_FUNC srq_set_lw_func;
	DAT_CSP_CREATE_FUNC csp_create_func;
	DAT_CSP_QUERY_FUNC csp_query_func;
	DAT_CSP_FREE_FUNC csp_free_func;
	DAT_EP_COMMON_CONNECT_FUNC ep_common_connect_func;
	DAT_RMR_CREATE_FOR_EP_FUNC rmr_create_for_ep_func;
	DAT_EP_POST_SEND_WITH_INVALIDATE_FUNC ep_post_send_with_invalidate_func;
	DAT_EP_POST_RDMA_READ_TO_RMR_FUNC ep_post_rdma_read_to_rmr_func;
	DAT_CNO_FD_CREATE_FUNC cno_fd_create_func;
	DAT_CNO_TRIGGER_FUNC cno_trigger_func;
	DAT_IA_HA_RELATED_FUNC ia_ha_related_func;
	DAT_HANDLE_EXTENDEDOP_FUNC handle_extendedop_func;
};

/* Each of a provider's objects begins with a pointer to its table. */
#ifndef DAT_HANDLE_TO_PROVIDER
#define DAT_HANDLE_TO_PROVIDER(handle) (*(DAT_PROVIDER **)(handle))
#endif
#define DAT_SLOT(handle, call) (DAT_HANDLE_TO_PROVIDER(handle)->call##_func)

/* In these, an IA is the provider's own object and not the consumer's handle. */
#define DAT_GET_HANDLE_TYPE(handle, ...) DAT_SLOT(handle, get_handle_type)(handle, __VA_ARGS__)
#define DAT_SET_CONSUMER_CONTEXT(handle, ...) \
	DAT_SLOT(handle, set_consumer_context)(handle, __VA_ARGS__)
#define DAT_GET_CONSUMER_CONTEXT(handle, ...) \
	DAT_SLOT(handle, get_consumer_context)(handle, __VA_ARGS__)
#define DAT_PZ_CREATE(ia, ...) DAT_SLOT(ia, pz_create)(ia, __VA_ARGS__)
#define DAT_PZ_QUERY(pz, ...) DAT_SLOT(pz, pz_query)(pz, __VA_ARGS__)
#define DAT_PZ_FREE(pz) DAT_SLOT(pz, pz_free)(pz)
#define DAT_LMR_FREE(lmr) DAT_SLOT(lmr, lmr_free)(lmr)
#define DAT_LMR_SYNC_RDMA_READ(ia, ...) DAT_SLOT(ia, lmr_sync_rdma_read)(ia, __VA_ARGS__)
#define DAT_LMR_SYNC_RDMA_WRITE(ia, ...) DAT_SLOT(ia, lmr_sync_rdma_write)(ia, __VA_ARGS__)
#define DAT_EP_POST_SEND(ep, ...) DAT_SLOT(ep, ep_post_send)(ep, __VA_ARGS__)
#define DAT_EP_POST_RECV(ep, ...) DAT_SLOT(ep, ep_post_recv)(ep, __VA_ARGS__)
#define DAT_EP_POST_RDMA_READ(ep, ...) DAT_SLOT(ep, ep_post_rdma_read)(ep, __VA_ARGS__)
#define DAT_EP_POST_RDMA_WRITE(ep, ...) DAT_SLOT(ep, ep_post_rdma_write)(ep, __VA_ARGS__)
#define DAT_SRQ_POST_RECV(srq, ...) DAT_SLOT(srq, srq_post_recv)(srq, __VA_ARGS__)
#define DAT_RMR_CREATE(pz, ...) DAT_SLOT(pz, rmr_create)(pz, __VA_ARGS__)
#define DAT_RMR_QUERY(rmr, ...) DAT_SLOT(rmr, rmr_query)(rmr, __VA_ARGS__)
#define DAT_RMR_BIND(rmr, ...) DAT_SLOT(rmr, rmr_bind)(rmr, __VA_ARGS__)
#define DAT_RMR_FREE(rmr) DAT_SLOT(rmr, rmr_free)(rmr)
#define DAT_SRQ_CREATE(ia, ...) DAT_SLOT(ia, srq_create)(ia, __VA_ARGS__)
#define DAT_SRQ_QUERY(srq, ...) DAT_SLOT(srq, srq_query)(srq, __VA_ARGS__)
#define DAT_SRQ_RESIZE(srq, ...) DAT_SLOT(srq, srq_resize)(srq, __VA_ARGS__)
#define DAT_SRQ_SET_LW(srq, ...) DAT_SLOT(srq, srq_set_lw)(srq, __VA_ARGS__)
#define DAT_SRQ_FREE(srq) DAT_SLOT(srq, srq_free)(srq)
#define DAT_EP_CREATE(ia, ...) DAT_SLOT(ia, ep_create)(ia, __VA_ARGS__)
#define DAT_EP_CREATE_WITH_SRQ(ia, ...) DAT_SLOT(ia, ep_create_with_srq)(ia, __VA_ARGS__)
#define DAT_EP_QUERY(ep, ...) DAT_SLOT(ep, ep_query)(ep, __VA_ARGS__)
#define DAT_EP_MODIFY(ep, ...) DAT_SLOT(ep, ep_modify)(ep, __VA_ARGS__)
#define DAT_EP_RECV_QUERY(ep, ...) DAT_SLOT(ep, ep_recv_query)(ep, __VA_ARGS__)
#define DAT_EP_SET_WATERMARK(ep, ...) DAT_SLOT(ep, ep_set_watermark)(ep, __VA_ARGS__)
#define DAT_EP_FREE(ep) DAT_SLOT(ep, ep_free)(ep)
#define DAT_EP_GET_STATUS(ep, ...) DAT_SLOT(ep, ep_get_status)(ep, __VA_ARGS__)
#define DAT_EP_CONNECT(ep, ...) DAT_SLOT(ep, ep_connect)(ep, __VA_ARGS__)
#define DAT_EP_DUP_CONNECT(ep, ...) DAT_SLOT(ep, ep_dup_connect)(ep, __VA_ARGS__)
#define DAT_EP_DISCONNECT(ep, ...) DAT_SLOT(ep, ep_disconnect)(ep, __VA_ARGS__)
#define DAT_EP_RESET(ep) DAT_SLOT(ep, ep_reset)(ep)
#define DAT_PSP_CREATE(ia, ...) DAT_SLOT(ia, psp_create)(ia, __VA_ARGS__)
#define DAT_PSP_CREATE_ANY(ia, ...) DAT_SLOT(ia, psp_create_any)(ia, __VA_ARGS__)
#define DAT_PSP_QUERY(psp, ...) DAT_SLOT(psp, psp_query)(psp, __VA_ARGS__)
#define DAT_PSP_FREE(psp) DAT_SLOT(psp, psp_free)(psp)
#define DAT_RSP_CREATE(ia, ...) DAT_SLOT(ia, rsp_create)(ia, __VA_ARGS__)
#define DAT_RSP_QUERY(rsp, ...) DAT_SLOT(rsp, rsp_query)(rsp, __VA_ARGS__)
#define DAT_RSP_FREE(rsp) DAT_SLOT(rsp, rsp_free)(rsp)
#define DAT_CR_QUERY(cr, ...) DAT_SLOT(cr, cr_query)(cr, __VA_ARGS__)
#define DAT_CR_ACCEPT(cr, ...) DAT_SLOT(cr, cr_accept)(cr, __VA_ARGS__)
#define DAT_CR_REJECT(cr, ...) DAT_SLOT(cr, cr_reject)(cr, __VA_ARGS__)
#define DAT_CR_HANDOFF(cr, ...) DAT_SLOT(cr, cr_handoff)(cr, __VA_ARGS__)
#define DAT_EVD_DEQUEUE(evd, ...) DAT_SLOT(evd, evd_dequeue)(evd, __VA_ARGS__)
#define DAT_EVD_POST_SE(evd, ...) DAT_SLOT(evd, evd_post_se)(evd, __VA_ARGS__)
#define DAT_EVD_RESIZE(evd, ...) DAT_SLOT(evd, evd_resize)(evd, __VA_ARGS__)
#define DAT_EVD_FREE(evd) DAT_SLOT(evd, evd_free)(evd)
#define DAT_CSP_CREATE(ia, ...) DAT_SLOT(ia, csp_create)(ia, __VA_ARGS__)
#define DAT_CSP_QUERY(csp, ...) DAT_SLOT(csp, csp_query)(csp, __VA_ARGS__)
#define DAT_CSP_FREE(csp) DAT_SLOT(csp, csp_free)(csp)
#define DAT_EP_COMMON_CONNECT(ep, ...) DAT_SLOT(ep, ep_common_connect)(ep, __VA_ARGS__)
#define DAT_EP_POST_SEND_WITH_INVALIDATE(ep, ...) \
	DAT_SLOT(ep, ep_post_send_with_invalidate)(ep, __VA_ARGS__)
#define DAT_EP_POST_RDMA_READ_TO_RMR(ep, ...) \
	DAT_SLOT(ep, ep_post_rdma_read_to_rmr)(ep, __VA_ARGS__)
#define DAT_RMR_CREATE_FOR_EP(pz, ...) DAT_SLOT(pz, rmr_create_for_ep)(pz, __VA_ARGS__)
#define DAT_LMR_CREATE(ia, ...) DAT_SLOT(ia, lmr_create)(ia, __VA_ARGS__)
#define DAT_LMR_QUERY(lmr, ...) DAT_SLOT(lmr, lmr_query)(lmr, __VA_ARGS__)
#define DAT_CNO_CREATE(ia, ...) DAT_SLOT(ia, cno_create)(ia, __VA_ARGS__)
#define DAT_CNO_MODIFY_AGENT(cno, ...) DAT_SLOT(cno, cno_modify_agent)(cno, __VA_ARGS__)
#define DAT_CNO_QUERY(cno, ...) DAT_SLOT(cno, cno_query)(cno, __VA_ARGS__)
#define DAT_CNO_FREE(cno) DAT_SLOT(cno, cno_free)(cno)
#define DAT_CNO_WAIT(cno, ...) DAT_SLOT(cno, cno_wait)(cno, __VA_ARGS__)
#define DAT_CNO_FD_CREATE(ia, ...) DAT_SLOT(ia, cno_fd_create)(ia, __VA_ARGS__)
#define DAT_CNO_TRIGGER(cno, ...) DAT_SLOT(cno, cno_trigger)(cno, __VA_ARGS__)
#define DAT_EVD_CREATE(ia, ...) DAT_SLOT(ia, evd_create)(ia, __VA_ARGS__)
#define DAT_EVD_QUERY(evd, ...) DAT_SLOT(evd, evd_query)(evd, __VA_ARGS__)
#define DAT_EVD_WAIT(evd, ...) DAT_SLOT(evd, evd_wait)(evd, __VA_ARGS__)
#define DAT_EVD_SET_UNWAITABLE(evd) DAT_SLOT(evd, evd_set_unwaitable)(evd)
#define DAT_EVD_CLEAR_UNWAITABLE(evd) DAT_SLOT(evd, evd_clear_unwaitable)(evd)
#define DAT_EVD_MODIFY_CNO(evd, ...) DAT_SLOT(evd, evd_modify_cno)(evd, __VA_ARGS__)
#define DAT_EVD_ENABLE(evd) DAT_SLOT(evd, evd_enable)(evd)
#define DAT_EVD_DISABLE(evd) DAT_SLOT(evd, evd_disable)(evd)
#define DAT_IA_QUERY(ia, ...) DAT_SLOT(ia, ia_query)(ia, __VA_ARGS__)
#define DAT_IA_HA_RELATED(ia, ...) DAT_SLOT(ia, ia_ha_related)(ia, __VA_ARGS__)
#define DAT_HANDLE_EXTENDEDOP(handle, ...) DAT_SLOT(handle, handle_extendedop)(handle, __VA_ARGS__)

#endif
