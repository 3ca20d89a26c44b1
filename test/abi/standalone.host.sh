# SPDX-License-Identifier: BSD-2-Clause
# Each public header compiles on its own and without a warning, in C and in C++.
# shellcheck shell=bash
source test/harness/tap.sh

flags=(-I dat/include -fsyntax-only -Werror -Wall -Wextra -Wshadow -Wundef -Wconversion -Wcast-qual)

compiles() {
	local source="#include <dat2/$1>"
	cc -x c -std=gnu89 "${flags[@]}" - <<<"$source" &&
		cc -x c -std=c11 -Wstrict-prototypes "${flags[@]}" - <<<"$source" &&
		c++ -x c++ -std=c++98 "${flags[@]}" - <<<"$source" &&
		c++ -x c++ -std=c++17 "${flags[@]}" - <<<"$source"
}

# Also shows that C++ sees the functions with C linkage.
links_from_cxx() {
	c++ -x c++ -I dat/include -c -o "$1" - <<-'END' &&
		#include <dat2/dat_registry.h>
		int main() { return dat_pz_free(0) + dat_cno_free(0) + dat_registry_add_provider(0, 0); }
	END
		[[ $(nm -u "$1" | grep -c ' dat_') == 3 ]]
}

# These do not compile with DAPL 2.1.10, so the comparison with it leaves them out.
mended_macros_compile() {
	cc -x c "${flags[@]}" - <<-'END'
		#include <dat2/dat_ib_extensions.h>
		#include <dat2/dat_registry.h>
		DAT_UINT64 use(DAT_HANDLE h, DAT_CONTEXT c)
		{
			return DAT_IA_FIELD_IA_MAX_DTO_PER_OP | DAT_IA_HA_RELATED(h, 0, 0) |
				dat_ib_start_counter(h, DCNT_IA_CM) | dat_ib_stop_counter(h, DCNT_IA_CM) |
				dat_ib_collective_set_clock(h, 0, c) | dat_ib_collective_read_clock(h, 0) |
				dat_ib_collective_gatherv(h, 0, 0, 0, 0, 0, 0, c, 0) |
				dat_ib_collective_alltoallv(h, 0, 0, 0, 0, 0, 0, c, 0);
		}
	END
}

object=$(mktemp)
trap 'rm -f "$object"' EXIT

for header in dat/include/dat2/*.h; do
	tap_check "${header##*/} compiles alone" compiles "${header##*/}"
done
tap_check "the functions have C linkage in C++" links_from_cxx "$object"
tap_check "the mended macros can be used" mended_macros_compile
tap_done
