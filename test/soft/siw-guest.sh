#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# siw-guest.sh MODULE, in a guest: Debian's dapltest passes between our software provider, in a
# namespace, and the original's CMA provider on the kernel's iWARP driver.
source test/harness/tap.sh
source test/harness/network.sh
source test/interop/programs.sh

declare -A providers=([ours]=libdaplsoft.so.2 [original]=libdaplofa.so.2)

if ! { insmod "$1" && network_add_neighbour && rdma link add siw0 type siw netdev wire; }; then
	echo "Bail out! $1 gives no device on Linux $(uname -r)"
	exit 1
fi
declare -A hosts=([ours]=$network_neighbour [original]=local)
declare -A addresses=([ours]=$network_neighbour_address [original]=$network_address)

# on STACK FUNCTION [ARG...]: the processes that the function starts use that stack's adapter.
on() {
	DAT_OVERRIDE=$TMPDIR/$1.conf pair_provider=${providers[$1]} pair_host=${hosts[$1]} \
		client_host=${hosts[$1]} "${@:2}"
}

# validated NAME STACK SIZE MEGABYTES [OPTION...]: siw reads into one segment only.
validated() {
	dapltest_client "$1" "$2" T -V "${@:5}" client SR "$3" 2 server SR "$3" \
		client RW 4096 2 server RW "$3" client RR "$3" server RR 8192 &&
		pair_expect "$1" "^Total RDMA (Read |Write) : +$4 MB" 2
}

# transactions STACK
transactions() {
	validated small "$1" 1808 '2\.00' -i 50 -t 2 -w 2 &&
		validated bulk "$1" 300001 '1\.54' -i 5 &&
		dapltest_quit "$1" '^Server: Transaction Test Finished' 2
}

# performance STACK
performance() {
	dapltest_performance write "$1" RW b &&
		dapltest_client read "$1" P -i 100 -p 4 RR 8192 && pair_expect read '^raw: RR, 100, 8192, ' &&
		dapltest_quit "$1" '^Server: Finished performance test. +Exiting' 2
}

# between SERVER CLIENT FUNCTION
between() {
	pair_use iwarp "${addresses[$1]}" "${providers[$1]}"
	on "$1" dapltest_start_server "$1" && on "$2" "$3" "$2"
}

for stack in ours original; do
	echo "iwarp u2.0 nonthreadsafe default ${providers[$stack]} dapl.2.0 \"wire 0\" \"\"" \
		>"$TMPDIR/$stack.conf"
done
for test in transactions performance; do
	pair_check "dapltest $test (server: ours, client: siw)" between ours original $test
	pair_check "dapltest $test (server: siw, client: ours)" between original ours $test
done
tap_done
