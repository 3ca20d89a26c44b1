#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The example moves its data on both providers, and the demo takes an adapter with no dat.conf.
source test/harness/tap.sh
source test/harness/pair.sh

greeted() {
	pair_expect hello '^The server received "Hello by send"' &&
		pair_expect hello '^The server.s memory now holds "Hello by RDMA write"' &&
		pair_expect hello '^Disconnected and closed'
}

run_example() {
	pair_run hello ours "$BUILD/examples/hello" "$pair_ia" && greeted
}

run_demo() {
	DAT_OVERRIDE=/dev/null pair_start hello ours examples/demo "ofa-v2-$TEST_NETDEV" &&
		pair_exit hello 0 && pair_loaded hello libdat2.so.2 libdaplofa.so.2 && greeted
}

for ia in cma scm; do
	pair_use $ia "$TEST_ADDRESS"
	pair_check "$ia: the example" run_example
done
pair_check 'the demo' run_demo
tap_done
