/* SPDX-License-Identifier: BSD-2-Clause */
/* datctl list: each entry, what it stands for on this host, and whether it opens. */
#include <stdlib.h>
#include <string.h>

#include "datctl/attributes.h"
#include "datctl/command.h"
#include "datctl/finding.h"
#include "datctl/probe.h"
#include "datctl/table.h"

/* Field 7 has a verbs device and its port, an interface, or an address. */
static const struct dat_port *locate_unopened(const struct network *network, const char *params,
					      json_t *row)
{
	char *word = must(strndup(params, strcspn(params, " ")));
	const char *owner = get_text(network->owners, word);
	unsigned long number = strtoul(params + strlen(word), NULL, 0);
	const struct dat_port *port = dat_ports_get(&network->ports, word, number)
					      ?: dat_ports_find(&network->ports, owner ?: word);

	set_text(row, "device", word);
	set_text(row, "address", owner ? word : get_text(network->interfaces, word));
	free(word);
	return port;
}

static void locate(const struct network *network, const char *params, json_t *row)
{
	const json_t *attributes = json_object_get(row, "attributes");
	const json_t *adapter = json_object_get(attributes, "adapter");
	const struct dat_port *port;

	json_object_update_new(row, json_pack("{sn sn sn}", "port", "state", "link_layer"));
	if (attributes) {
		set_text(row, "device", get_text(adapter, "adapter_name"));
		set_text(row, "address", get_text(adapter, "ia_address"));
		port = port_of_attributes(network, attributes);
	} else {
		port = locate_unopened(network, params, row);
	}
	if (port)
		network_describe_port(port, row);
	json_object_del(row, "attributes");
}

static json_t *run(const struct options *options)
{
	json_t *rows = json_array(), *document;
	struct survey survey;

	survey_take(&survey, options->verbose);
	for (size_t i = 0; i < survey.conf.count; i++) {
		json_t *row = probe_entry(&survey, survey.conf.entries[i], PROBE_OPEN);

		locate(&survey.network, survey.conf.entries[i]->ia_params, row);
		json_array_append_new(rows, row);
	}
	document = json_pack("{sb so sO so}", "ok", !has_errors(survey.findings), "file",
			     text(survey.path), "findings", survey.findings, "entries", rows);
	survey_free(&survey);
	return document;
}

static void print(json_t *document)
{
	static const struct column columns[] = {
		{ "NAME", "name", false },	   { "SOURCE", "source", false },
		{ "PROVIDER", "provider", false }, { "DEVICE", "device", false },
		{ "PORT", "port", false },	   { "STATE", "state", true },
		{ "LINK", "link_layer", false },   { "ADDRESS", "address", false },
		{ "OPENS", "opens", true },	   { 0 },
	};
	json_t *rows = json_object_get(document, "entries"), *item;
	size_t i;

	json_array_foreach(rows, i, item) {
		set_source(item);
		if (get_text(item, "cause"))
			set_textf(item, "opens", "no: %s", get_text(item, "cause"));
	}
	print_table(rows, columns);
	json_array_foreach(json_object_get(document, "findings"), i, item) {
		if (has_text(item, "severity", "error") || json_array_size(rows) == 0)
			print_finding(item);
	}
}

const struct command list_command = {
	"list", "", "show each adapter name, its device, and whether it opens", 0, 0, run, print,
};
