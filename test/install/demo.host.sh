#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The demo needs no device, no dat.conf and no network but loopback.
source test/soft/common.sh
source test/dapltest/common.sh

run_demo() {
	local operation
	pair_run demo ours examples/demo && pair_expect demo '^Disconnected and closed' || return
	for operation in send write read; do
		sweep_rows demo "$operation" 8 1048576 || return
	done
}

pair_use "${loopback[@]}"
pair_check 'the demo greets, and prints the sweep' run_demo
tap_done
