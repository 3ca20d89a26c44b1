#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Socket-CM between two hosts uses the RoCE v2 GID of the address that it connects on.
source test/harness/tap.sh
source test/harness/pair.sh

dapltest=(env DAPL_DBG_TYPE=0xb "$BUILD/bin/dapltest" -D scm)

# on_both COMMAND: a shell command, in which $n is the host's number.
on_both() {
	n=1 bash -ec "$1" && test/harness/on-peer env n=2 bash -ec "$1"
}

index_of() {
	basename "$(grep -ls "^$1\$" "/sys/class/infiniband/$TEST_DEVICE/ports/$TEST_PORT/gids/"*)"
}

# uses_gid ADDRESS GID [SETTING...]: the settings are the server's.
uses_gid() {
	local port=$((20000 + RANDOM % 10000))
	pair_start server ours env "${@:3}" "${dapltest[@]}" -T S -n "$port" &&
		pair_await server 'Service Point Ready' &&
		pair_host=peer pair_run client ours "${dapltest[@]}" -T T -s "$1" -n "$port" -V -i 5 \
			client SR 4096 server RW 20000 client RR 20000 &&
		pair_host=peer pair_run quit ours "${dapltest[@]}" -T Q -s "$1" -n "$port" &&
		pair_wait server && pair_expect server "from GID index $(index_of "$2")\$"
}

refuses_a_missing_gid() {
	pair_start server ours env DAPL_GID_INDEX=200 "${dapltest[@]}" -T S && pair_wait server 1 &&
		pair_expect server "DAPL_GID_INDEX=200: $TEST_DEVICE port $TEST_PORT has no such GID"
}

mapped=0000:0000:0000:0000:0000:ffff
first=$(<"/sys/class/infiniband/$TEST_DEVICE/ports/$TEST_PORT/gids/0")
pair_use scm "$TEST_ADDRESS"
pair_check 'the IPv4 GID' uses_gid 192.0.2.1 $mapped:c000:0201
pair_check 'the first GID, if the two proposed do not match' uses_gid 192.0.2.1 "$first" \
	DAPL_GID_INDEX="$(index_of 2001:0db8:0000:0000:0000:0000:0000:0001)"
pair_check 'a GID that the port lacks is refused' refuses_a_missing_gid

# shellcheck disable=SC2016 # for the shell on each host
{
	on_both 'ip address del 192.0.2.$n/24 dev rd0'
	pair_check 'IPv6 alone' uses_gid 2001:db8::1 2001:0db8:0000:0000:0000:0000:0000:0001

	on_both 'ip link add link rd0 name rd0.7 up type vlan id 7
		ip address add 198.51.100.$n/24 dev rd0.7'
	pair_check "a VLAN's GID" uses_gid 198.51.100.1 $mapped:c633:6401
	on_both 'ip link del rd0.7; ip address add 192.0.2.$n/24 dev rd0'
}
tap_done
