# shellcheck shell=bash
# SPDX-License-Identifier: BSD-2-Clause
# The part of bench/instructions that runs on Soft-RoCE.
set -euo pipefail

export DAT_OVERRIDE=$TMPDIR/dat.conf
echo "CMA u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"$TEST_NETDEV 0\" \"\"" >"$DAT_OVERRIDE"

# count TITLE IA [LIBRARIES]: prints a record for each run of a loop.
count() {
	local profile=$TMPDIR/$1 calls expected='' ran
	calls=$(LD_LIBRARY_PATH=${3:-} valgrind -q --tool=callgrind --callgrind-out-file="$profile" \
		--combine-dumps=yes --compress-strings=no --toggle-collect='counted_*' \
		--dump-after=counted_{{post,reap}_{receive,send},empty_poll} "$BUILD/bench/calls" "$2")

	# The profile itself says whose instructions they were.
	[[ ! -v 3 ]] || expected=$(realpath "$3"/{libdaplofa,libdat2}.so.2 | sort)
	ran=$(sed -nE 's,^ob=(.*/libda[^/]*)$,\1,p' "$profile" | sort -u)
	[[ $ran == "$expected" ]] || { echo "bench: '$1' ran ${ran:-no DAT library}" >&2 && exit 1; }

	sed -nE 's/^desc: Trigger: .*=counted_//p; s/^totals: //p' "$profile" |
		while read -r loop && read -r instructions; do
			printf '%s\t%s\t%s\t%s\n' "$1" "$loop" "$instructions" "$calls"
		done
}

count verbs --verbs
count original CMA "$REFERENCE/usr/lib/x86_64-linux-gnu"
count ours CMA "$BUILD/lib"
