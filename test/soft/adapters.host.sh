#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Each way of naming a software adapter passes datctl's check, and reaches another network namespace
# unless it is on loopback.
source test/soft/common.sh
source test/interop/programs.sh

# datctl_passes: it has moved data, and has nothing against the adapter.
datctl_passes() {
	pair_run check ours "$BUILD/bin/datctl" check "$pair_ia" &&
		pair_expect check "^$pair_ia +[^ ]+ +ok " && pair_forbid check '^error'
}

# The client writes, and is read, 3.6 MB in all. The wire must have carried that.
across_the_wire() {
	local before client_host=$network_neighbour
	before=$(network_received) && run_dapltest_t ours ours &&
		(($(network_received) - before > 3600000))
}

bulk_across_the_wire() {
	local client_host=$network_neighbour
	dapltest_start_server ours &&
		dapltest_client bulk ours T -V -i 5 client SR 1048576 server SR 204800 2 \
			client RW 1048576 server RW 204800 2 client RR 1048576 server RR 204800 2 &&
		pair_expect bulk '^Total RDMA (Read |Write) : +7\.29 MB' 2 &&
		dapltest_quit ours '^Server: Transaction Test Finished' 1
}

# out_of_reach CLIENT_IA: the server is on $pair_ia, and one of the two is on loopback.
out_of_reach() {
	dapltest_start_server ours && pair_await server 'Service Point Ready' &&
		pair_host=$network_neighbour pair_start client ours "$BUILD/bin/dapltest" -T Q -D "$1" \
			-s "$pair_address" --timeout 1 &&
		pair_wait client 1 && pair_expect client '^Test Error: .*connecting: '
}

network_add_neighbour

pair_use "${loopback[@]}"
for link in auto shm tcp; do
	DAPL_SOFT_LINK=$link pair_check "$pair_ia: datctl check, with the link $link" datctl_passes
done
pair_address=$network_address \
	pair_check "$pair_ia: another namespace cannot reach it" out_of_reach ofa-v2-soft-wire

pair_use ofa-v2-soft-wire "$network_address" libdaplsoft.so.2
pair_check "$pair_ia: datctl check" datctl_passes
pair_check "$pair_ia: validated dapltest between namespaces" across_the_wire
pair_check "$pair_ia: the same with messages of many frames" bulk_across_the_wire
pair_check "$pair_ia: another namespace's loopback cannot reach it" out_of_reach ofa-v2-soft

DAT_OVERRIDE=$TMPDIR/dat.conf
for device in wire "$network_address"; do
	echo "site u2.0 nonthreadsafe default libdaplsoft.so.2 dapl.2.0 \"$device 0\" \"\"" >"$DAT_OVERRIDE"
	pair_use site "$network_address" libdaplsoft.so.2
	pair_check "a dat.conf line for $device: datctl check" datctl_passes
done
tap_done
