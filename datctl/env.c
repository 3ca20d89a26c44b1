/* SPDX-License-Identifier: BSD-2-Clause */
/* datctl env: the registry's and the providers' settings, from their own tables. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dapl/log.h"
#include "dapl/settings.h"
#include "dat/conf/settings.h"
#include "datctl/command.h"
#include "datctl/finding.h"
#include "datctl/table.h"

/* The providers' parser is linked in, and speaks through the log's functions below. */
static struct dat_fault objection;
static const char *objection_severity;

__attribute__((format(printf, 2, 0))) static void object(const char *severity, const char *format,
							 va_list args)
{
	objection = (struct dat_fault){ .cause = "bad-setting" };
	vsnprintf(objection.reason, sizeof(objection.reason), format, args);
	objection_severity = severity;
}

bool dapl_log_is_on(DAPL_UNUSED enum dapl_topic topic)
{
	return true;
}

void dapl_log_write(DAPL_UNUSED enum dapl_topic topic, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	object("warning", format, args);
	va_end(args);
}

DAT_RETURN dapl_fail_because(DAT_RETURN status, DAPL_UNUSED const char *cause,
			     DAPL_UNUSED const char *remedy, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	object("error", format, args);
	va_end(args);
	return status;
}

/* The parser stops at the first bad value, so show it one variable at a time. */
static void validate(char *assignment, json_t *findings)
{
	char *alone[] = { assignment, NULL }, **all = environ;
	struct dapl_settings settings;

	objection_severity = NULL;
	environ = alone;
	dapl_settings_read(&settings);
	environ = all;
	if (objection_severity)
		add_finding(findings, objection_severity, &objection);
}

static json_t *add_setting(json_t *rows, const char *name, const char *initial, const char *help)
{
	json_t *row = json_pack("{ss so ss? ss}", "name", name, "value", text(getenv(name)),
				"default", initial, "help", help);

	json_array_append_new(rows, row);
	return row;
}

static bool is_known(const json_t *rows, const char *name)
{
	for (size_t i = 0; i < json_array_size(rows); i++) {
		if (has_text(json_array_get(rows, i), "name", name))
			return true;
	}
	return false;
}

static void review_environment(const json_t *rows, json_t *findings)
{
	struct dat_fault fault;

	for (char **assignment = environ; *assignment; assignment++) {
		char *name = must(strndup(*assignment, strcspn(*assignment, "=")));

		if (is_known(rows, name)) {
			validate(*assignment, findings);
		} else if (strncmp(name, "DAT_", 4) == 0 || strncmp(name, "DAPL_", 5) == 0) {
			dat_fault_set(&fault, DAT_SUCCESS, "unknown-setting",
				      "%s is set, but these libraries do not read it", name);
			add_finding(findings, "warning", &fault);
		}
		free(name);
	}
}

static json_t *run(DAPL_UNUSED const struct options *options)
{
	json_t *rows = json_array(), *findings = json_array();

	for (size_t i = 0; i < DAT_SETTING_COUNT; i++) {
		const struct dat_setting *setting = &dat_settings[i];

		add_setting(rows, setting->name, *setting->initial ? setting->initial : NULL,
			    setting->help);
	}
	for (const struct dapl_setting *setting = dapl_setting_table; setting->name; setting++) {
		json_t *row = add_setting(rows, setting->name, NULL, setting->help);

		if (setting->type == DAPL_SETTING_LINK)
			set_textf(row, "default", "%s", dapl_soft_link_names[setting->initial]);
		else if (setting->type != DAPL_SETTING_NETDEV && setting->initial != DAPL_UNSET)
			set_textf(row, "default", "%" PRIu32, setting->initial);
	}
	review_environment(rows, findings);
	return json_pack("{sb so so}", "ok", !has_errors(findings), "settings", rows, "findings",
			 findings);
}

static void print(json_t *document)
{
	static const struct column columns[] = {
		{ "VARIABLE", "name", false },
		{ "VALUE", "value", false },
		{ "DEFAULT", "default", false },
		{ "MEANING", "help", false },
		{ 0 },
	};

	print_table(json_object_get(document, "settings"), columns);
	print_findings(json_object_get(document, "findings"));
}

const struct command env_command = {
	"env", "", "show every setting, with its value, default and meaning", 0, 0, run, print,
};
