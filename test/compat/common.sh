# SPDX-License-Identifier: BSD-2-Clause
# What the tests of libdat.so.1 share.
# shellcheck shell=bash
source test/harness/tap.sh

programs=${BUILD:?}/test/compat
export DAT_OVERRIDE=${TMPDIR:?}/dat.conf LD_LIBRARY_PATH=$BUILD/lib TEST_CASES=test/compat/cases
unset OMPI_MCA_btl_udapl_if_include

# entry NAME VERSION LIBRARY PARAMETERS
entry() {
	echo "$1 u$2 nonthreadsafe default $3 dapl.$2 \"$4\" \"\""
}

listing() {
	"$programs/load" - local libdat.so.1 - 2>&1 | xargs
}

# moves_data IA
moves_data() {
	"$programs/load" "$1" global - "$programs/linked1.so"
}
