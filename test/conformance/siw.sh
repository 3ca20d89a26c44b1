#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The conformance suite on the CMA provider over iWARP, in a guest of its own. SIW_MODULE names a
# siw.ko for that guest's kernel.
source test/conformance/functions.sh

if (($# == 0)); then
	module=$(realpath -e "$SIW_MODULE") || exit
	GUEST_CPUS=1 GUEST_TIMEOUT=${TEST_TIMEOUT:-300} exec test/harness/guest bash "$0" "$module"
fi
if ! { insmod "$1" && rdma link delete "$TEST_DEVICE" &&
	rdma link add siw0 type siw netdev "$TEST_NETDEV"; }; then
	echo "Bail out! $1 gives no device on Linux $(uname -r)"
	exit 1
fi
# The interface is a dummy, which drops whatever is sent to this neighbour.
export TEST_SILENT_ADDRESS=192.0.2.99
export DAT_OVERRIDE=$TMPDIR/dat.conf
echo "iwarp u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"$TEST_NETDEV 0\" \"\"" \
	>"$DAT_OVERRIDE"
any_device=true conform iwarp CMA
tap_done
