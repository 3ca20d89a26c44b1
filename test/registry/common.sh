# SPDX-License-Identifier: BSD-2-Clause
# What the registry's test scripts share.
# shellcheck shell=bash disable=SC2034
source test/harness/tap.sh

work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
probe=${BUILD:?}/test/registry/probe
fake=$BUILD/test/registry/libfake.so
libdat=$BUILD/lib/libdat2.so.2
reference_lib=$(echo "${REFERENCE:?}"/usr/lib/*-linux-*)
unset DAT_DBG_TYPE DAT_DBG_DEST
export LC_ALL=C DAT_OVERRIDE=$work/dat.conf

# entry NAME LIBRARY PARAMETERS
entry() {
	echo "$1 u2.0 nonthreadsafe default \"$2\" dapl.2.0 \"$3\" \"\""
}

# run ARG...: probes $libdat, and leaves what it printed in $out and $err.
run() {
	out=$("$probe" "$libdat" "$@" 2>"$work/stderr") || out+=" (exit status $?)"
	err=$(<"$work/stderr")
}
