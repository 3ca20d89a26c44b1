# SPDX-License-Identifier: BSD-2-Clause
# Where a test's result is kept and how it is read: the folder $TEST_LOGS/NAME, with `log` and,
# once the test has ended, `status`.
# shellcheck shell=bash

# name_test FILE: sets $name, such as unit/ring or interop/cma.verbs.
name_test() {
	name=${1%.sh}
	name=${name##*/test/}
	name=${name#test/}
}

# judge NAME: sets $passed, $failed, $skipped and $fault.
# shellcheck disable=SC2034 # for the caller
judge() {
	local result=$TEST_LOGS/$1 status='' log=/dev/null
	[[ ! -s $result/status ]] || status=$(<"$result/status")
	[[ ! -e $result/log ]] || log=$result/log
	read -r passed failed skipped fault < <(
		awk -v status="$status" -f "${BASH_SOURCE[0]%/*}/judge.awk" <"$log"
	) || passed=0 failed=1 skipped=0 fault='left a log that cannot be read'
}
