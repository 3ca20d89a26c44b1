/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens an adapter, registers memory, and sends a message between two of its endpoints. */
#include "datctl/trial.h"

#include <stdlib.h>
#include <string.h>

#include "common/host_fault.h"
#include "dat/conf/v1.h"
#include "dat/v1.h"
#include "datctl/attributes.h"
#include "datctl/finding.h"

enum {
	EVENTS = 8,
	PATIENCE_US = 10 * 1000 * 1000,
	SENDER = 0,
	RECEIVER = 1,
};

struct run {
	const struct trial *trial;
	struct dat_fault fault;
	json_t *attributes;
	DAT_IA_HANDLE ia;
	DAT_IA_ATTR ia_attributes;
	DAT_PZ_HANDLE pz;
	DAT_LMR_CONTEXT key;
	DAT_EVD_HANDLE requests, connections, transfers;
	DAT_EP_HANDLE ends[2];
};

static char memory[TRIAL_MEMORY];

static const char *status_name(DAT_RETURN status)
{
	const char *type = "an unknown error", *subtype;

	dat_strerror(status, &type, &subtype);
	return type;
}

/* Takes over the library's reason, if it has one. */
static DAT_RETURN note_failure(struct run *run, DAT_RETURN status)
{
	const char *cause, *remedy, *reason = dat_failure_reason(&cause, &remedy);

	if (*reason)
		dat_fault_set(&run->fault, status, cause, "%s", reason);
	else
		dat_fault_set(&run->fault, status, "provider-error", "a call failed with %s",
			      status_name(status));
	return dat_fault_advise(&run->fault, "%s", remedy);
}

static DAT_RETURN open_adapter(struct run *run)
{
	DAT_PROVIDER_INFO request = run->trial->request;
	__typeof__(dat_ia_openv) *open_ia =
		request.dapl_version_major == DAT_V1_MAJOR ? dat_v1_ia_open : dat_ia_openv;
	DAT_EVD_HANDLE async_events = DAT_HANDLE_NULL;
	DAT_PROVIDER_ATTR provider = { 0 };
	DAT_RETURN status =
		open_ia(request.ia_name, EVENTS, &async_events, &run->ia,
			request.dapl_version_major, request.dapl_version_minor,
			request.is_thread_safe)
			?: dat_ia_query(run->ia, &async_events, DAT_IA_FIELD_ALL,
					&run->ia_attributes, DAT_PROVIDER_FIELD_ALL, &provider);

	if (status == DAT_SUCCESS)
		run->attributes = describe_attributes(&run->ia_attributes, &provider);
	return status;
}

static DAT_RETURN check_port(struct run *run)
{
	const struct dat_port *port = port_of_attributes(run->trial->network, run->attributes);

	return port ? dat_diagnose_port(port, &run->fault) : DAT_SUCCESS;
}

static DAT_RETURN register_memory(struct run *run)
{
	DAT_RMR_CONTEXT remote_key;
	DAT_LMR_HANDLE lmr;
	DAT_VADDR address;
	DAT_VLEN length;

	return dat_pz_create(run->ia, &run->pz)
		       ?: dat_lmr_create(run->ia, DAT_MEM_TYPE_VIRTUAL,
					 (DAT_REGION_DESCRIPTION){ .for_va = memory },
					 sizeof(memory), run->pz, DAT_MEM_PRIV_ALL_FLAG,
					 DAT_VA_TYPE_VA, &lmr, &run->key, &remote_key, &length,
					 &address);
}

static DAT_RETURN refuse_event(struct run *run, const char *awaited, const char *what,
			       unsigned int number)
{
	dat_fault_set(&run->fault, DAT_INTERNAL_ERROR, "no-traffic",
		      "waited for %s, and got %s %#x", awaited, what, number);
	return dat_fault_advise(&run->fault, "check the firewall, and that `ip link` shows lo up; "
					     "DAPL_DBG_TYPE=0xff with --verbose traces it");
}

static DAT_RETURN await(struct run *run, DAT_EVD_HANDLE evd, DAT_EVENT_NUMBER number,
			const char *awaited, DAT_EVENT *event)
{
	DAT_COUNT more;
	DAT_RETURN status = dat_evd_wait(evd, PATIENCE_US, 1, event, &more);

	if (status != DAT_SUCCESS)
		return refuse_event(run, awaited, status_name(status), status);
	if (event->event_number != number)
		return refuse_event(run, awaited, "event", event->event_number);
	return DAT_SUCCESS;
}

static DAT_RETURN create_evd(const struct run *run, DAT_EVD_FLAGS streams, DAT_EVD_HANDLE *evd)
{
	return dat_evd_create(run->ia, EVENTS, DAT_HANDLE_NULL, streams, evd);
}

static DAT_RETURN connect_ends(struct run *run)
{
	DAT_RETURN status = create_evd(run, DAT_EVD_CR_FLAG, &run->requests)
				    ?: create_evd(run, DAT_EVD_CONNECTION_FLAG, &run->connections)
				       ?: create_evd(run, DAT_EVD_DTO_FLAG, &run->transfers);
	DAT_CONN_QUAL qualifier = 0;
	DAT_EVENT event = { 0 };
	DAT_PSP_HANDLE psp;

	for (size_t i = 0; i < ARRAY_SIZE(run->ends) && !status; i++)
		status = dat_ep_create(run->ia, run->pz, run->transfers, run->transfers,
				       run->connections, NULL, &run->ends[i]);
	if (!status)
		status = dat_psp_create_any(run->ia, &qualifier, run->requests,
					    DAT_PSP_CONSUMER_FLAG, &psp);
	if (!status)
		status = dat_ep_connect(run->ends[SENDER], run->ia_attributes.ia_address_ptr,
					qualifier, PATIENCE_US, 0, NULL, DAT_QOS_BEST_EFFORT,
					DAT_CONNECT_DEFAULT_FLAG);
	if (!status)
		status = await(run, run->requests, DAT_CONNECTION_REQUEST_EVENT,
			       "its own connection request", &event);
	if (!status)
		status = dat_cr_accept(event.event_data.cr_arrival_event_data.cr_handle,
				       run->ends[RECEIVER], 0, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(run->ends) && !status; i++)
		status = await(run, run->connections, DAT_CONNECTION_EVENT_ESTABLISHED,
			       "the connection", &event);
	return status;
}

static DAT_RETURN send_message(struct run *run)
{
	static const char message[] = "a message from datctl to itself";
	char *inbox = memory + sizeof(memory) - sizeof(message);
	DAT_LMR_TRIPLET from = { (uintptr_t)memory, sizeof(message), run->key };
	DAT_LMR_TRIPLET to = { (uintptr_t)inbox, sizeof(message), run->key };
	DAT_DTO_COOKIE cookie = { 0 };
	DAT_RETURN status;
	DAT_EVENT event;

	memcpy(memory, message, sizeof(message));
	status = dat_ep_post_recv(run->ends[RECEIVER], 1, &to, cookie, DAT_COMPLETION_DEFAULT_FLAG)
			 ?: dat_ep_post_send(run->ends[SENDER], 1, &from, cookie,
					     DAT_COMPLETION_DEFAULT_FLAG);
	for (size_t i = 0; i < ARRAY_SIZE(run->ends) && !status; i++) {
		status =
			await(run, run->transfers, DAT_DTO_COMPLETION_EVENT, "the message", &event);
		if (!status && event.event_data.dto_completion_event_data.status != DAT_DTO_SUCCESS)
			status = refuse_event(run, "the message", "completion status",
					      event.event_data.dto_completion_event_data.status);
	}
	if (!status && memcmp(inbox, message, sizeof(message)) != 0)
		status = dat_fault_set(&run->fault, DAT_INTERNAL_ERROR, "no-traffic",
				       "the message arrived damaged");
	return status;
}

static void tell(FILE *report, json_t *news)
{
	json_dumpf(news, report, 0);
	fflush(report);
	json_decref(news);
}

static void tell_failure(FILE *report, struct run *run, DAT_RETURN status)
{
	json_t *news = json_pack("{ss}", "result", "failed");

	/* A fault of our own finding has no DAT code. */
	if (!run->fault.cause)
		set_text(news, "status", status_name(note_failure(run, status)));
	set_fault(news, &run->fault);
	tell(report, news);
}

void trial_run(FILE *report, const void *trial)
{
	static const struct {
		const char *name;
		DAT_RETURN (*take)(struct run *run);
	} steps[] = {
		{ "open", open_adapter },	 { "port", check_port },
		{ "register", register_memory }, { "connect", connect_ends },
		{ "send", send_message },
	};
	struct run run = { .trial = trial };
	size_t count = run.trial->depth == PROBE_OPEN ? 1 : ARRAY_SIZE(steps);

	/* The end of the process closes the adapter. */
	for (size_t i = 0; i < count; i++) {
		DAT_RETURN status;

		tell(report, json_pack("{ss}", "step", steps[i].name));
		status = steps[i].take(&run);
		if (status != DAT_SUCCESS) {
			tell_failure(report, &run, status);
			return;
		}
		if (i == 0)
			tell(report,
			     json_pack("{sb sO}", "opens", true, "attributes", run.attributes));
	}
	tell(report, json_pack("{ss sn}", "result", "ok", "step"));
}
