/* SPDX-License-Identifier: BSD-2-Clause */
/* datctl generate: the host's adapters as a dat.conf, in the strict form that OFED DAPL reads. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "dat/conf/discovery.h"
#include "datctl/command.h"
#include "datctl/finding.h"
#include "datctl/replace.h"
#include "datctl/survey.h"

/* Linux allows nearly anything in an interface's name, and the two readers quote differently. */
static bool is_plain(const char *name)
{
	for (; *name; name++) {
		if (!isascii(*name) || !isgraph((unsigned char)*name) || strchr("\"\\#", *name))
			return false;
	}
	return true;
}

/* The caller frees it. */
static char *compose(json_t *entries, json_t *findings)
{
	struct dat_conf conf = { 0 };
	struct dat_fault fault;
	char *contents = NULL;
	size_t size;
	FILE *out = must(open_memstream(&contents, &size));

	fputs("# From datctl generate. MPI tries the entries in order. See dat.conf(5).\n", out);
	dat_discover(&conf);
	for (size_t i = 0; i < conf.count; i++) {
		const struct dat_conf_entry *entry = conf.entries[i];

		if (!is_plain(entry->key.ia_name)) {
			dat_fault_set(&fault, DAT_SUCCESS, "remark",
				      "%s is left out, because not every reader takes such a name",
				      entry->key.ia_name);
			add_finding(findings, "warning", &fault);
			continue;
		}
		/* OFED DAPL opens only an entry whose thread safety is exactly that asked for. */
		fprintf(out, "%s u2.0 nonthreadsafe default %s dapl.2.0 \"%s\" \"\"\n",
			entry->key.ia_name, entry->library, entry->ia_params);
		json_array_append_new(entries, survey_describe(entry));
	}
	dat_conf_free(&conf);
	return must(fclose(out) == 0 ? contents : NULL);
}

static json_t *run(const struct options *options)
{
	json_t *entries = json_array(), *findings = json_array(), *document;
	char *contents = compose(entries, findings);
	struct replacement result = { 0 };
	struct dat_fault fault;

	if (options->output && !replace_file(options->output, contents, &result, &fault))
		add_finding(findings, "error", &fault);
	document = json_pack("{sb ss so so so sb so}", "ok", !has_errors(findings), "text",
			     contents, "entries", entries, "findings", findings, "file",
			     text(options->output), "changed", result.changed, "backup",
			     text(result.changed && *result.backup ? result.backup : NULL));
	free(contents);
	return document;
}

static void print(json_t *document)
{
	const char *file = get_text(document, "file"), *backup = get_text(document, "backup");
	json_t *finding;
	size_t i;

	/* Not on stdout, which may be the file. */
	json_array_foreach(json_object_get(document, "findings"), i, finding)
		complain("%s", get_text(finding, "reason"));
	if (!file)
		fputs(get_text(document, "text"), stdout);
	else if (backup)
		say("Wrote %s. The old file is %s.", file, backup);
	else if (json_is_true(json_object_get(document, "changed")))
		say("Wrote %s.", file);
	else if (json_is_true(json_object_get(document, "ok")))
		say("%s is up to date.", file);
}

const struct command generate_command = {
	"generate", "", "print a dat.conf for this host", 0, 0, run, print,
};
