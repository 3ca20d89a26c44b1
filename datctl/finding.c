/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds and prints findings. */
#include "datctl/finding.h"

#include <stdlib.h>

#include "datctl/table.h"

void set_fault(json_t *object, const struct dat_fault *fault)
{
	set_text(object, "cause", fault->cause);
	set_text(object, "reason", fault->reason);
	set_text(object, "remedy", *fault->remedy ? fault->remedy : NULL);
}

json_t *add_finding(json_t *findings, const char *severity, const struct dat_fault *fault)
{
	json_t *finding = json_pack("{ss}", "severity", severity);

	set_fault(finding, fault);
	set_place(finding, NULL, 0);
	json_array_append_new(findings, finding);
	return finding;
}

bool has_errors(const json_t *findings)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		if (has_text(json_array_get(findings, i), "severity", "error"))
			return true;
	}
	return false;
}

void set_place(json_t *object, const char *file, unsigned int line)
{
	set_text(object, "file", file);
	json_object_set_new(object, "line", line ? json_integer(line) : json_null());
}

static unsigned int line_of(const json_t *object)
{
	return (unsigned int)json_integer_value(json_object_get(object, "line"));
}

void set_source(json_t *object)
{
	const char *file = get_text(object, "file");

	if (line_of(object))
		set_textf(object, "source", "%s:%u", file, line_of(object));
	else if (file)
		set_text(object, "source", file);
	else
		set_text(object, "source",
			 has_text(object, "cause", "no-such-name") ? NULL : "host");
}

void advise_edit(json_t *object)
{
	char *file;

	if (!line_of(object))
		return;
	file = shell_word(get_text(object, "file"));
	set_textf(object, "remedy", "%s: `${EDITOR:-vi} +%u %s`",
		  get_text(object, "remedy") ?: "correct the line", line_of(object), file);
	free(file);
}

void print_finding(const json_t *finding)
{
	const char *file = get_text(finding, "file"), *reason = get_text(finding, "reason");

	print_verdict(get_text(finding, "severity"));
	if (line_of(finding))
		say(": %s:%u: %s", file, line_of(finding), reason);
	else
		say(": %s%s%s", file ?: "", file ? ": " : "", reason);
	if (get_text(finding, "remedy"))
		say("  fix: %s", get_text(finding, "remedy"));
}

void print_findings(const json_t *findings)
{
	for (size_t i = 0; i < json_array_size(findings); i++)
		print_finding(json_array_get(findings, i));
}
