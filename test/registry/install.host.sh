# SPDX-License-Identifier: BSD-2-Clause
# An installed libdat2 reads the dat.conf of its prefix, which a later install leaves alone.
# shellcheck shell=bash
source test/registry/common.sh

prefix=$work/prefix
conf=$prefix/etc/dat.conf
libdat=$prefix/lib64/libdat2.so

install_into() {
	env -i PATH="$PATH" make -s BUILD="$work/build" CFLAGS=-O0 PREFIX="$1" \
		LIBDIR="$1/lib64" install-libdat install-headers install-conf install-datctl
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
	'ofa-v2-ib0 ofa-v2-eth0 ofa-v2-mlx5_0-1 ofa-v2-mlx4_0-1 ofa-v2-mlx5_0-1u' \
	"$(cut -d ' ' -f 1 <<<"$out$err" | xargs)"
tap_equal "datctl finds the same file, and its own libdat2 before any other" "$conf" \
	"$(DAT_OVERRIDE='' LD_LIBRARY_PATH=$reference_lib "$prefix/bin/datctl" list --json | jq -r .file)"
tap_check "its manual pages and completion are installed" \
	ls "$prefix"/share/{man/man1/datctl.1,man/man5/dat.conf.5,bash-completion/completions/datctl}
install_into "$prefix" | tap_comment
tap_check "a second install keeps it" cmp "$work/edited" "$conf"
tap_done
