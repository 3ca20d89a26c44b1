#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# dapltest refuses bad usage with status 2 and the cause, and keeps users' text as text.
source test/harness/tap.sh

dapltest=$BUILD/bin/dapltest
export DAT_OVERRIDE=/dev/null

# gives STATUS TEXT ARG...: nothing on standard output, and TEXT on standard error.
gives() {
	local errors status=0
	errors=$("$dapltest" "${@:3}" 2>&1 >"$TMPDIR/out") || status=$?
	echo "status $status: $errors"
	[[ $status == "$1" && $errors == *"$2"* && ! -s $TMPDIR/out ]]
}

refuses() {
	tap_check "refused: $1" gives 2 "$@"
}

pair=(client SR server SR)
read -ra many <<<"$(printf 'client SR server SR %.0s' {1..49})"

refuses 'choose a test with -T' -D absent
refuses 'a capital T' -t T
refuses "one of S, T, P, Q, L, F and B, not 'X'" -T X
refuses 'unknown option -Q' -T T -dQ
refuses 'unknown or ambiguous option --frob' --frob
refuses '--json=yes takes no value' --sweep --json=yes
refuses '-i needs a value' -T T -i
refuses '-V does not apply to -T P' -T P -V
refuses '--sizes does not apply to -T S' -T S --sizes 8
refuses "-i must be a whole number from 1 to 4294967295, not '0'" -T T -i 0
refuses "not '4294967296'" -T T -i 4294967296
refuses "not '1e3'" -T T -i 1e3
refuses "-p must be a whole number from 1" -T P -p 0
refuses "one of BE|HT|LL|EC|PM, not 'fast'" -T Q -R fast
refuses '-D takes a name of 1 to 255 bytes' -T S -D "$(printf 'x%.0s' {1..256})"
refuses 'needs the server' -T T "${pair[@]}"
refuses 'name the operations' -T T -s h
refuses "one 'client SR' and one 'server SR'" -T T -s h client SR server RW
refuses 'the transfer type is missing' -T T -s h client
refuses "the number of segments must be a whole number from 0 to 4, not '5'" -T P -s h RW 8 5
refuses 'the message size is 2147483648' -T P -s h RW 1073741824 2
refuses "one of RR|RW, not 'SR'" -T P -s h SR
refuses 'endpoints of all threads is 2048' -T T -s h -t 32 -w 64 "${pair[@]}"
refuses '-f marks a pair' -T T -s h client SR -f server SR
refuses 'options come before the operations' -T T -s h "${pair[@]}" -i 5
refuses 'at most 100 operations' -T T -s h -V "${many[@]}"
refuses 'takes no operands' -T Q -s h now
refuses "not 'limit_qp'" -T L limit_qp
refuses 'needs a feature' -T F
refuses "pz has case0 to case2, not 'case3'" -T F -f pz case3
refuses "not '4KB'" --sweep --sizes 8,4KB
refuses "not '2G'" --sweep --sizes 2G
refuses 'runs backwards' --sweep --sizes 1M:8
refuses 'at most 64 sizes' --sweep --sizes 1:1G,1:1G,1:1G
refuses "one of read|write|send, not ''" --sweep --operations send,
refuses "seconds from 0.001 to 3600, not 'nan'" --sweep --time nan

script=$TMPDIR/script
refuses 'No such file or directory' -f "$script"
refuses 'Is a directory' -f "$TMPDIR"
refuses 'longer than 65536 bytes' -f /dev/zero
printf '# nothing\r\n\r\n' >"$script"
refuses 'holds no arguments' -f "$script"
refuses 'give a script file alone' -f "$script" -d
printf '\xff\xfe-\0T\0' >"$script"
refuses 'not UTF-16' -f "$script"
echo "-f $script" >"$script"
refuses 'cannot name another' -f "$script"

printf -- '-T\tl\r\n-D Absent\r\nLIMIT_PZ\r\n' >"$script"
tap_check 'a script with CRLF, tabs and capitals runs' gives 1 'Could not open Absent (' -f "$script"

for test in S L 'F -f PZ Case1' 'Q -s h' 'P -s h RW' "T -s h ${pair[*]}" B; do
	read -ra words <<<"$test"
	tap_check "-T ${words[0]} fails on an unknown adapter" gives 1 \
		'Test Error: Could not open absent (DAT_PROVIDER_NOT_FOUND' -D absent -T "${words[@]}"
done

tap_check 'an absent adapter, of which the library says nothing, is explained' gives 1 \
	'(DAT_PROVIDER_NOT_FOUND): this host has no interface named absent0' -T L -D ofa-v2-soft-absent0

tap_check 'control characters do not reach the terminal' \
	gives 1 'open é\x1b[2J\x0a\x9b (' -T L -D $'é\e[2J\n\xc2\x9b'

json_error() {
	"$dapltest" --sweep --json -D "$1" 2>/dev/null |
		jq -r 'select(.test == "sweep" and .passed == false) | .error | sub(" \\(DAT.*"; "")'
}
tap_equal 'a failure is JSON too' $'Could not open a"\\\té' "$(json_error $'a"\\\té')"
tap_equal 'even for a name that is not UTF-8' 'Could not open \xff' "$(json_error $'\xff')"

documents_every_option() {
	local name help manual
	help=$("$dapltest" --help) && manual=$(tr -d "\\\\" <man/dapltest.1) || return
	while read -r name; do
		[[ $name == vis || $help == *"--$name"* ]] || { echo "--help lacks --$name" && return 1; }
		[[ $manual == *"--$name"* ]] || { echo "the manual lacks --$name" && return 1; }
	done < <(sed -nE 's/.*, (true|false), "([a-z-]+)", .*/\2/p' dapltest/options.c)
	[[ $help == *Examples:* ]]
}
tap_check '--help and the manual name every option' documents_every_option

tap_equal '--version' "dapltest $(sed -n 's/^VERSION := //p' Makefile)" "$("$dapltest" --version)"
"$dapltest" --help >/dev/full 2>/dev/null
tap_equal 'output that cannot be written is a failure' 1 $?
tap_done
