# SPDX-License-Identifier: BSD-2-Clause
# Our headers declare all that DAPL 2.1.10's do, with the same values, types and layouts. What to
# compare is read from that version's headers, so that nothing depends on a list of ours.
# shellcheck shell=bash
source test/harness/tap.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
theirs=${REFERENCE:?}/usr/include
ours=dat/include

# No use of these compiles with DAPL 2.1.10, so they need only exist. Ours are mended.
broken='DAT_IA_FIELD_IA_MAX_DTO_PER_OP|DAT_IA_HA_RELATED|dat_ib_(start|stop)_counter'
broken+='|dat_ib_collective_(set_clock|read_clock|gatherv|alltoallv)'

printf '#include <%s>\n' stdint.h netinet/in.h dat2/{udat,dat_registry,dat_ib_extensions}.h \
	>"$work/all.h"

# preprocess DIRECTORY: what comes from the DAT headers, with their macro definitions.
preprocess() {
	cc -E -dD -I "$1" "$work/all.h" | awk '/^# [0-9]/ { keep = /\/dat2\//; next } keep'
}

# A macro that stands for nothing or for another name is compared as text, and any other by value.
alias_pattern='^#define \w+ *([A-Za-z_]\w*)? *$'

list_items() {
	grep -v '^#' "$work/theirs.i" | awk -f test/abi/declarations.awk
	grep -vE "$alias_pattern|^#define ($broken)\b" "$work/theirs.i" |
		sed -nE 's/^#define (\w+) .*/VALUE(\1)/p'
}

# A call of each macro that has parameters, labelled, with arguments named by position.
list_calls() {
	echo '#include "all.h"'
	grep -vE "^#define ($broken)\b" "$work/theirs.i" | awk -F '[ (]' '/^#define [A-Za-z0-9_]+\(/ {
		call = $2 "(arg1"
		for (i = 2; i <= split($3, parameters, ","); i++)
			call = call ",arg" i
		print "@\"" $2 "\": " call ")"
	}'
}

# Drops what cannot change a call: parentheses, const, the pointer type of a cast, hex digits' case.
normalise_calls() {
	sed -nE '/^@/ { s/\bconst //g; s/\(DAT_IB_OP\)//g
		s/\((\w+ \*|DAT_\w*HANDLE|DAT_PVOID|DAT_NAME_PTR)\)/pointer/g; s/[@"()* ]//g; s/0x\w+/\L&/g; p }'
}

# describe DIRECTORY
describe() {
	c++ -w -I "$1" -I "$work" test/abi/describe.cpp -o "$work/describe" && "$work/describe" &&
		cc -E -P -I "$1" "$work/calls.c" | normalise_calls &&
		preprocess "$1" >"$work/text" &&
		grep -oE '^#define \w+' "$work/text" &&
		grep -E "$alias_pattern" "$work/text" | grep -vE "^#define ($broken)\b" | sed 's/ *$//'
}

# compare DIRECTORY: prints the facts of DAPL 2.1.10 that do not hold there.
compare() {
	describe "$1" >"$work/facts" && ! grep -vxFf "$work/facts" "$work/expected"
}

# Each name with an underscore in their headers is in some fact, unless it is not theirs to declare.
nothing_is_overlooked() {
	describe "$theirs" >"$work/expected" &&
		! grep -v '^#' "$work/theirs.i" | sed 's/"[^"]*"//g' | grep -oE '\b\w*_\w*\b' |
		grep -vxE '__inline__|u_int(32|64)_t|va_list|ibv_ah|sockaddr_in6|dat_provider_list' |
			grep -vxFf <(grep -oE '\w+' "$work/expected")
}

# notices NAME HEADER SED_SCRIPT: a planted difference is found, and blamed on the name.
notices() {
	local report
	rm -rf "$work/planted" && cp -r "$ours" "$work/planted" &&
		sed -i -E "$3" "$work/planted/dat2/$2" &&
		! report=$(compare "$work/planted" 2>&1) && grep -F "$1" <<<"$report"
}

preprocess "$theirs" >"$work/theirs.i"
list_items >"$work/items.h"
list_calls >"$work/calls.c"

tap_check "the comparison covers every name in DAPL 2.1.10's headers" nothing_is_overlooked
echo "$(sort -u "$work/expected" | wc -l) facts" | tap_comment
tap_check "there is no difference but additions" compare "$ours"
tap_equal "the header files are the same" "$(ls "$theirs/dat2")" "$(ls "$ours/dat2")"

tap_check "a changed enumerator is noticed" \
	notices DAT_QOS_PREMIUM dat.h 's/(DAT_QOS_PREMIUM =) 0x08/\1 0x10/'
tap_check "a changed macro is noticed" \
	notices DAT_LMR_COOKIE_SIZE udat.h 's/(DAT_LMR_COOKIE_SIZE) 40/\1 41/'
tap_check "a missing macro is noticed" notices DAT_HW_DEFAULT dat.h '/define DAT_HW_DEFAULT/d'
tap_check "swapped members are noticed" \
	notices dat_comm.type dat_platform_specific.h 's/int type;//; s/int protocol;/& int type;/'
tap_check "a member's changed type is noticed" \
	notices dat_cno_param.proxy.fd udat.h 's/DAT_FD fd;/unsigned fd;/'
tap_check "a changed prototype is noticed" \
	notices dat_evd_resize dat.h '/dat_evd_resize/ s/DAT_COUNT/DAT_VLEN/'
tap_check "a macro's swapped arguments are noticed" \
	notices dat_ib_post_cmp_and_swap dat_ib_extensions.h 's/expected, desired/desired, expected/'
tap_done
