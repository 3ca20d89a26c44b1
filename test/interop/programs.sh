# SPDX-License-Identifier: BSD-2-Clause
# One run of each of Debian's DAPL programs, as a test for pair_check. They exit 0 on most
# failures, so they are judged by what they print. SERVER and CLIENT are stacks of libraries.
# shellcheck shell=bash

source test/harness/pair.sh

programs=${REFERENCE:?run this through test/run}/usr/bin

# Where the client of dapltest runs: local or peer.
client_host=local

dapltest_errors='Test Error|Validation Error|FAIL|[Ww]arning|bad connection event|MISMATCH|error:'
dtest_errors='Error|ERR|FAILED|[Ff]ailed|unexpected'

# dapltest_client NAME STACK MODE [ARG...]: once the server is ready for one more.
dapltest_client() {
	dapltest_clients=$((dapltest_clients + 1))
	pair_await server "^Dapltest: Service Point Ready - $pair_ia" $dapltest_clients &&
		pair_host=$client_host pair_run "$1" "$2" "$programs/dapltest" -T "$3" \
			-D "$pair_ia" -s "$pair_address" "${@:4}" &&
		pair_forbid "$1" "$dapltest_errors"
}

# dapltest_transactions NAME STACK THREADS ENDPOINTS [OPTION...]: every operation, both ways, with
# validation. The totals show that every endpoint ran to the end.
dapltest_transactions() {
	local iterations=50 bytes megabytes
	# It prints no totals for a very short run.
	[[ $pair_provider != libdaplsoft.so.2 ]] || iterations=500
	bytes=$(($3 * $4 * iterations * (4096 * 2 + 8192)))
	printf -v megabytes '%d\\.%02d' $((bytes / 1000000)) $((bytes / 10000 % 100))
	dapltest_client "$1" "$2" T -V -i $iterations -t "$3" -w "$4" "${@:5}" \
		client SR 256 2 server SR 32 client RW 4096 2 server RW 8192 \
		client RR 8192 server RR 4096 2 &&
		pair_expect "$1" "^----- Stats ---- : $3 threads, $4 EPs" &&
		pair_expect "$1" "^Total RDMA (Read |Write) : +$megabytes MB" 2
}

# dapltest_performance NAME STACK OPERATION MODE
dapltest_performance() {
	dapltest_client "$1" "$2" P -i 100 -p 4 -m "$4" "$3" 4096 2 &&
		pair_expect "$1" "^raw: $3, 100, 4096, 2, [1-4], "
}

dapltest_start_server() {
	dapltest_clients=0
	pair_start server "$1" "$programs/dapltest" -T S -D "$pair_ia"
}

# dapltest_quit STACK PATTERN COUNT: the server must leave, having reported so many tests done.
dapltest_quit() {
	dapltest_client quit "$1" Q &&
		pair_wait server &&
		pair_forbid server "$dapltest_errors" &&
		pair_expect server "$2" "$3" &&
		pair_expect server "^DT_cs_Server \\($pair_ia\\): +Exiting"
}

# run_dapltest_t SERVER CLIENT
run_dapltest_t() {
	dapltest_start_server "$1" &&
		dapltest_transactions threads "$2" 3 2 &&
		dapltest_quit "$2" '^Server: Transaction Test Finished' 1
}

# run_dapltest_t_options SERVER CLIENT: the server takes them in turn, on an endpoint that it resets.
run_dapltest_t_options() {
	dapltest_start_server "$1" &&
		dapltest_transactions polling "$2" 1 2 -P &&
		dapltest_transactions reserved "$2" 1 2 -r &&
		dapltest_quit "$2" '^Server: Transaction Test Finished' 2
}

# run_dapltest_p SERVER CLIENT
run_dapltest_p() {
	dapltest_start_server "$1" &&
		dapltest_performance write "$2" RW b &&
		dapltest_performance read "$2" RR p &&
		dapltest_quit "$2" '^Server: Finished performance test. +Exiting' 2
}

# run_dapltest_l STACK: only a full receive queue and the largest registration may be refused.
run_dapltest_l() {
	pair_run limits "$1" "$programs/dapltest" -T L -D "$pair_ia" -m 20 &&
		pair_expect limits '^LimitTest: (IAs opened|(PZ|CNO|EVD|EP|RSP|PSP|LMR)s created): 20$' 8 &&
		pair_expect limits '^LimitTest: recv buffers posted per EP: 16$' &&
		pair_expect limits '^LimitTest: (Largest LMR was 0x[0-9a-f]{6,} bytes|LMR of 0x40000000 bytes OK)'
}

# Three of the programs hand out their address on TCP port 15828, and print their ready line before
# they listen there.
address_port_is_open() {
	[[ $(</proc/net/tcp) == *':3DD4 00000000:0000 0A'* ]]
}

# run_both SERVER CLIENT PROGRAM SUCCESS_PATTERN [ARG...]
run_both() {
	local command=("$programs/$3" -P "$pair_ia" "${@:5}") ready=(address_port_is_open) side
	[[ $3 != dtestsrq ]] || ready=(pair_printed server 'server ready on port')
	pair_start server "$1" "${command[@]}" &&
		pair_until server "${ready[@]}" &&
		pair_run client "$2" "${command[@]}" -h "$pair_address" &&
		pair_wait server || return
	for side in server client; do
		pair_forbid $side "$dtest_errors" && pair_expect $side "$4" || return
	done
}

# run_dtest SERVER CLIENT [OPTION...]: it prints what the peer wrote, but does not check it. What it
# reads proves nothing, as it does not wait for the peer to fill the buffer.
run_dtest() {
	run_both "$1" "$2" dtest 'DAPL Test Complete\. PASSED' -b 4096 -B 100 "${@:3}" &&
		pair_expect server 'RDMA write buffer contains: client RDMA write data' &&
		pair_expect client 'RDMA write buffer contains: server RDMA write data'
}

# run_dtestx SERVER CLIENT
run_dtestx() {
	run_both "$1" "$2" dtestx 'IB extension test - immed/atomic test PASSED' &&
		pair_expect server 'Server received immed_data=0x7777' &&
		pair_expect client 'Client received immed_data=0x1111'
}

# run_dtestcm SERVER CLIENT [OPTION...]
run_dtestcm() {
	run_both "$1" "$2" dtestcm 'DAPL Connection Test Complete' -c 60 -b 20 "${@:3}" &&
		pair_expect server 'ALL 60 CONNECTED' &&
		pair_expect client 'ALL 60 CONNECTED'
}

# run_dtestsrq SERVER CLIENT: 3 bursts of 8 messages. With several connections it would expect their
# disconnections and their last completions in the same order, which nothing promises.
run_dtestsrq() {
	run_both "$1" "$2" dtestsrq 'DAPL RC SRQ Test Complete' -v -t 3 -B 8 &&
		pair_expect server 'incoming data' 24 &&
		pair_expect client 'incoming data' 24
}

# run_dtestx_datagrams SERVER CLIENT [OPTION...]: each side resolves the other, so both need -h.
run_dtestx_datagrams() {
	local command=("$programs/dtestx" -P "$pair_ia" -h "$pair_address" "${@:3}") side
	pair_start server "$1" "${command[@]}" -s &&
		pair_until server address_port_is_open &&
		pair_run client "$2" "${command[@]}" -c &&
		pair_wait server || return
	for side in server client; do
		pair_forbid $side "$dtest_errors" &&
			pair_expect $side 'IB extension test - UD test PASSED' || return
	done
}

# run_dtestsrq_datagrams SERVER CLIENT
run_dtestsrq_datagrams() {
	run_both "$1" "$2" dtestsrq 'DAPL UD SRQ Test Complete' -u -v -t 3 -B 8 &&
		pair_expect server 'incoming data' 24
}
