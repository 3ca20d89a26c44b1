# SPDX-License-Identifier: BSD-2-Clause
# Our libdat2 answers as DAPL 2.1.10's does.
# shellcheck shell=bash
source test/registry/common.sh

export DAT_OVERRIDE=$REFERENCE/etc/dat.conf

# agree LINES ARG...: both print the same, and that many lines of it.
agree() {
	"$probe" "$reference_lib/libdat2.so.2" "${@:2}" >"$work/theirs" &&
		"$probe" "$libdat" "${@:2}" 2>&1 | diff "$work/theirs" - &&
		wc -l <"$work/theirs" | grep -x "$1"
}

# FUNCTION:ARGUMENT_COUNT for each export that only passes its call on.
forwarded_calls() {
	nm -D --defined-only "$reference_lib/libdat2.so.2" | grep -oE '\bdat_\w+' |
		grep -vE 'registry|strerror|ia_openv|ia_close|extension_op' >"$work/names"
	cc -E -P -I "$REFERENCE/usr/include" - <<<'#include <dat2/udat.h>' | tr -d '\n' |
		grep -oE '\bdat_\w+ *\([^;]*' | awk -F , '{ sub(/ *\(.*/, "", $1); print $1 ":" NF }' |
		grep -wFf "$work/names"
}

tap_check "Debian's dat.conf lists the same" agree 62 list
mapfile -t calls < <(forwarded_calls)
tap_check "each call checks its handle, and reaches its slot with its arguments" \
	agree 66 trace "${calls[@]}"

# The loader's trace shows whose libdat2 it was.
serves_our_provider() {
	entry soft "$BUILD/lib/libdaplsoft.so.2" 'lo 0' >"$work/dat.conf"
	DAT_OVERRIDE=$work/dat.conf LD_LIBRARY_PATH=$reference_lib LD_DEBUG=files \
		LD_DEBUG_OUTPUT=$work/loaded timeout 60 \
		"$BUILD/bin/dapltest" --sweep -D soft -V --sizes 8,1M --time 0.05 &&
		grep -F "calling init: $reference_lib/libdat2.so.2" "$work"/loaded.* &&
		! grep -F "calling init: $libdat" "$work"/loaded.*
}
tap_check "its libdat2 loads our provider, which moves data" serves_our_provider

# Left out, and checked below: what it has no name for, and subtype 0x3d, which it misspells.
statuses=(0x3fff0000 0x40010000 0x800a0064 0x80000068)
for type in {0..19}; do
	statuses+=($((type << 16)))
done
statuses+=({1..60} {62..84} {89..103})
tap_check "dat_strerror gives the same names" agree ${#statuses[@]} strerror "${statuses[@]}"

run strerror 0x14003d 0x170058 0x180001
tap_equal "and names the rest" "0x14003d 0 DAT_CONN_QUAL_UNAVAILABLE/DAT_INVALID_STATE_EP_EVD_RECV
0x170058 0 DAT_COMM_NOT_SUPPORTED/DAT_INVALID_STATE_SRQ_SHUTDOWN
0x180001 0x60000 unknown error/DAT_SUB_INTERRUPTED" "$out"
tap_done
