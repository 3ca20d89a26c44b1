#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# docs/functions.md lists what the headers declare, and libdat2 exports it. The runs of the
# conformance suite check the cells.
source test/conformance/functions.sh

# The compiler's own list. Those that are static need no export.
echo '#include <dat2/dat_ib_extensions.h>
#include <dat2/dat_registry.h>' | cc -x c -Idat/include -fsyntax-only -aux-info "$TMPDIR/declared" -

# declared [STORAGE]
declared() {
	sed -nE "s|^/\* dat/include/[^ ]* \*/ ${1:-}[^(]*\<(\w+) \(.*|\1|p" "$TMPDIR/declared" | sort -u
}

# notices TEXT CALLS: the comparison finds fault with these answers.
notices() {
	disagreements Software <(echo "$2") | grep -F "$1"
}

tap_equal "each function has one row" \
	"$({ declared && cut -d ' ' -f 1 "$BUILD/test/macros"; } | sort)" \
	"$({ cells Software && cells For; } | cut -d ' ' -f 1 | sort)"
tap_equal "libdat2 exports those that are not macros or inline, and no others" "$(declared extern)" \
	"$(nm -D --defined-only --with-symbol-versions "$BUILD/lib/libdat2.so.2" |
		awk -F '[ @]' '$2 == "T" && !/PRIVATE/ { print $3 }' | sort)"

tap_check "a function that is never called is noticed" notices 'dat_pz_free was never' ''
tap_check "a wrong yes is noticed" notices 'dat_pz_free is listed' 'dat_pz_free no'
tap_check "a wrong no is noticed" notices 'dat_ib_post_send_ud is listed' 'DAT_IB_UD_SEND_OP yes'
tap_done
