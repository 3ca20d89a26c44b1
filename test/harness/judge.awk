# SPDX-License-Identifier: BSD-2-Clause
# Reads one test's TAP output, given its exit status in `status` and whether a sanitizer `reported`.
# Prints the numbers passed, failed and skipped, and then why the test as a whole failed, if it did.
# Several plans add up.

/^1\.\.[0-9]+/ { plans++; planned += substr($1, 4) }
# Before version 1.1.6, cmocka reports a skip as "not ok".
/^(ok|not ok)( |$)/ && /[^\\]# SKIP/ { skipped++; next }
/^ok( |$)/ { passed++ }
/^not ok( |$)/ { failed++ }
/^Bail out!/ { bailed = 1 }

END {
	results = passed + failed + skipped
	if (reported)
		fault = "drew a sanitizer's report"
	else if (status == "")
		fault = "never finished"
	else if (status == 124)
		fault = "ran out of time"
	else if (status > 128)
		fault = "was ended by signal " (status - 128)
	else if (bailed)
		fault = "bailed out"
	else if (!plans)
		fault = "printed no plan"
	else if (planned != results)
		fault = "planned " planned " results and gave " results
	else if (!results)
		fault = "checked nothing"
	else if (status != 0 && !failed)
		fault = "exited with status " status
	print passed + 0, failed + (fault != ""), skipped + 0, fault
}
