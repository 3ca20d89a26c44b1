# SPDX-License-Identifier: BSD-2-Clause
# Which of Debian's programs run on which libraries. Each suite takes IA ADDRESS [PROVIDER], as
# pair_use does, and needs no guest unless it says so.
# shellcheck shell=bash

source test/harness/tap.sh
source test/interop/programs.sh

# check_pair SERVER CLIENT TITLE FUNCTION [ARG...]
check_pair() {
	pair_check "$pair_ia: $3 (server: $1, client: $2)" "$4" "$1" "$2" "${@:5}"
}

# check_common SERVER CLIENT
check_common() {
	check_pair "$@" 'dapltest T and Q' run_dapltest_t
	check_pair "$@" 'dapltest T, polling and with RSPs' run_dapltest_t_options
	check_pair "$@" 'dapltest P and Q' run_dapltest_p
	check_pair "$@" dtest run_dtest
	check_pair "$@" dtestx run_dtestx
}

# Our libraries on both sides.
suite_drop_in() {
	pair_use "$@"
	check_common ours ours
	check_pair ours ours 'dtest with a CNO' run_dtest -c
	check_pair ours ours 'dtest, polling' run_dtest -p
	check_pair ours ours 'dtestcm, polling' run_dtestcm
	check_pair ours ours 'dtestcm, waiting' run_dtestcm -w
	check_pair ours ours dtestsrq run_dtestsrq
	pair_check "$pair_ia: dapltest L" run_dapltest_l ours
}

# The original's datagrams need InfiniBand, so these run on our libraries alone.
suite_datagrams() {
	pair_use "$@"
	check_pair ours ours 'dtestx with datagrams' run_dtestx_datagrams -u
	check_pair ours ours 'dtestx with several datagram endpoints' run_dtestx_datagrams -U 3 -m
	check_pair ours ours 'dtestcm with datagrams' run_dtestcm -u
	check_pair ours ours 'dtestsrq with datagrams' run_dtestsrq_datagrams
}

# Ours on one side and the original's on the other, both ways round.
suite_mixed() {
	pair_use "$@"
	check_common ours original
	check_common original ours
}

# The client in the second guest of `guest --two`.
suite_two_hosts() {
	local client_host=peer
	pair_use "$@"
	check_pair ours ours 'dapltest between hosts' run_dapltest_t
	check_pair ours original 'dapltest between hosts' run_dapltest_t
	check_pair original ours 'dapltest between hosts' run_dapltest_t
}
