#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Faults on each link of the software provider. The cases mostly wait, so they run side by side.
source test/soft/common.sh
source test/faults/common.sh

runs=()
# in_background COMMAND...
in_background() {
	"$@" >"$TMPDIR/output.${#runs[@]}" 2>&1 &
	runs+=($!)
}

lose_wire() {
	run_faults ofa-v2-soft-wire link/the_other_host_falls_silent 'device/removal*'
}

export DAT_OVERRIDE=$TMPDIR/dat.conf
for link in shm tcp; do
	echo "soft-$link u2.0 nonthreadsafe default libdaplsoft.so.2 dapl.2.0 \"lo 0\" \"\""
done >"$DAT_OVERRIDE"
for link in shm tcp; do
	export DAPL_SOFT_LINK=$link
	in_background run_faults soft-$link 'peer/*' 'shortage/*' 'freeing/*' 'unmapping/*' 'threads/*'
done

network_add_neighbour || exit
export TEST_SHARED=$TMPDIR TEST_CUT='ip link set wire down' TEST_MEND='ip link set wire up'
export TEST_REMOVE='ip link delete wire'
in_background nsenter "--net=$network_neighbour" "$BUILD/test/faults" ofa-v2-soft-wire link/our_port_goes_down
in_background lose_wire

for run in "${!runs[@]}"; do
	wait "${runs[run]}" || status=1
	cat "$TMPDIR/output.$run"
done
exit $status
