# SPDX-License-Identifier: BSD-2-Clause
# Where a test's result is kept and how it is read: the folder $TEST_LOGS/NAME, with `log` and,
# once the test has ended, `status`. A sanitizer's reports are there too.
# shellcheck shell=bash

# name_test [SANITIZER=]FILE: sets $name, such as unit/ring or asan/interop/cma.verbs, and
# $sanitizer.
name_test() {
	sanitizer=
	[[ $1 != [at]san=* ]] || sanitizer=${1%%=*}
	name=${1#"$sanitizer"=}
	name=${name%.sh}
	name=${name##*/test/}
	name=${sanitizer:+$sanitizer/}${name#test/}
}

# judge NAME: sets $passed, $failed, $skipped and $fault.
# shellcheck disable=SC2034 # for the caller
judge() {
	local result=$TEST_LOGS/$1 status='' log=/dev/null reported=''
	! compgen -G "$result/report.*" >/dev/null || reported=1
	[[ ! -s $result/status ]] || status=$(<"$result/status")
	[[ ! -e $result/log ]] || log=$result/log
	read -r passed failed skipped fault < <(
		awk -v status="$status" -v reported="$reported" -f "${BASH_SOURCE[0]%/*}/judge.awk" <"$log"
	) || passed=0 failed=1 skipped=0 fault='left a log that cannot be read'
}
