#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Runs stage-network.sh in two guests of its own, because it leaves their RDMA CM broken.
source test/harness/tap.sh

if test/harness/guest --check; then
	GUEST_CPUS=1 GUEST_TIMEOUT=${TEST_TIMEOUT:-300} exec test/harness/guest --two \
		bash test/faults/stage-network.sh
elif [[ -n ${CI:-} ]]; then
	tap_result 1 'two guests start'
else
	tap_skip 'faults of links and devices' 'no guest can start here'
fi
tap_done
