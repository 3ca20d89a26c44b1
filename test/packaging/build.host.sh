#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The default build is hardened, the builder's flags reach every command, and the versions agree.
source test/harness/tap.sh

work=${TMPDIR:?run this through test/run}
unset CC CFLAGS CPPFLAGS LDFLAGS

# A fortified file calls __printf_chk and its kin, wherever the compiler cannot prove a call safe.
is_hardened() {
	local description
	description=$(readelf --wide --file-header --program-headers --dynamic --dyn-syms "$1") &&
		for sign in 'Type: +DYN' GNU_RELRO BIND_NOW 'GNU_STACK.* RW ' __stack_chk_fail; do
			grep -qE "$sign" <<<"$description" || { echo "no $sign" && return 1; }
		done &&
		[[ $description != *TEXTREL* && ($description != *printf* || $description == *printf_chk*) ]]
}

# commands [VARIABLE=VALUE...]: what a new build would run, one command to a line.
commands() {
	env "$@" make -n BUILD="$work/none" | sed -z 's/\\\n//g'
}

# all_have WORD PATTERN: every command that matches.
all_have() {
	grep -qE -- "$2" "$work/commands" && ! grep -E -- "$2" "$work/commands" | grep -vF -- "$1"
}

for file in "$BUILD"/lib/*.so.* "$BUILD"/bin/*; do
	tap_check "${file##*/} is hardened" is_hardened "$file"
done

commands CC=own-cc CFLAGS=-own-c CPPFLAGS=-own-cpp LDFLAGS=-own-ld >"$work/commands"
tap_check 'CC compiles and links everything' all_have own-cc ' -o '
tap_check 'CFLAGS reach every compilation and link' all_have -own-c\  ' -o '
tap_check 'CPPFLAGS reach every compilation' all_have -own-cpp ' -c '
tap_check 'LDFLAGS reach every link' all_have -own-ld ' -Wl,'
tap_equal "the builder's own _FORTIFY_SOURCE stands" -D_FORTIFY_SOURCE=3 \
	"$(commands CPPFLAGS=-D_FORTIFY_SOURCE=3 | grep -oE -- '-._FORTIFY_SOURCE\S*' | sort -u)"

version=$(sed -n 's/^VERSION := //p' Makefile)
tap_equal "the Debian changelog has the Makefile's version" "udapl ($version)" \
	"$(head -n 1 packaging/debian/changelog | cut -d ' ' -f 1,2)"
tap_equal 'so has the RPM spec' "$version" "$(sed -n 's/^Version: *//p' packaging/udapl.spec)"
tap_done
