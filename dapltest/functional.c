/* SPDX-License-Identifier: BSD-2-Clause */
/* Selects the cases of the functional test, runs them and gives each one's result. */
#include "dapltest/functional.h"

#include <string.h>

#include "dapltest/functional_case.h"
#include "dapltest/names.h"
#include "dapltest/process.h"
#include "dapltest/report.h"
#include "dapltest/values.h"

/* In the order of features[], and then the word for all of them. */
#define FEATURE_NAMES "hwconn|endpoint|pz|mem|connmgt|queryinfo|all"
#define CASE_PREFIX "case"

static const struct feature *const features[] = {
	&adapter_feature, &endpoint_feature, &zone_feature,
	&memory_feature,  &waiting_feature,  &query_feature,
};

/* A bit for each. */
struct selection {
	unsigned int features;
	unsigned int cases;
};

bool expect_status(struct workbench *bench, const char *call, DAT_RETURN status, DAT_RETURN type)
{
	return DAT_GET_TYPE(status) == type ||
	       session_fail(&bench->session, "%.*s gave %s, not %s", (int)strcspn(call, "("), call,
			    return_name(status).text, return_name(type).text);
}

static bool select_cases(const struct options *options, struct selection *selection, char *reason)
{
	uint32_t feature;

	if (!options->feature)
		return refuse(reason, "-T F needs a feature: -f " FEATURE_NAMES);
	if (!parse_word("the feature", options->feature, FEATURE_NAMES, &feature, reason))
		return false;
	if (feature == ARRAY_SIZE(features)) {
		*selection = (struct selection){ ~0U, ~0U };
		return !options->operand_count || refuse(reason, "-f all takes no cases");
	}

	*selection = (struct selection){ 1U << feature, options->operand_count ? 0 : ~0U };
	for (int i = 0; i < options->operand_count; i++) {
		const char *word = options->operands[i];
		uint32_t last = features[feature]->count - 1;
		uint32_t number;

		if (strncasecmp(word, CASE_PREFIX, strlen(CASE_PREFIX)) != 0 ||
		    !parse_number("", word + strlen(CASE_PREFIX), 0, last, &number, reason))
			return refuse(reason, "%s has case0 to case%u, not '%s'",
				      features[feature]->name, last, word);
		selection->cases |= 1U << number;
	}
	return true;
}

bool functional_check(const struct options *options, char reason[REASON_SIZE])
{
	struct selection selection;

	return select_cases(options, &selection, reason);
}

static bool run_case(const struct adapter *adapter, uint64_t timeout_ns,
		     const struct feature *feature, uint32_t number)
{
	const struct functional_case *test = &feature->cases[number];
	const char *result = "UNSUPP";
	struct workbench bench;
	bool failed = false;

	say("%s case%u: %s", feature->name, number, test->description);
	if (!test->applies || test->applies(adapter)) {
		if (workbench_open(&bench, adapter->name, timeout_ns) &&
		    session_running(&bench.session))
			test->run(&bench);
		workbench_close(&bench);
		failed = bench.session.failed;
		result = failed ? "FAIL" : "PASS";
	}
	if (failed)
		test_error("%s case%u: %s", feature->name, number, bench.session.failure);
	say("Result: %s", result);
	report_append("cases",
		      json_pack("{sssissss}", "feature", feature->name, "case", (int)number,
				"description", test->description, "result", result));
	return !failed;
}

bool functional_main(const struct options *options)
{
	struct selection selection = { 0 };
	char reason[REASON_SIZE];
	struct adapter adapter;
	bool passed = select_cases(options, &selection, reason);

	if (!adapter_open(&adapter, options->command.adapter_name))
		return false;
	adapter_close(&adapter);

	for (size_t f = 0; f < ARRAY_SIZE(features); f++)
		for (uint32_t c = 0; c < features[f]->count; c++)
			if (selection.features & 1U << f && selection.cases & 1U << c &&
			    (passed || !process_stop_signal()))
				passed = run_case(&adapter, options->timeout_ns, features[f], c) &&
					 passed;
	return passed;
}
