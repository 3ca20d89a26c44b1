# SPDX-License-Identifier: BSD-2-Clause
# A dat.conf that mixes u1.2 and u2.0 lines, and what DAT 1.2 lists on a host with RDMA.
# shellcheck shell=bash
source test/compat/common.sh

theirs=$(echo "${REFERENCE:?}"/usr/lib/*-linux-*)
{
	entry ofa-v2-absent 2.0 libdaplofa.so.2 'absent 0'
	entry ofa-v2-scm 2.0 libdaploscm.so.2 "$TEST_DEVICE $TEST_PORT"
	entry ucm 1.2 libdaploucm.so.2 "$TEST_DEVICE $TEST_PORT"
	entry OpenIB-mthca9-1 1.2 libdaplscm.so.1 'mthca9 1'
	entry OpenIB-cma 1.2 libdaplcma.so.1 "$TEST_NETDEV 0"
	entry OpenIB-scm 1.2 /usr/lib64/libdaplscm.so.1 "$TEST_DEVICE $TEST_PORT"
	entry original 2.0 "$theirs/libdaplofa.so.2" "$TEST_NETDEV 0"
} >"$DAT_OVERRIDE"

tap_equal 'the port is listed once, by its first u1.2 name that is not for UCM' 'OpenIB-cma[1.2]' "$(listing)"
for name in OpenIB-cma OpenIB-scm ofa-v2-scm "ofa-v2-$TEST_NETDEV"; do
	tap_check "$name moves data" moves_data "$name"
done
# That provider leaks.
LSAN_OPTIONS=detect_leaks=0 tap_check "DAPL 2.1.10's provider works with libdat.so.1 first in the global scope" \
	"$programs/load" original global libdat.so.1 "$programs/linked2.so"

if ((TEST_PORT == 1)); then
	entry no-port 2.0 libdaploscm.so.2 "$TEST_DEVICE" >"$DAT_OVERRIDE"
	tap_equal 'a line without a port is listed, as it opens' 'no-port[1.2]' "$(listing)"
fi

if [[ $(env -u DAT_OVERRIDE "$BUILD/bin/datctl" list --json) != *'"file": "'* ]]; then
	tap_check 'with no dat.conf, the port has its CMA name alone' \
		grep -xE "(.* )?ofa-v2-$TEST_NETDEV\[1.2\].*" <(unset DAT_OVERRIDE && listing |
			grep -vE "soft|$TEST_DEVICE-$TEST_PORT")
else
	tap_skip 'the listing with no dat.conf' 'this host has one'
fi
tap_done
