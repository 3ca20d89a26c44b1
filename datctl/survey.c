/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads dat.conf with the registry's own parser. */
#include "datctl/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "dat/conf/convention.h"
#include "dat/conf/discovery.h"
#include "dat/conf/match.h"
#include "dat/conf/search.h"
#include "dat/conf/settings.h"
#include "dat/conf/v1.h"
#include "datctl/command.h"
#include "datctl/finding.h"

static void add_diagnostic(const struct dat_conf_diagnostic *diagnostic, void *findings)
{
	static const char *const severities[] = {
		[DAT_CONF_ERROR] = "error",
		[DAT_CONF_WARNING] = "warning",
		[DAT_CONF_NOTE] = "note",
	};
	enum dat_conf_severity severity = diagnostic->severity;
	struct dat_fault fault;
	json_t *finding;

	dat_fault_set(&fault, DAT_SUCCESS, "remark", "%s", diagnostic->cause);
	if (severity == DAT_CONF_ERROR && diagnostic->line) {
		fault.cause = "syntax";
	} else if (severity == DAT_CONF_ERROR) {
		fault.cause = "file-refused";
		dat_fault_advise(&fault, "check its name and mode with `ls -l`, or write a new one "
					 "with `datctl generate --output FILE`");
	} else if (!diagnostic->line && !*dat_setting_value(DAT_SETTING_OVERRIDE)) {
		severity = DAT_CONF_NOTE; /* the file that we install has no entries */
	}
	finding = add_finding(findings, severities[severity], &fault);
	set_place(finding, diagnostic->path, diagnostic->line);
	if (severity == DAT_CONF_ERROR)
		advise_edit(finding);
}

/* The file is read twice: here, and by libdat2, which would find a pipe empty or wait on it. */
static void refuse_pipe(void)
{
	const char *path = dat_setting_value(DAT_SETTING_OVERRIDE);
	struct stat file;

	if (stat(path, &file) == 0 && S_ISFIFO(file.st_mode)) {
		complain(
			"DAT_OVERRIDE=%s is a pipe, which can be read only once; save it to a file",
			path);
		exit(EXIT_USAGE);
	}
}

void survey_take(struct survey *survey, bool verbose)
{
	DAT_COUNT count;

	refuse_pipe();
	*survey = (struct survey){ .findings = json_array(), .verbose = verbose };
	survey->path = dat_conf_search(&survey->conf, add_diagnostic, survey->findings);
	if (!survey->path)
		dat_discover(&survey->conf);
	network_read(&survey->network);

	/* Has libdat2 read the file once, for all the children. We say ourselves what it would. */
	if (!verbose)
		setenv(dat_settings[DAT_SETTING_LOG_TYPES].name, "0", 1);
	dat_registry_list_providers(0, &count, NULL);
}

void survey_free(struct survey *survey)
{
	dat_conf_free(&survey->conf);
	json_decref(survey->findings);
	network_free(&survey->network);
}

json_t *survey_describe(const struct dat_conf_entry *entry)
{
	json_t *object = json_object();

	set_text(object, "name", entry->key.ia_name);
	set_textf(object, "api", "%c%u.%u", entry->role == DAT_CONF_KERNEL ? 'k' : 'u',
		  entry->key.dapl_version_major, entry->key.dapl_version_minor);
	set_text(object, "provider", entry->library);
	set_text(object, "parameters", entry->ia_params);
	set_place(object, entry->path, entry->line);
	return object;
}

json_t *survey_describe_name(const struct survey *survey, const DAT_PROVIDER_INFO *request)
{
	const struct dat_conf_entry *entry = dat_conf_find(&survey->conf, request->ia_name);
	struct dat_match match = dat_match_start(request);
	struct dat_convention convention;

	for (size_t i = 0; i < survey->conf.count; i++) {
		const struct dat_conf_entry *offer = survey->conf.entries[i];

		if (offer->role != DAT_CONF_LISTED)
			continue;
		dat_match_offer(&match, &offer->key);
		if (dat_conf_same_key(&match.best, &offer->key))
			entry = offer;
	}
	if (!entry && dat_convention_resolve(request->ia_name, &convention))
		entry = &convention.entry;
	if (entry)
		return survey_describe(entry);
	return json_pack("{so sn sn sn sn sn}", "name", text(request->ia_name), "api", "provider",
			 "parameters", "file", "line");
}

DAT_PROVIDER_INFO usual_request(const char *name)
{
	DAT_PROVIDER_INFO request = { "", DAT_VERSION_MAJOR, DAT_VERSION_MINOR, DAT_FALSE };

	snprintf(request.ia_name, sizeof(request.ia_name), "%s", name);
	return request;
}

DAT_PROVIDER_INFO survey_request(const struct survey *survey, const char *name)
{
	DAT_PROVIDER_INFO request = usual_request(name);

	for (size_t i = 0; i < survey->conf.count; i++) {
		const struct dat_conf_entry *entry = survey->conf.entries[i];

		if (entry->role != DAT_CONF_LISTED || strcmp(entry->key.ia_name, name) != 0)
			continue;
		if (!dat_conf_is_v1(entry))
			return usual_request(name);
		if (dat_conf_v1_library(entry))
			request = entry->key;
	}
	return request;
}
