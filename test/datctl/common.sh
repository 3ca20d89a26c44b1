# SPDX-License-Identifier: BSD-2-Clause
# What datctl's test scripts share.
# shellcheck shell=bash
source test/registry/common.sh

datctl=$BUILD/bin/datctl
as_user=()
unset "${!DAPL_@}" I_MPI_DAPL_PROVIDER I_MPI_DAPL_PROVIDER_LIST MV2_DAPL_PROVIDER NO_COLOR

# capture COMMAND [ARG...]: leaves what it did in $out, $err and $status.
capture() {
	status=0
	out=$("${as_user[@]}" "$@" 2>"$work/stderr") || status=$?
	err=$(<"$work/stderr")
}

# expect DESCRIPTION STATUS TEXT...: of the last capture. Runs of spaces count as one.
expect() {
	local text all=$out$'\n'$err faults=()
	while [[ $all == *'  '* ]]; do
		all=${all//  / }
	done
	((status == $2)) || faults+=("the status is $status, not $2")
	for text in "${@:3}"; do
		[[ $all == *"$text"* ]] || faults+=("missing: $text")
	done
	tap_result ${#faults[@]} "$1"
	((${#faults[@]} == 0)) || printf '%s\n' "${faults[@]}" "$out" "$err" | tap_comment
}

# fails NAME STEP CAUSE TEXT...: `datctl check NAME` says so, with status 1.
fails() {
	capture "$datctl" check "$1"
	expect "$1 fails at $2: $3" 1 " failed $2 $3"$'\n' "${@:4}"
}
