#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The harness itself lets no broken test, and no wrong library, pass.
# shellcheck disable=SC2016 # the samples expand their own variables
source test/harness/tap.sh
source test/harness/pair.sh

# A project of its own, in which test/run finds one test at a time.
project=${TMPDIR:?run this through test/run}/project
mkdir -p "$project/test/"{harness,sample}
cp test/run "$project/test/"
cp test/harness/{worker,results.sh,judge.awk,sanitizers.sh} "$project/test/harness/"
ln -s /bin/false "$project/test/harness/guest"

# totals TIER SCRIPT: prints the last line of test/run, and its status.
totals() {
	local output status=0
	rm -f "$project"/test/sample/*
	echo "$2" >"$project/test/sample/one.$1.sh"
	output=$(env -u BUILD -u SANITIZERS -u TEST_DEVICE -u TEST_NETDEV TEST_TIMEOUT="${limit:-60}" \
		"$project/test/run" 2>&1) || status=$?
	echo "${output##*$'\n'}; status $status"
}

failure='1 passed, 1 failed; status 1'
tap_equal 'plans add up' '2 passed, 0 failed; status 0' \
	"$(totals host 'echo 1..1; echo ok 1; echo ok 1; echo 1..1')"
tap_equal 'a skip is no pass' '1 passed, 0 failed; status 0' \
	"$(totals host 'echo 1..3; echo ok 1; echo "ok 2 # SKIP a"; echo "not ok 3 # SKIP b"')"
tap_equal 'a failed check counts once' "$failure" \
	"$(totals host 'echo 1..2; echo ok 1; echo not ok 2; exit 1')"
tap_equal 'a crash fails' "$failure" "$(totals host 'echo 1..1; echo ok 1; kill -KILL $$')"
tap_equal 'a bad status fails' "$failure" "$(totals host 'echo 1..1; echo ok 1; exit 3')"
tap_equal 'a missing plan fails' "$failure" "$(totals host 'echo ok 1')"
tap_equal 'a missing result fails' "$failure" "$(totals host 'echo 1..2; echo ok 1')"
tap_equal 'an empty plan fails' '0 passed, 1 failed; status 1' "$(totals host 'echo 1..0')"
tap_equal 'a timeout fails' '0 passed, 1 failed; status 1' \
	"$(limit=1 totals host 'sleep 60; echo 1..1; echo ok 1')"
tap_equal "a sanitizer's report fails" "$failure" \
	"$(totals host 'echo 1..1; echo ok 1; touch "$TEST_LOGS/sample/one.host/report.1"')"
tap_equal 'in CI, a tier that cannot run fails' '0 passed, 1 failed; status 1' \
	"$(CI=true totals verbs 'echo 1..1; echo ok 1')"

# load_registry FOLDER [LIBRARY]: a process on our stack that has that folder's libdat2 in it.
load_registry() {
	pair_start process ours env LD_PRELOAD="$1/libdat2.so.2" true &&
		pair_exit process 0 && pair_loaded process libdat2.so.2 "${@:2}"
}

wait_in_vain() {
	pair_start server ours echo busy && pair_await server ready
}

# refuses MESSAGE FUNCTION [ARG...]
refuses() {
	local output
	! output=$(pair_test "${@:2}") && grep -F "$1" <<<"$output"
}

pair_check 'our libdat2 is recognised' load_registry "$BUILD/lib"
tap_check "the original's is not taken for ours" \
	refuses 'not the one in' load_registry "$(pair_libraries original)"
tap_check 'a provider that never loaded is missed' \
	refuses 'never loaded libdaplofa' load_registry "$BUILD/lib" libdaplofa.so.2
tap_check 'a server that ends unready is noticed' refuses 'server ended while' wait_in_vain
tap_done
