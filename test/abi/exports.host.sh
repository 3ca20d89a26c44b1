# SPDX-License-Identifier: BSD-2-Clause
# Each library has the soname, symbols and symbol versions of its DAPL 2.1.10 counterpart.
# shellcheck shell=bash
source test/harness/tap.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
theirs=$(echo "${REFERENCE:?}"/usr/lib/*-linux-*)

# dynamic_tag TAG LIBRARY
dynamic_tag() {
	readelf -d "$2" | sed -n "s/.*($1).*\[\(.*\)\]/\1/p"
}

describe() {
	dynamic_tag SONAME "$1"
	nm -D --defined-only --with-symbol-versions "$1" | cut -d ' ' -f 2- | sort
}

# compare THEIRS OURS: we may add symbols, but only under new versions.
compare() {
	local versions
	describe "$1" >"$work/expected" && grep -q '^T dat_.*@@' "$work/expected" &&
		versions=$(sed -n 's/^A //p' "$work/expected" | paste -sd '|') &&
		describe "$2" | awk -v old="[ @]($versions)\$" '$0 ~ old || !/^A |@/' |
		diff "$work/expected" -
}

# notices TEXT SED_SCRIPT: links empty functions under an edited copy of our version script.
notices() {
	local report
	sed -E "$2" dat/libdat2.map >"$work/map" &&
		sed -nE 's/^\s*(dat\w+);/void \1(void) {}/p' "$work/map" |
		cc -x c -shared -fPIC -Wl,-soname,libdat2.so.2,--version-script="$work/map" \
			-o "$work/planted.so" - &&
		! report=$(compare "$theirs/libdat2.so.2" "$work/planted.so") && grep -F "$1" <<<"$report"
}

for library in libdat2.so.2 libdaplofa.so.2 libdaploscm.so.2 libdaploucm.so.2; do
	tap_check "$library has the same exports" compare "$theirs/$library" "$BUILD/lib/$library"
done
tap_equal "libdat2 needs only libc" '' \
	"$(dynamic_tag NEEDED "$BUILD/lib/libdat2.so.2" |
		grep -vE '^(ld-|lib(c|dl|pthread|[a-z]+san)\.)')"

tap_check "a missing symbol is noticed" notices dat_pz_free '/dat_pz_free;/d'
tap_check "a changed version is noticed" notices DAT_2.0 's/DAT_2.0/DAT_2.1/'
tap_check "an addition to the old version is noticed" notices dat_new 's/dat_pz_free;/&\n\tdat_new;/'
tap_done
