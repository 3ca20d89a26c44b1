/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs a trial, and adds to its report what only a view of the whole host can. */
#include "datctl/probe.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "dat/conf/fault.h"
#include "dat/conf/v1.h"
#include "datctl/child.h"
#include "datctl/finding.h"
#include "datctl/trial.h"

/* The registry's causes arise before the provider's open. */
static const struct {
	const char *cause, *step;
	bool mended_in_file;
} known_causes[] = {
	{ "no-such-name", "find", false },	{ "api-version", "find", true },
	{ "thread-safety", "find", true },	{ "nondefault", "find", true },
	{ "library-missing", "load", true },	{ "library-architecture", "load", true },
	{ "library-dependency", "load", true }, { "library-symbol", "load", true },
	{ "library-invalid", "load", true },	{ "no-such-device", "open", true },
	{ "not-rdma-interface", "open", true }, { "wrong-provider", "open", true },
	{ "bad-parameters", "open", true },
};

static void start_result(json_t *object)
{
	json_object_update_new(object, json_pack("{sb sn sn sn sn sn sn}", "opens", false, "result",
						 "step", "status", "cause", "reason", "remedy"));
}

static void note_death(json_t *object, int wait_status)
{
	bool hung = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGALRM;

	set_text(object, "result", "failed");
	set_text(object, "cause", hung ? "provider-hung" : "provider-crashed");
	if (hung)
		set_textf(object, "reason", "the provider did not answer in %d s", CHILD_SECONDS);
	else if (WIFSIGNALED(wait_status))
		set_textf(object, "reason", "the provider crashed: %s",
			  strsignal(WTERMSIG(wait_status)));
	else
		set_textf(object, "reason", "the provider ended the process with status %d",
			  WEXITSTATUS(wait_status));
}

/* As in "rxe0 port 1 (rd0, rd0.5), mlx5_0 port 1". */
static void advise_existing(const struct network *network, json_t *object)
{
	json_t *links = network_describe(network), *link, *netdev;
	size_t size, i, j;
	char *list = NULL;
	FILE *out = must(open_memstream(&list, &size));

	json_array_foreach(links, i, link) {
		fprintf(out, "%s%s port %u", i ? ", " : "", get_text(link, "device"),
			network->ports.list[i].number);
		json_array_foreach(json_object_get(link, "interfaces"), j, netdev)
			fprintf(out, "%s%s", j ? ", " : " (", json_string_value(netdev));
		fputs(j ? ")" : "", out);
	}
	list = must(fclose(out) == 0 ? list : NULL);
	if (i > 0)
		set_textf(object, "remedy", "this host has %s; take a line from `datctl generate`",
			  list);
	free(list);
	json_decref(links);
}

static void complete_advice(const struct survey *survey, const char *name, json_t *object)
{
	if (has_text(object, "cause", "no-such-device") ||
	    has_text(object, "cause", "not-rdma-interface"))
		advise_existing(&survey->network, object);
	if (!get_text(object, "remedy"))
		set_text(object, "remedy",
			 "`datctl check --verbose` shows what the provider prints");

	/* A mistyped name often reads as a conventional one. */
	if (has_text(object, "status", "DAT_PROVIDER_NOT_FOUND") &&
	    !has_text(object, "cause", "no-such-name") && !dat_conf_find(&survey->conf, name)) {
		const char *nearest = dat_conf_nearest(&survey->conf, name);

		if (nearest)
			set_textf(object, "remedy", "%s; the nearest listed name is %s",
				  get_text(object, "remedy"), nearest);
	}
	for (size_t i = 0; i < ARRAY_SIZE(known_causes); i++) {
		if (!has_text(object, "cause", known_causes[i].cause))
			continue;
		set_text(object, "step", known_causes[i].step);
		if (known_causes[i].mended_in_file)
			advise_edit(object);
	}
}

void probe_request(const struct survey *survey, const DAT_PROVIDER_INFO *request,
		   enum probe_depth depth, json_t *object)
{
	const struct trial trial = { &survey->network, *request, depth };
	int wait_status;
	FILE *report = child_run(trial_run, &trial, survey->verbose, &wait_status);
	json_t *news;

	start_result(object);
	while ((news = json_loadf(report, JSON_DISABLE_EOF_CHECK, NULL)))
		json_object_update_new(object, news);
	fclose(report);

	if (!get_text(object, "result"))
		note_death(object, wait_status);
	if (has_text(object, "result", "ok"))
		return;
	complete_advice(survey, request->ia_name, object);
}

/* Returns whether the entry is one that no program opens. */
static bool explain_skip(const struct dat_conf_entry *entry, struct dat_fault *fault)
{
	DAT_PROVIDER_INFO request = usual_request(entry->key.ia_name);

	if (!dat_conf_usable(entry))
		dat_explain_unusable(entry, fault);
	else if (dat_conf_is_v1(entry) && !dat_conf_v1_library(entry))
		dat_explain_v1_library(entry, fault);
	else if (!dat_conf_is_v1(entry) && entry->key.dapl_version_major != DAT_VERSION_MAJOR)
		dat_explain_mismatch(&entry->key, &request, DAT_MAJOR_NOT_FOUND, fault);
	else if (entry->role == DAT_CONF_FALLBACK)
		dat_fault_set(fault, DAT_SUCCESS, "fallback",
			      "it stands in if the library of the first such line does not load");
	else
		return false;
	return true;
}

json_t *probe_entry(const struct survey *survey, const struct dat_conf_entry *entry,
		    enum probe_depth depth)
{
	json_t *object = survey_describe(entry);
	struct dat_fault fault;

	if (explain_skip(entry, &fault)) {
		start_result(object);
		set_text(object, "result", "skipped");
		set_fault(object, &fault);
	} else {
		probe_request(survey, &entry->key, depth, object);
	}
	return object;
}
