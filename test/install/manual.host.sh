#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Every public function has a manual page, whose synopsis agrees with the headers.
source test/harness/tap.sh

manual=${TMPDIR:?run this through test/run}/man

# The exports, and the headers' macros and inline functions.
public_functions() {
	nm -D --defined-only "$BUILD/lib/libdat2.so.2" | sed -En 's/.* T (\w+)@@(DAT_2\.0|DAPL_[0-9.]+)$/\1/p'
	sed -En 's/^(#define|static __inline__ \w+) (dat_\w+).*/\2/p' dat/include/dat2/*.h
}

undocumented() {
	local name
	for name in $(public_functions); do
		grep -qs "\\\\fB$name\\\\fP\|\<$name(" "$manual/man3/$name.3" || echo "$name"
	done
}

# A prototype that differs from the header's is an error. The lines of macros have no type.
synopses_compile() {
	sed -sn '/^\.nf$/,/^\.fi$/{/^#/p; /^\(DAT_RETURN\|void\|const\) /{:more; /;$/!{N; b more}; p}}' man/*.3 |
		"${CC:-cc}" -Werror -fsyntax-only -I dat/include -x c -
}

tap_check 'the manual installs' make -s MANDIR="$manual" DESTDIR= install-manual
tap_check 'the library has public functions' test "$(public_functions | wc -l)" -ge 123
tap_equal 'each has a page under its own name' '' "$(undocumented)"
tap_check 'the synopses agree with the headers' synopses_compile
tap_equal 'each page says what blocks and what is returned' '' \
	"$(grep -L '^\.SH BLOCKING' man/*.3; grep -L '^\.SH RETURN VALUE' man/*.3)"
tap_equal 'groff has no warning' '' "$(groff -t -man -ww -z man/*.[1-8] 2>&1)"
tap_done
