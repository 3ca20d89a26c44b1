/* SPDX-License-Identifier: BSD-2-Clause */
/* dapltest: tests and measures a DAT adapter, alone or against a peer. */
#include <stdio.h>
#include <stdlib.h>

#include "dapltest/client.h"
#include "dapltest/functional.h"
#include "dapltest/help.h"
#include "dapltest/limit.h"
#include "dapltest/process.h"
#include "dapltest/report.h"
#include "dapltest/server.h"

#define EXIT_USAGE 2

static bool run_test(const struct options *options)
{
	static const char *const names[] = {
		[TEST_SERVER] = "server",
		[TEST_TRANSACTION] = "transaction",
		[TEST_PERFORMANCE] = "performance",
		[TEST_LIMIT] = "limit",
		[TEST_QUIT] = "quit",
		[TEST_FUNCTIONAL] = "functional",
		[TEST_SWEEP] = "sweep",
	};

	report_set("test", json_string(names[options->command.test]));
	switch (options->command.test) {
	case TEST_SERVER:
		return server_main(options);
	case TEST_LIMIT:
		return limit_main(options);
	case TEST_FUNCTIONAL:
		return functional_main(options);
	default:
		return client_main(options);
	}
}

static bool check_local_test(const struct options *options, char *reason)
{
	if (options->command.test == TEST_LIMIT)
		return limit_check(options, reason);
	return options->command.test != TEST_FUNCTIONAL || functional_check(options, reason);
}

static int run(const struct options *options)
{
	bool passed = true;

	if (options->help) {
		print_help();
	} else if (options->version) {
		say("dapltest " PROJECT_VERSION);
	} else {
		process_prepare();
		passed = report_begin(options->json, options->command.debug) && run_test(options);
	}
	return report_end(passed) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct script script = { 0 };
	char reason[REASON_SIZE];
	struct options options;
	int status = EXIT_USAGE;

	if (options_parse(&options, &script, argc, argv, reason) &&
	    check_local_test(&options, reason)) {
		status = run(&options);
	} else {
		complain("%s", reason);
		complain("see 'dapltest --help'");
	}
	script_free(&script);

	/* Ending by the signal lets a calling script stop too. */
	if (process_stop_signal())
		process_end_by(process_stop_signal());
	return status;
}
