/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps each thread's last failure. */
#include "dat/failure.h"

#include <stdio.h>
#include <string.h>

#include <dat2/dat_registry.h>

#include "common/status.h"
#include "dat/log.h"

static _Thread_local struct {
	char cause[32];
	char reason[DAT_FAULT_TEXT];
	char remedy[DAT_FAULT_TEXT];
} last;

const char *dat_failure_reason(const char **cause, const char **remedy)
{
	if (cause)
		*cause = last.cause;
	if (remedy)
		*remedy = last.remedy;
	return last.reason;
}

void dat_registry_set_failure(const char *cause, const char *reason, const char *remedy)
{
	snprintf(last.cause, sizeof(last.cause), "%s", cause ?: "");
	snprintf(last.reason, sizeof(last.reason), "%s", reason ?: "");
	snprintf(last.remedy, sizeof(last.remedy), "%s", remedy ?: "");
}

void dat_failure_forget(void)
{
	dat_registry_set_failure(NULL, NULL, NULL);
	dat_forget_shortage();
}

static DAT_RETURN report(const struct dat_fault *fault)
{
	dat_registry_set_failure(fault->cause, fault->reason, fault->remedy);
	dat_log_once("%s; %s", fault->reason, fault->remedy);
	return fault->status;
}

DAT_RETURN dat_failure_of_shortage(void)
{
	struct dat_fault fault;

	if (!dat_shortage())
		return DAT_SUCCESS;
	dat_fault_set(&fault, dat_no_memory(), "shortage", "cannot look for adapters: %s",
		      strerror(dat_shortage()));
	dat_fault_advise(&fault, "check the limits that `ulimit -a` shows, and try again");
	return report(&fault);
}

DAT_RETURN dat_failure_report(const struct dat_fault *fault)
{
	return dat_failure_of_shortage() ?: report(fault);
}

/* Nothing is logged: OFED DAPL's providers print for themselves, and fail alike when absent. */
DAT_RETURN dat_failure_conclude(const char *ia_name, DAT_RETURN status)
{
	const char *type = "an unknown error", *subtype = "";
	char reason[DAT_FAULT_TEXT];

	if (status == DAT_SUCCESS) {
		dat_failure_forget();
	} else if (!*last.reason) {
		dat_strerror(status, &type, &subtype);
		snprintf(reason, sizeof(reason), "the provider of %s failed with %s (%#x)", ia_name,
			 type, status);
		dat_registry_set_failure("provider-error", reason, NULL);
	}
	return status;
}
