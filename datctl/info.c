/* SPDX-License-Identifier: BSD-2-Clause */
/* datctl info: all the attributes of one adapter. */
#include "datctl/command.h"
#include "datctl/finding.h"
#include "datctl/probe.h"
#include "datctl/table.h"

static json_t *run(const struct options *options)
{
	DAT_PROVIDER_INFO request;
	struct survey survey;
	json_t *document;

	survey_take(&survey, options->verbose);
	request = survey_request(&survey, options->name);
	document = survey_describe_name(&survey, &request);
	probe_request(&survey, &request, PROBE_OPEN, document);
	json_object_set(document, "ok", json_object_get(document, "opens"));
	json_object_set(document, "findings", survey.findings);
	survey_free(&survey);
	return document;
}

static void add_row(json_t *rows, const char *group, const char *key, json_t *value)
{
	json_array_append_new(rows,
			      json_pack("{ss ss sO}", "group", group, "key", key, "value", value));
}

/* The name's own line may be one that was skipped. */
static void complain_of_errors(const json_t *findings)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		json_t *finding = json_array_get(findings, i);

		if (!has_text(finding, "severity", "error"))
			continue;
		set_source(finding);
		complain("%s: %s", get_text(finding, "source"), get_text(finding, "reason"));
	}
}

static void print(json_t *document)
{
	static const char *const entry_keys[] = { "name", "source", "api", "provider",
						  "parameters" };
	static const struct column columns[] = {
		{ "GROUP", "group", false },
		{ "ATTRIBUTE", "key", false },
		{ "VALUE", "value", false },
		{ 0 },
	};
	json_t *attributes = json_object_get(document, "attributes"), *rows, *members, *value;
	const char *group, *key;

	if (!attributes) {
		complain_of_errors(json_object_get(document, "findings"));
		complain("cannot open %s: %s; %s", get_text(document, "name"),
			 get_text(document, "reason"), get_text(document, "remedy"));
		return;
	}
	rows = json_array();
	set_source(document);
	for (size_t i = 0; i < ARRAY_SIZE(entry_keys); i++)
		add_row(rows, "entry", entry_keys[i], json_object_get(document, entry_keys[i]));
	json_object_foreach(attributes, group, members) {
		json_object_foreach(members, key, value)
			add_row(rows, group, key, value);
	}
	print_table(rows, columns);
	json_decref(rows);
}

const struct command info_command = {
	"info", "NAME", "show all the attributes of an adapter", 1, 1, run, print,
};
