#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# UCM connects 500 endpoints between two hosts, over a wire that drops 5% of packets each way.
source test/harness/tap.sh
source test/harness/pair.sh

# UCM has its defaults. The shorter timer only hastens the data's retransmissions.
storm() {
	local pair_seconds=240
	local program=(env TEST_NOTES="$pair_folder" TEST_DEVICE="$TEST_DEVICE" DAPL_ACK_TIMER=18
		CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD/test/wire-loss" ucm)
	pair_start server ours "${program[@]}" storm/accepts &&
		pair_host=peer pair_run client ours "${program[@]}" storm/connects &&
		pair_wait server && pair_expect server '^ok 1 ' && pair_expect client '^ok 1 '
}

# dropped_its_share [LAUNCHER]: each host sends over 2000 packets, so 5% is far inside these bounds.
dropped_its_share() {
	local sent dropped
	read -r sent dropped < <("$@" tc -s qdisc show dev "$TEST_NETDEV" |
		sed -nE 's/.* ([0-9]+) pkt \(dropped ([0-9]+),.*/\1 \2/p')
	share="dropped $dropped of $((sent + dropped)) packets"
	((sent >= 2000 && dropped * 100 >= 2 * (sent + dropped) && dropped * 100 <= 8 * (sent + dropped)))
}

on_both() {
	"$@" && test/harness/on-peer "$@"
}

pair_use ucm "$TEST_ADDRESS"
tap_check 'both hosts drop packets' on_both tc qdisc add dev "$TEST_NETDEV" root netem loss 5% limit 10000
pair_check 'each endpoint is established once, carries data, and is disconnected once' storm
dropped_its_share
tap_result $? "the listener $share"
dropped_its_share test/harness/on-peer
tap_result $? "its peer $share"
on_both tc qdisc del dev "$TEST_NETDEV" root
tap_done
