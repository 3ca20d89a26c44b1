#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Runs in the first of two guests: a cut link, and a device that goes.
source test/faults/common.sh

export DAT_OVERRIDE=$TEST_SHARED/dat.conf
cat >"$DAT_OVERRIDE" <<-END
	cma u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "rd0 0" ""
	scm u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "rxe0 1" ""
	ucm u2.0 nonthreadsafe default libdaploucm.so.2 dapl.2.0 "rxe0 1" ""
END

# CMA is first, because Soft-RoCE's RDMA CM does not recover once its port has been down.
for ia in cma scm ucm; do
	test/harness/on-peer env "LD_LIBRARY_PATH=$LD_LIBRARY_PATH" "DAT_OVERRIDE=$DAT_OVERRIDE" \
		CMOCKA_MESSAGE_OUTPUT=TAP DAPL_ACK_TIMER=$DAPL_ACK_TIMER DAPL_ACK_RETRY=$DAPL_ACK_RETRY \
		'TEST_CUT=ip link set rd0 down' 'TEST_MEND=ip link set rd0 up' \
		"$BUILD/test/faults" $ia link/our_port_goes_down >"$TMPDIR/peer" 2>&1 &
	run_faults $ia link/the_other_host_falls_silent
	wait $! || status=1
	cat "$TMPDIR/peer"
done

# on_spare_device IA PATTERN
on_spare_device() {
	local device=rxe$((++spares))
	ip -batch - <<-END
		link add spare type dummy
		address add 198.51.100.$spares/24 dev spare
		link set spare up
	END
	rdma link add $device type rxe netdev spare
	sed "s/\"rd0 /\"spare /; s/\"rxe0 /\"$device /" "$DAT_OVERRIDE" >"$TMPDIR/dat.conf"
	DAT_OVERRIDE=$TMPDIR/dat.conf run_faults "$@"
	[[ ! -e /sys/class/net/spare ]] || ip link delete spare
}

spares=0
# The kernel does not finish a removal while a process has the device open.
export TEST_REMOVE='ip link delete spare & while [ -e /sys/class/net/spare ]; do sleep 0.1; done'
export TEST_CUT='ip link set spare down'
on_spare_device scm 'device/a_fatal*'
for ia in cma scm ucm; do
	on_spare_device $ia 'device/removal*'
done
exit $status
