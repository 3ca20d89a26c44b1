# SPDX-License-Identifier: BSD-2-Clause
# Pins the exports of libdat.so.1, and every value, type and layout of its headers. test/abi holds
# the DAT 2.0 headers to DAPL 2.1.10's, so abi.txt has only the facts in which DAT 1.2 differs.
# shellcheck shell=bash
source test/harness/tap.sh

work=${TMPDIR:?}
library=$BUILD/lib/libdat.so.1
includes=(-I dat/include -I dat/compat/include)
export LC_ALL=C

# facts FOLDER
facts() {
	echo "#include <$1/udat.h>" >"$work/all.h"
	cc -E -dD "${includes[@]}" "$work/all.h" |
		awk '/^# [0-9]/ { keep = /include\/dat2?\//; next } keep' >"$work/text"
	{
		grep -v '^#' "$work/text" | awk -f test/abi/declarations.awk
		sed -nE 's/^#define (DAT_\w+) (\(|[0-9]|UINT64_C).*/VALUE(\1)/p' "$work/text"
	} >"$work/items.h"
	c++ -w "${includes[@]}" -I "$work" test/abi/describe.cpp -o "$work/describe" &&
		"$work/describe" | sort -u
}

headers_are_pinned() {
	facts dat >"$work/old" && facts dat2 >"$work/new" &&
		{
			echo "$(comm -12 "$work/old" "$work/new" | wc -l) facts are as in DAT 2.0"
			comm -23 "$work/old" "$work/new"
		} | tee "$work/abi.txt" | diff test/compat/abi.txt -
}

compiles() {
	local flags=("${includes[@]}" -fsyntax-only -Werror -Wall -Wextra -Wundef)
	cc -x c -std=gnu89 "${flags[@]}" - <<<"#include <dat/$1>" &&
		c++ -x c++ -std=c++98 "${flags[@]}" - <<<"#include <dat/$1>"
}

# exports LIBRARY VERSION
exports() {
	nm -D --defined-only --with-symbol-versions "$1" | sed -n "s/.* T \(.*\)@@$2$/\1/p"
}

tap_check 'the headers have the values and layouts of DAT 1.2' headers_are_pinned
for header in dat/compat/include/dat/*.h; do
	tap_check "${header##*/} compiles alone" compiles "${header##*/}"
done
tap_equal "the exports are DAPL 2.1.10's without dat_extension_op, as DAT_1.2" \
	"$(exports "${REFERENCE:?}"/usr/lib/*-linux-*/libdat2.so.2 DAT_2.0 | grep -vx dat_extension_op)" \
	"$(exports "$library" DAT_1.2)"
tap_equal 'there are 73, and nothing else' 73 "$(nm -D --defined-only "$library" | grep -vc ' A ')"
tap_equal 'no call leads back into the library' '' "$(readelf -rW "$library" | grep @DAT_1.2)"
# gcov's runtime has imports of its own.
[[ -n ${TEST_COVERAGE:-} ]] || tap_equal 'it imports nothing that allocates, but for the loader at start' \
	'dat_v1_ia_open dat_v1_list_providers dlopen dlsym' \
	"$(nm -D -u --without-symbol-versions "$library" | awk '$1 == "U" { print $2 }' |
		grep -vE '^(mem(cpy|move|set)$|__(stack_chk|memcpy_chk|[a-z]+san_))' | xargs)"
tap_done
