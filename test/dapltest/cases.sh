# SPDX-License-Identifier: BSD-2-Clause
# The cases that need only our dapltest, and so can run over any provider.
# shellcheck shell=bash
source test/dapltest/common.sh

ENDLESS=(-d -i 4000000000)
LOST='lost the peer.*\(DAT_[A-Z_]+\)'

# next_client NAME: the server still serves. The layout is one that the original cannot validate.
next_client() {
	client "$1" ours T -i 3 -V client RW 100 3 client RR 300 2 server SR 0
}

# quit_after FAILED OF: the server's status tells that clients failed.
quit_after() {
	client quit ours Q && pair_wait server 1 && pair_expect server "$1 of $2 clients failed"
}

corrupted_byte() {
	serve server ours &&
		corrupt='3000 2345 3 3' start_client write ours T -i 5 -V client RW 1000 3 &&
		fails write "server $pair_address: .*the server reports: iteration 3, operation 1 \(client RW\): Validation Error at offset 2345: expected 0x03, actual 0xfc\$" &&
		pair_await server "^Test Error: client $pair_address: .*Validation Error at offset 2345" &&
		next_client second &&
		corrupt='5000 4999 2 2' start_client read ours T -i 5 -V server SR client RR 5000 &&
		fails read '.*iteration 2, operation 2 \(client RR\): Validation Error at offset 4999: expected 0x02, actual 0xfd' &&
		next_client fourth && quit_after 2 4
}

corrupted_sweep() {
	local sweep=(B -V --sizes 777 --time 0.05 --measure latency)
	corrupt='777 500 1 999999999' serve server ours &&
		start_client send ours "${sweep[@]}" --operations send &&
		fails send '.*send of 777 bytes \(echoed\): Validation Error at offset 500: expected' &&
		corrupt='777 9 1 1' corrupt_reads=1 start_client rdma ours "${sweep[@]}" --operations write &&
		fails rdma '.*write of 777 bytes \(written and read back\): Validation Error at offset 9: '
}

missing_server() {
	serve server ours &&
		port=$((port - 7)) start_client lost ours T client SR server SR &&
		fails lost "server $pair_address: connecting: port $((port - 7)): no server .*\(DAT_CONNECTION_EVENT_" &&
		next_client next && client quit ours Q && pair_wait server
}

other_family_is_refused() {
	pair_address=::1 start_client client ours Q --timeout 2 &&
		pair_wait client 1 && pair_expect client '^Server Net Address: ::1$' &&
		pair_expect client 'one is IPv4 and the other IPv6' &&
		pair_expect client '^Test Error: server ::1: connecting: .*DAT_INVALID_ADDRESS'
}

# over_ipv6 LIBRARY ADDRESS: an adapter has one address, so this one gets a line of its own.
over_ipv6() {
	local -x DAT_OVERRIDE=$pair_folder/dat.conf
	echo "six u2.0 nonthreadsafe default $1 dapl.2.0 \"$2 0\" \"\"" >"$DAT_OVERRIDE"
	pair_use six "$2" "$1"
	serve server ours && next_client client && pair_expect client "^Server Net Address: $2\$"
}

# signal_when_running NAME VICTIM SIGNAL
signal_when_running() {
	pair_await "$1" 'running the iterations' && kill "-$3" "$(process_id "$2")"
}

killed_client() {
	serve server ours &&
		start_client first ours T "${ENDLESS[@]}" -t 2 client SR server SR &&
		signal_when_running first first KILL &&
		pair_await server "^Test Error: client $pair_address: .*$LOST" &&
		start_client second ours P "${ENDLESS[@]}" -p 2 RW &&
		signal_when_running second second KILL &&
		pair_await server "^Test Error: client $pair_address: .*$LOST" 2 &&
		next_client third && quit_after 2 3
}

killed_server() {
	serve server ours &&
		start_client blocking ours T "${ENDLESS[@]}" client SR server SR &&
		start_client polling ours P "${ENDLESS[@]}" -p 2 -m p RR &&
		pair_await blocking 'running the iterations' &&
		signal_when_running polling server KILL &&
		fails blocking "server $pair_address: .*$LOST" &&
		fails polling "server $pair_address: measuring bandwidth: $LOST"
}

stalled_client() {
	local status=0
	serve server ours --timeout 4 &&
		start_client stalled ours T "${ENDLESS[@]}" client SR server SR &&
		signal_when_running stalled stalled STOP || return
	next_client next && pair_await server '^Test Error: .*no answer within 4 s' || status=1
	kill -CONT "$(process_id stalled)"
	((status == 0)) && fails stalled '.*the server reports: .*no answer within 4 s' &&
		quit_after 1 2
}

# refused NAME POST OFFSET PATTERN: one byte of the client's first or second message is spoilt.
refused() {
	corrupt="8192 $3 $2 $2" start_client "$1" ours T client SR server SR &&
		fails "$1" ".*refused: reading the command: $4"
}

malformed_clients() {
	serve server ours &&
		refused version 1 0 'DAPLTEST VERSION MISMATCH' &&
		refused type 1 8 'test type 254 is unknown' &&
		refused count 2 565 'the number of operations is 65282, but must be from 1 to 100' &&
		next_client next && quit_after 3 4
}

busy_ports() {
	port=$((port + 2)) serve neighbour ours && serve server ours &&
		client stepper ours T -d -i 2 -r -w 3 client SR server SR &&
		pair_expect stepper "first port is $((port + 3))\$" &&
		start twin ours -T S -D "$pair_ia" -n "$port" &&
		fails twin "cannot listen on port $port of $pair_ia .*choose another with -n"
}

interrupted() {
	serve server ours && start_client client ours B --time 600 --blocking &&
		pair_await client '^op ' && kill -INT "$(process_id client)" &&
		pair_wait client 130 && pair_expect client '^Test Error: .*interrupted$' &&
		pair_expect client 'Client Exiting' && next_client next &&
		kill -TERM "$(process_id server)" && pair_wait server 143 &&
		pair_expect server '^DT_cs_Server .*Exiting'
}

# As from timeout(1), which signals its child and then the whole group.
interrupted_repeatedly() {
	local server count
	serve server ours && server=$(process_id server) || return
	for ((count = 0; count < 1000; count++)); do
		kill -TERM "$server" 2>/dev/null || break
	done
	pair_wait server 143 && pair_expect server '^DT_cs_Server .*Exiting'
}

sweep_against_server() {
	serve server ours &&
		client polling ours B -V --sizes 1,4K:8K --time 0.06 --idle 3 &&
		pair_expect polling '^Sweep: polling, window 64, 3 idle connections$' &&
		sweep_rows polling send 1 4096 8192 && sweep_rows polling write 1 4096 8192 &&
		sweep_rows polling read 1 4096 8192 &&
		client narrow ours B --sizes 100 -i 37 -p 1 --blocking --time 0.01 &&
		sweep_rows narrow send 100 && sweep_rows narrow read 100 &&
		pair_forbid narrow 'Left out' && client quit ours Q && passes server
}

# With no -D: the first line of dat.conf names no device, so the second is chosen.
sweep_alone() {
	local conf=$pair_folder/dat.conf json=$pair_folder/sweep.json cpu
	cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
	echo 'absent u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "absent0 1" ""' >"$conf"
	grep "^${pair_ia}[[:space:]]" "${DAT_OVERRIDE:-/dev/null}" >>"$conf"
	# shellcheck disable=SC2016 # for the inner shell
	DAT_OVERRIDE=$conf pair_run sweep ours sh -c 'exec "$@" >"$0"' "$json" "$BUILD/bin/dapltest" \
		--sweep --json --sizes 8,64K -i 40 -p 6 --time 0.01 --cpu "$cpu" --peer-cpu "$cpu" &&
		pair_expect sweep "^Adapter: $pair_ia \(provider [A-Z]+, address $pair_address\)\$" &&
		! kill -0 "$(pair_output sweep | sed -n 's/^Peer: process \([0-9]*\).*/\1/p')" 2>/dev/null &&
		jq -e --arg ia "$pair_ia" '.passed and .adapter == $ia and .window == 6 and
			[.rows[] | [.operation, .size]] == [(["send", "write", "read"][]) as $op |
				(8, 65536) | [$op, .]] and
			all(.rows[]; .latency_us.samples == 40 and .bandwidth.messages == 40 and
				(.latency_us | 0 < .minimum and .minimum <= .median and .median <= .p99) and
				(.bandwidth.bytes_per_second * .bandwidth.seconds / .size | round) == 40)' "$json"
}

progress() {
	pair_run terminal ours script -qec \
		"$(printf '%q ' "$BUILD/bin/dapltest" --sweep -D "$pair_ia" --operations read --sizes 8 --time 2)" \
		/dev/null && pair_expect terminal $'\rread of 8 bytes: [0-9]+%.*\r.\\[Kread +8 '
}

limits() {
	local kind
	start limits ours -T L -D "$pair_ia" -m 6 -w 2 && passes limits &&
		pair_expect limits '^Limitation Test +limit_' 10 || return
	for kind in 'IAs opened' {PZ,CNO,EVD,EP,RSP,PSP,LMR}'s created' 'recv buffers posted per EP'; do
		pair_expect limits "^LimitTest: $kind: 6\$" || return
	done
	pair_expect limits '^LimitTest: Largest LMR was 0x20000 bytes$' &&
		start refusal ours -T L -D "$pair_ia" limit_rpost && passes refusal &&
		pair_expect refusal '^LimitTest: recv buffers posted per EP: 16$' &&
		pair_expect refusal 'refused with DAT_INSUFFICIENT_RESOURCES'
}

# All 35 cases. An adapter without RMRs skips one.
functions() {
	start all ours -T F -D "$pair_ia" -f all && passes all &&
		pair_expect all '^Result: PASS$' 34 && pair_expect all '^Result: ' 35
}

# check_dapltest IA ADDRESS [PROVIDER]: as for pair_use.
check_dapltest() {
	pair_use "$@"
	pair_check "$1: T, P and Q, ours with ours" every_test ours ours
	pair_check "$1: a corrupted byte is named, at whichever end it is found" corrupted_byte
	pair_check "$1: a missing server is named" missing_server
	pair_check "$1: a killed client costs the server only that client" killed_client
	pair_check "$1: a killed server fails its clients" killed_server
	pair_check "$1: a busy port is stepped over" busy_ports
	pair_check "$1: a sweep measures and validates each row" sweep_against_server
	pair_check "$1: a sweep finds an adapter, and shares one CPU with its own peer" sweep_alone
	pair_check "$1: L reaches each limit" limits
	pair_check "$1: F passes" functions
}

# check_dapltest_itself IA ADDRESS [PROVIDER]: what one provider shows as well as another.
check_dapltest_itself() {
	pair_use "$@"
	pair_check "$1: a sweep finds a corrupted byte" corrupted_sweep
	pair_check "$1: a stalled client times out, and holds up no other" stalled_client
	pair_check "$1: a malformed command is refused with its reason" malformed_clients
	pair_check "$1: client and server stop cleanly on a signal" interrupted
	pair_check "$1: a burst of signals is one request to stop" interrupted_repeatedly
	pair_check "$1: a terminal shows progress" progress
	pair_check "$1: an IPv4 adapter says why it cannot reach an IPv6 address" other_family_is_refused
}
