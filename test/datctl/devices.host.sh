# SPDX-License-Identifier: BSD-2-Clause
# Runs stage-faults.sh in a guest of its own, because it unloads a module and deletes the device.
# shellcheck shell=bash
source test/harness/tap.sh

if test/harness/guest --check; then
	GUEST_CPUS=1 GUEST_TIMEOUT=${TEST_TIMEOUT:-300} exec test/harness/guest bash test/datctl/stage-faults.sh
elif [[ -n ${CI:-} ]]; then
	tap_result 1 'a guest starts'
else
	tap_skip 'faults of devices' 'no guest can start here'
fi
tap_done
