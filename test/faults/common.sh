# SPDX-License-Identifier: BSD-2-Clause
# Runs cases of the faults program, each run with its own plan.
# shellcheck shell=bash

status=0
# A dead queue pair is given up in 2 s. To Soft-RoCE, the default of 7 retries means no limit.
export DAPL_ACK_TIMER=16 DAPL_ACK_RETRY=6

# run_faults IA PATTERN...: sets status to 1 if any fails.
run_faults() {
	local pattern
	for pattern in "${@:2}"; do
		"$BUILD/test/faults" "$1" "$pattern" || status=1
	done
	return $status
}
