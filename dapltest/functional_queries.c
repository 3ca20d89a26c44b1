/* SPDX-License-Identifier: BSD-2-Clause */
/* The functional cases on queries. */
#include <string.h>

#include "dapltest/clock.h"
#include "dapltest/functional_case.h"

static bool queries_ia(struct workbench *bench)
{
	DAT_PROVIDER_ATTR provider = { 0 };
	DAT_IA_ATTR attributes;
	DAT_EVD_HANDLE evd;

	return SUCCEEDS(dat_ia_query(bench->adapter.ia, &evd, DAT_IA_FIELD_ALL, &attributes,
				     DAT_PROVIDER_FIELD_ALL, &provider)) &&
	       HOLDS(evd == bench->adapter.async_evd) && HOLDS(attributes.max_eps > 0) &&
	       HOLDS(provider.dapl_version_major == DAT_VERSION_MAJOR);
}

static bool queries_cno(struct workbench *bench)
{
	DAT_CNO_PARAM cno;

	return SUCCEEDS(dat_cno_query(bench->cno, DAT_CNO_FIELD_ALL, &cno)) &&
	       HOLDS(cno.ia_handle == bench->adapter.ia);
}

static bool queries_evd(struct workbench *bench)
{
	DAT_EVD_PARAM evd;

	return SUCCEEDS(dat_evd_query(bench->cr_evd, DAT_EVD_FIELD_ALL, &evd)) &&
	       HOLDS(evd.ia_handle == bench->adapter.ia) &&
	       HOLDS(evd.evd_qlen >= WORKBENCH_EVENTS) && HOLDS(evd.evd_flags == DAT_EVD_CR_FLAG);
}

static bool listens(struct workbench *bench, DAT_EP_HANDLE reserved, DAT_HANDLE *point)
{
	return session_check(&bench->session, reserved ? "dat_rsp_create" : "dat_psp_create",
			     workbench_listen(bench, reserved, point));
}

static bool queries_psp(struct workbench *bench)
{
	DAT_PSP_HANDLE handle;
	DAT_PSP_PARAM psp;

	return listens(bench, DAT_HANDLE_NULL, &handle) &&
	       SUCCEEDS(dat_psp_query(handle, DAT_PSP_FIELD_ALL, &psp)) &&
	       HOLDS(psp.conn_qual == bench->next_port - 1) &&
	       HOLDS(psp.evd_handle == bench->cr_evd);
}

static bool queries_rsp(struct workbench *bench)
{
	DAT_RSP_HANDLE handle;
	DAT_RSP_PARAM rsp;

	return listens(bench, bench->link.ep, &handle) &&
	       SUCCEEDS(dat_rsp_query(handle, DAT_RSP_FIELD_ALL, &rsp)) &&
	       HOLDS(rsp.conn_qual == bench->next_port - 1) &&
	       HOLDS(rsp.ep_handle == bench->link.ep) && SUCCEEDS(dat_rsp_free(handle));
}

/* The request is the adapter's own. */
static bool queries_cr(struct workbench *bench)
{
	struct sockaddr *self = (struct sockaddr *)&bench->session.server_address;
	uint64_t timeout_ns = bench->session.timeout_ns;
	char greeting[] = WIRE_GREETING;
	DAT_PSP_HANDLE psp;
	DAT_EVENT event;
	const DAT_CR_ARRIVAL_EVENT_DATA *arrival = &event.event_data.cr_arrival_event_data;
	DAT_CR_PARAM cr;

	return listens(bench, DAT_HANDLE_NULL, &psp) &&
	       SUCCEEDS(dat_ep_connect(bench->link.ep, self, bench->next_port - 1,
				       (DAT_TIMEOUT)(timeout_ns / NS_PER_US), sizeof(greeting),
				       greeting, DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG)) &&
	       session_check(&bench->session, "awaiting the request",
			     evd_wait(bench->cr_evd, timeout_ns, &event)) &&
	       SUCCEEDS(dat_cr_query(arrival->cr_handle, DAT_CR_FIELD_ALL, &cr)) &&
	       HOLDS(cr.private_data_size >= (DAT_COUNT)sizeof(greeting)) &&
	       HOLDS(!memcmp(cr.private_data, greeting, sizeof(greeting))) &&
	       SUCCEEDS(dat_cr_reject(arrival->cr_handle, 0, NULL)) &&
	       HOLDS(link_ended(&bench->link, now_ns() + timeout_ns));
}

static bool queries_ep(struct workbench *bench)
{
	DAT_EP_PARAM ep;

	return SUCCEEDS(dat_ep_query(bench->link.ep, DAT_EP_FIELD_ALL, &ep)) &&
	       HOLDS(ep.ep_state == DAT_EP_STATE_UNCONNECTED) &&
	       HOLDS(ep.pz_handle == bench->session.pz) &&
	       HOLDS(ep.recv_evd_handle == bench->link.receive_evd) &&
	       HOLDS(ep.ep_attr.max_recv_dtos >= WORKBENCH_EVENTS);
}

static bool queries_pz(struct workbench *bench)
{
	DAT_PZ_PARAM pz;

	return SUCCEEDS(dat_pz_query(bench->session.pz, DAT_PZ_FIELD_ALL, &pz)) &&
	       HOLDS(pz.ia_handle == bench->adapter.ia);
}

static bool queries_lmr(struct workbench *bench)
{
	DAT_LMR_PARAM lmr;

	return SUCCEEDS(dat_lmr_query(bench->buffer.lmr, DAT_LMR_FIELD_ALL, &lmr)) &&
	       HOLDS(lmr.length == WORKBENCH_BYTES) && HOLDS(lmr.pz_handle == bench->session.pz) &&
	       HOLDS(lmr.lmr_context == bench->buffer.lmr_context);
}

static bool has_rmrs(const struct adapter *adapter)
{
	return adapter->limits.max_rmrs > 0;
}

static bool queries_rmr(struct workbench *bench)
{
	DAT_RMR_HANDLE handle;
	DAT_RMR_PARAM rmr;

	return SUCCEEDS(dat_rmr_create(bench->session.pz, &handle)) &&
	       SUCCEEDS(dat_rmr_query(handle, DAT_RMR_FIELD_ALL, &rmr)) &&
	       HOLDS(rmr.pz_handle == bench->session.pz);
}

static bool refuses_ia_mask(struct workbench *bench)
{
	DAT_IA_ATTR attributes;

	return RETURNS(
		DAT_INVALID_PARAMETER,
		dat_ia_query(bench->adapter.ia, NULL, ~DAT_IA_FIELD_ALL, &attributes, 0, NULL));
}

static bool refuses_null_ia(struct workbench *bench)
{
	DAT_IA_ATTR attributes;

	return RETURNS(DAT_INVALID_HANDLE,
		       dat_ia_query(DAT_HANDLE_NULL, NULL, DAT_IA_FIELD_ALL, &attributes, 0, NULL));
}

static bool refuses_cno_result(struct workbench *bench)
{
	return RETURNS(DAT_INVALID_PARAMETER, dat_cno_query(bench->cno, DAT_CNO_FIELD_ALL, NULL));
}

static bool refuses_wrong_cno(struct workbench *bench)
{
	DAT_CNO_PARAM cno;

	return RETURNS(DAT_INVALID_HANDLE, dat_cno_query(bench->cr_evd, DAT_CNO_FIELD_ALL, &cno));
}

static bool refuses_evd_result(struct workbench *bench)
{
	return RETURNS(DAT_INVALID_PARAMETER,
		       dat_evd_query(bench->cr_evd, DAT_EVD_FIELD_ALL, NULL));
}

static bool refuses_wrong_evd(struct workbench *bench)
{
	DAT_EVD_PARAM evd;

	return RETURNS(DAT_INVALID_HANDLE, dat_evd_query(bench->cno, DAT_EVD_FIELD_ALL, &evd));
}

static bool refuses_psp_result(struct workbench *bench)
{
	DAT_PSP_HANDLE psp;

	return listens(bench, DAT_HANDLE_NULL, &psp) &&
	       RETURNS(DAT_INVALID_PARAMETER, dat_psp_query(psp, DAT_PSP_FIELD_ALL, NULL));
}

static bool refuses_wrong_psp(struct workbench *bench)
{
	DAT_PSP_PARAM psp;

	return RETURNS(DAT_INVALID_HANDLE, dat_psp_query(bench->cno, DAT_PSP_FIELD_ALL, &psp));
}

static const struct functional_case query_cases[] = {
	{ "an IA is queried", queries_ia, NULL },
	{ "a CNO is queried", queries_cno, NULL },
	{ "an EVD is queried", queries_evd, NULL },
	{ "a PSP is queried", queries_psp, NULL },
	{ "an RSP is queried", queries_rsp, NULL },
	{ "a CR is queried", queries_cr, NULL },
	{ "an EP is queried", queries_ep, NULL },
	{ "a PZ is queried", queries_pz, NULL },
	{ "an LMR is queried", queries_lmr, NULL },
	{ "an RMR is queried", queries_rmr, has_rmrs },
	{ "an IA query with a bad mask is refused", refuses_ia_mask, NULL },
	{ "an IA query with a bad handle is refused", refuses_null_ia, NULL },
	{ "a CNO query with a null result is refused", refuses_cno_result, NULL },
	{ "a CNO query with a bad handle is refused", refuses_wrong_cno, NULL },
	{ "an EVD query with a null result is refused", refuses_evd_result, NULL },
	{ "an EVD query with a bad handle is refused", refuses_wrong_evd, NULL },
	{ "a PSP query with a null result is refused", refuses_psp_result, NULL },
	{ "a PSP query with a bad handle is refused", refuses_wrong_psp, NULL },
};

const struct feature query_feature = FEATURE("queryinfo", query_cases);
