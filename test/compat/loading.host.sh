# SPDX-License-Identifier: BSD-2-Clause
# Each way in which an MPI loads the libraries, and what DAT 1.2 lists and opens without RDMA.
# shellcheck shell=bash
source test/compat/common.sh
source test/harness/network.sh

network_isolate
: >"$DAT_OVERRIDE"
load=("$programs/load" ofa-v2-soft)

for scope in local global; do
	for library in libdat2.so.2:2 libdat2.so:2 libdat.so.1:1 libdat.so:1; do
		tap_check "${library%:*}, $scope, by dlsym" \
			"${load[@]}" $scope "${library%:*}" "$programs/dlsym${library#*:}.so"
	done
done

libraries=([1]=libdat.so.1 [2]=libdat2.so.2)
for first in 1 2; do
	second=$((3 - first))
	for scopes in {local,global}:{local,global}; do
		tap_check "both linked, DAT $first first, $scopes" "${load[@]}" \
			"${scopes%:*}" - "$programs/linked$first.so" \
			"${scopes#*:}" - "$programs/linked$second.so"
		tap_check "both by dlsym, DAT $first first, $scopes" "${load[@]}" \
			"${scopes%:*}" "${libraries[first]}" "$programs/dlsym$first.so" \
			"${scopes#*:}" "${libraries[second]}" "$programs/dlsym$second.so"
	done
done

ln -s "$BUILD/lib/libdaplsoft.so.2" "$TMPDIR/libdaplomcm.so.2"
{
	for i in {1..31}; do
		entry "ofa-v2-absent$i" 2.0 libdaplofa.so.2 "absent$i 0"
		entry "ofa-v2-absent$i-1" 2.0 libdaploscm.so.2 "absent$i 1"
	done
	entry OpenIB-cma 1.2 libdaplcma.so.1 'absent 0'
	entry not-rdma 2.0 libdaplofa.so.2 'lo 0'
	entry uninstalled 2.0 libmissing.so.2 'lo 0'
	entry vendor 1.2 libvendor.so.1 'lo 0'
	entry shared 1.2 libvendor.so.1 'lo 0'
	entry shared 2.0 libdaplsoft.so.2 'lo 0'
	entry older 1.1 libdaplsoft.so.2 'lo 0'
	entry older 2.0 libdaplsoft.so.2 'lo 0'
	entry phi 2.0 "$TMPDIR/libdaplomcm.so.2" 'absent 1'
	entry last 1.2 libdaplsoft.so.2 '127.0.0.1 0'
} >"$DAT_OVERRIDE"
tap_equal 'only what opens is listed, each interface once, u1.2 first' 'last[1.2]' "$(listing)"
tap_check 'a u1.2 entry opens' moves_data last
tap_check "a u2.0 entry stands in for another vendor's u1.2 one" moves_data shared
tap_check 'which is otherwise named' grep 'libvendor.so.1, a DAT 1 provider' <(moves_data vendor 2>&1)
tap_check 'a u1.1 entry does not hide a u2.0 one' moves_data older
tap_equal "Open MPI's choice is listed, with or without an entry" 'ofa-v2-soft-lo[1.2] shared[1.2]' \
	"$(OMPI_MCA_btl_udapl_if_include=ofa-v2-soft-lo,unknown,shared,shared listing)"

results() {
	"$BUILD/bin/datctl" check --json "$@" |
		jq -r '.entries[] | select(.api == "u1.2") | .name + ":" + .result' | xargs
}
tap_equal 'datctl tries the u1.2 entries that we serve' \
	'OpenIB-cma:failed vendor:skipped shared:skipped last:ok' "$(results)"
tap_equal 'also by name' last:ok "$(results last)"
tap_done
