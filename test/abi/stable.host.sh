#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Each library keeps the interface that released/ records. It may add to it; `make abi` records that.
source test/harness/tap.sh

work=${TMPDIR:?run this through test/run}

# keeps_abi LIBRARY: without debug information, abidiff would compare only names.
keeps_abi() {
	readelf --sections "$1" | grep -q debug_info || { echo 'build with -g' && return 1; }
	abidiff --no-default-suppression --no-added-syms --no-architecture --exported-interfaces-only \
		--suppressions test/abi/private.abignore "test/abi/released/${1##*/}.abi" "$1"
}

# plant FILE SED_SCRIPT: builds libdat2 from an edited copy. The entry points have what is edited,
# so only they are compiled again.
plant() {
	local objects=(dat/*.c dat/conf/*.c common/*.c)
	objects=("${objects[@]/%.c/.o}")
	objects=("${objects[@]/#/$BUILD/obj/}")
	rm -rf "$work/dat" && cp -r common dat "$work/" && sed -i -E "$2" "$work/$1" &&
		! cmp "$1" "$work/$1" &&
		(cd "$work" && echo 'void dat_added(void) {}' >>dat/dispatch.c &&
			cc -g -D_GNU_SOURCE -I. -Idat/include -fPIC -shared dat/dispatch.c \
				"${objects[@]/*\/dispatch.o/-ldl}" -o libdat2.so.2 \
				-Wl,-soname,libdat2.so.2,--version-script=dat/libdat2.map)
}

# notices TEXT FILE SED_SCRIPT
notices() {
	local report
	plant "${@:2}" && ! report=$(keeps_abi "$work/libdat2.so.2") && grep -F "$1" <<<"$report"
}

allows() {
	plant "$@" && keeps_abi "$work/libdat2.so.2"
}

tap_equal 'every library is recorded' "$(basename -a "$BUILD"/lib/*.so.* | sort)" \
	"$(basename -s .abi test/abi/released/* | sort)"
for library in "$BUILD"/lib/*.so.*; do
	tap_check "${library##*/} keeps its interface" keeps_abi "$library"
done

tap_check 'an added function passes' allows dat/libdat2.map '1i DAT_ADDED { dat_added; };'
tap_check 'a removed function is noticed' notices dat_pz_free dat/libdat2.map '/dat_pz_free;/d'
tap_check 'a widened member is noticed' notices segment_length dat/include/dat2/dat.h \
	's/DAT_SEG_LENGTH(\s+segment_length)/DAT_UINT64\1/'
tap_done
