/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * datctl check: tries each entry, and names what is wrong. The document has no host name, address
 * or time, so that hosts that are set up alike give the same bytes.
 */
#include <stdlib.h>

#include "dat/conf/v1.h"
#include "datctl/command.h"
#include "datctl/finding.h"
#include "datctl/host_check.h"
#include "datctl/probe.h"
#include "datctl/table.h"

static const char *const mpi_variables[] = {
	"I_MPI_DAPL_PROVIDER",
	"I_MPI_DAPL_PROVIDER_LIST",
	"MV2_DAPL_PROVIDER",
};

static bool opens(const json_t *entry)
{
	return json_is_true(json_object_get(entry, "opens"));
}

static size_t count_results(const json_t *entries, const char *result)
{
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(entries); i++)
		count += has_text(json_array_get(entries, i), "result", result);
	return count;
}

/*
 * An MPI on DAT 2 takes the first listed entry that opens, whether or not it then works. results
 * has every entry's, or is null if they were not tried.
 */
static json_t *describe_mpi(const struct survey *survey, const json_t *results)
{
	json_t *named = json_object();
	json_t *mpi = json_pack("{sn sn so}", "first", "result", "variables", named);
	bool opened = false;

	for (size_t i = 0; i < survey->conf.count && !get_text(mpi, "first"); i++) {
		json_t *entry = results ? json_incref(json_array_get(results, i))
					: probe_entry(survey, survey->conf.entries[i], PROBE_OPEN);

		if (opens(entry) && !dat_conf_is_v1(survey->conf.entries[i])) {
			set_text(mpi, "first", get_text(entry, "name"));
			set_text(mpi, "result", results ? get_text(entry, "result") : NULL);
		}
		opened |= opens(entry);
		json_decref(entry);
	}
	if (opened && !get_text(mpi, "first"))
		json_object_set(mpi, "dat12_only", json_true());
	for (size_t i = 0; i < ARRAY_SIZE(mpi_variables); i++) {
		if (getenv(mpi_variables[i]))
			set_text(named, mpi_variables[i], getenv(mpi_variables[i]));
	}
	return mpi;
}

static json_t *try_entries(const struct survey *survey, const char *name)
{
	json_t *entries = json_array(), *entry;
	size_t i;

	if (name) {
		const DAT_PROVIDER_INFO request = survey_request(survey, name);

		entry = survey_describe_name(survey, &request);
		probe_request(survey, &request, PROBE_SEND, entry);
		json_array_append_new(entries, entry);
	}
	for (i = 0; !name && i < survey->conf.count; i++)
		json_array_append_new(entries,
				      probe_entry(survey, survey->conf.entries[i], PROBE_SEND));
	json_array_foreach(entries, i, entry)
		json_object_del(entry, "attributes");
	return entries;
}

static json_t *run(const struct options *options)
{
	json_t *entries, *document;
	struct dat_fault fault;
	struct survey survey;

	survey_take(&survey, options->verbose);
	check_host(survey.findings);
	entries = try_entries(&survey, options->name);
	if (count_results(entries, "skipped") == json_array_size(entries)) {
		dat_fault_set(&fault, DAT_SUCCESS, "no-entries",
			      "there is no entry that a DAT 2 program can open");
		dat_fault_advise(&fault, "`datctl generate` prints entries for this host");
		add_finding(survey.findings, "error", &fault);
	}
	document = json_pack("{sb so sO so so so}", "ok",
			     !has_errors(survey.findings) && count_results(entries, "failed") == 0,
			     "file", text(survey.path), "findings", survey.findings, "links",
			     network_describe(&survey.network), "mpi",
			     describe_mpi(&survey, options->name ? NULL : entries), "entries",
			     entries);
	survey_free(&survey);
	return document;
}

static bool same_failure(const json_t *a, const json_t *b)
{
	return has_text(b, "result", "failed") && has_text(a, "reason", get_text(b, "reason"));
}

/* Entries that fail alike share the first one's explanation. */
static void print_failures(json_t *entries)
{
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry) {
		if (!has_text(entry, "result", "failed") || json_object_get(entry, "explained"))
			continue;
		putchar('\n');
		for (size_t later = i; later < json_array_size(entries); later++) {
			json_t *other = json_array_get(entries, later);

			if (!same_failure(entry, other))
				continue;
			say("%s failed at step %s", get_text(other, "name"),
			    get_text(other, "step"));
			json_object_set(other, "explained", json_true());
		}
		say("  why: %s", get_text(entry, "reason"));
		say("  fix: %s", get_text(entry, "remedy"));
	}
}

static void print_mpi(const json_t *mpi)
{
	const char *first = get_text(mpi, "first"), *variable;
	json_t *value;

	if (!first && json_is_true(json_object_get(mpi, "dat12_only")))
		say("Only an MPI on DAT 1.2, such as Open MPI, would find an entry that opens.");
	else if (!first)
		say("MPI would find no listed entry that opens.");
	else if (has_text(mpi, "result", "failed"))
		say("MPI would reach %s first, which opens but does not work.", first);
	else
		say("MPI would reach %s first.", first);
	json_object_foreach(json_object_get(mpi, "variables"), variable, value)
		say("An MPI that reads %s would take %s instead.", variable,
		    json_string_value(value));
}

static void print(json_t *document)
{
	static const struct column columns[] = {
		{ "NAME", "name", false },    { "SOURCE", "source", false },
		{ "RESULT", "result", true }, { "STEP", "step", false },
		{ "CAUSE", "cause", false },  { 0 },
	};
	json_t *entries = json_object_get(document, "entries"), *entry;
	const json_t *findings = json_object_get(document, "findings");
	size_t i;

	json_array_foreach(entries, i, entry)
		set_source(entry);
	print_table(entries, columns);
	print_failures(entries);
	putchar('\n');
	print_findings(findings);
	print_mpi(json_object_get(document, "mpi"));
}

const struct command check_command = {
	"check", "[NAME]", "try every entry, or one, and say what is wrong and what mends it", 0, 1,
	run,	 print,
};
