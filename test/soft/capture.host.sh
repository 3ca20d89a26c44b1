#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Wireshark reads the TCP link's traffic as MPA, DDP and RDMAP, and finds nothing wrong with it.
source test/soft/common.sh

capture=$TMPDIR/capture.pcapng

# mark TEXT: returns once the capture has reached the present. dumpcap starts and writes lazily.
mark() {
	local attempt
	for ((attempt = 0; attempt < 100; attempt++)); do
		echo "$1" >/dev/udp/127.0.0.1/9
		! grep -qsF "$1" "$capture" || return 0
		sleep 0.1
	done
	return 1
}

# record TEST: one of the C tests.
record() {
	local status=0
	rm -f "$capture"
	dumpcap -q -i lo -B 32 -a duration:60 -w "$capture" &
	mark 'the capture begins' && "$BUILD/test/soft" ofa-v2-soft "$1" && mark 'the capture ends' ||
		status=1
	kill $! && wait $! && return "$status"
}

# Writes the dissection to $TMPDIR/text. A send's payload is the consumer's, so the protocols that
# would claim it are off. On loopback, two CPUs can put a connection's segments out of order.
dissect() {
	tshark -n -r "$capture" -o tcp.try_heuristic_first:TRUE -o tcp.reassemble_out_of_order:TRUE \
		--disable-protocol rpcordma --disable-protocol smb_direct -Y tcp -V >"$TMPDIR/text"
}

# count PATTERN: of lines in the dissection.
count() {
	grep -cE "$1" "$TMPDIR/text"
}

# payload OPCODE HEADER_SIZE: the bytes that such frames carry in all.
payload() {
	awk -v opcode="(0x$1)" -v header="$2" '/ULPDU length:/ { size = $3 }
		/= OpCode:/ && $NF == opcode { total += size - header }
		END { print total + 0 }' "$TMPDIR/text"
}

is_faultless() {
	! grep -iE 'malformed|Severity level: Error|\(Bad CRC' "$TMPDIR/text"
}

# The four lengths in traffic.c. Any frame that went undecoded would be missed from the sums.
bytes=$((1 + 30 + 4099 + 130000))

tap_check 'traffic between two of our endpoints is captured' record traffic/every_kind_of_frame
tap_check 'tshark reads it' dissect
tap_check 'nothing is malformed' is_faultless
tap_equal 'an MPA request and reply' 2 "$(count '^    (Request|Reply) frame header')"
tap_equal 'both of revision 2' 2 "$(count '^ +Revision: 2$')"
tap_equal 'every byte sent' $bytes "$(payload 3 18)"
tap_equal 'every byte written, with and without an immediate' $((2 * bytes)) "$(payload 0 14)"
tap_equal 'every byte read' $bytes "$(payload 2 14)"
tap_equal 'read requests' 5 "$(count 'OpCode: Read Request')"
tap_check 'messages of several frames' test "$(count 'Last flag: False')" -ge 4
tap_equal 'immediates, of 8 bytes each' $((4 * 8)) "$(payload 8 18)"
tap_equal 'a fetch-and-add and a compare-and-swap' 2 "$(count 'OpCode: (FetchAdd|CmpSwap)')"
tap_equal 'their responses' 2 "$(count 'OpCode: Atomic Response')"
tap_equal 'a Terminate' 1 "$(count 'OpCode: Terminate')"
tap_equal 'which names its cause' 1 "$(count 'Error Code.*Base or bounds violation')"

tap_check 'traffic with CRCs is captured' record iwarp/a_requester_can_ask_for_crc
tap_check 'tshark reads it' dissect
tap_check 'nothing is malformed, and no CRC is wrong' is_faultless
tap_check 'tshark did check the CRCs' test "$(count 'Good CRC32')" -ge 200
tap_done
