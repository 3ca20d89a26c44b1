# shellcheck shell=bash
# SPDX-License-Identifier: BSD-2-Clause
# Runs bench/scale on our libraries or OFED DAPL's.

# sample TITLE STACK MEASUREMENT IA COUNT: prints a record, which has no figures after a failure.
sample() {
	local libraries=$BUILD/lib figures='' loaded=''
	[[ $2 == ours ]] || libraries=$REFERENCE/usr/lib/x86_64-linux-gnu
	{ read -r figures && read -r loaded; } < <(LD_LIBRARY_PATH=$libraries "$BUILD/bench/scale" "${@:3}")
	[[ $loaded == "$libraries"/* ]] || figures=
	printf '%s\t%s\t%s\t%s\t%s\n' "$1" "$2" "$3" "$5" "$figures"
}
