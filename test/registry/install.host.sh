# SPDX-License-Identifier: BSD-2-Clause
# An installed libdat2 reads the dat.conf of its prefix, which a later install leaves alone.
# shellcheck shell=bash
source test/registry/common.sh

prefix=$work/prefix
conf=$prefix/etc/dat.conf
libdat=$prefix/lib/libdat2.so

install_into() {
	env -i PATH="$PATH" make -s BUILD="$work/build" CFLAGS=-O0 PREFIX="$1" \
		install-libdat install-headers install-conf
}

tap_check "it installs" install_into "$work/elsewhere"
tap_check "and again under another prefix" install_into "$prefix"
tap_check "with all the headers" diff -r dat/include "$prefix/include"
DAT_OVERRIDE=$conf run list
tap_equal "the installed dat.conf has neither entries nor faults" '' "$out$err"

sed -i 's/^#ofa/ofa/' "$conf"
cp "$conf" "$work/edited"
DAT_OVERRIDE='' run list
tap_equal "its examples are valid, and it is found" \
	'ofa-v2-ib0 ofa-v2-eth0 ofa-v2-mlx5_0-1 ofa-v2-mlx4_0-1' "$(cut -d ' ' -f 1 <<<"$out$err" | xargs)"
install_into "$prefix" | tap_comment
tap_check "a second install keeps it" cmp "$work/edited" "$conf"
tap_done
