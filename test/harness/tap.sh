# SPDX-License-Identifier: BSD-2-Clause
# TAP output for test scripts. The plan comes last, so a script that dies early has none.
# shellcheck shell=bash

tap_count=0
tap_failures=0

# tap_comment: standard input as comments.
tap_comment() {
	awk '{ print "# " $0 }'
}

# tap_result STATUS DESCRIPTION
tap_result() {
	tap_count=$((tap_count + 1))
	if (($1 != 0)); then
		tap_failures=$((tap_failures + 1))
		printf 'not '
	fi
	echo "ok $tap_count - ${2//#/\\#}"
}

# tap_check DESCRIPTION COMMAND [ARG...]: passes if the command does, and otherwise shows its
# output. It runs in a subshell, where `set -e` has no effect: join a function's steps with &&.
tap_check() {
	local description=$1 output status=0
	shift
	output=$("$@" 2>&1) || status=$?
	tap_result "$status" "$description"
	((status == 0)) || [[ -z $output ]] || tap_comment <<<"$output"
}

# tap_equal DESCRIPTION EXPECTED ACTUAL
tap_equal() {
	if [[ $2 == "$3" ]]; then
		tap_result 0 "$1"
	else
		tap_result 1 "$1"
		printf 'expected: %s\n     got: %s\n' "$2" "$3" | tap_comment
	fi
}

# tap_skip DESCRIPTION REASON
tap_skip() {
	tap_count=$((tap_count + 1))
	echo "ok $tap_count - ${1//#/\\#} # SKIP $2"
}

# tap_done: prints the plan and ends the script.
tap_done() {
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}
