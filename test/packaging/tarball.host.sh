#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# A user with no root and no git builds the tarball with clang, installs it in a home directory,
# builds the example through pkg-config, and uninstalls.
source test/harness/tap.sh

work=$(realpath "${TMPDIR:?run this through test/run}")
home=$work/home prefix=$work/home/dapl
mkdir -p "$home" "$work/bin"
ln -s /bin/false "$work/bin/git"

unprivileged=()
if ((EUID == 0)); then
	chmod 755 "$work"
	chown nobody "$home"
	unprivileged=(setpriv --reuid=nobody --regid=65534 --clear-groups)
fi

# as_user SCRIPT
as_user() {
	(cd "$home" && "${unprivileged[@]}" env -i HOME="$home" PATH="$work/bin:/usr/bin:/bin" \
		PKG_CONFIG_PATH="$prefix/lib/pkgconfig" bash -ec "$1")
}

# user_make TARGET: unoptimised, to be quick. That gives the same warnings from clang.
user_make() {
	as_user "make -s -j $(nproc) -C udapl-* CC=clang CFLAGS=-Werror LTO= PREFIX=$prefix $1"
}

unpack() {
	make -s dist BUILD="$work/dist" && chmod -R a+rX "$work/dist" &&
		as_user "tar -xf $work/dist/udapl-*.tar.gz"
}

left() {
	find "$prefix" -mindepth 1 -printf '%P\n' | sort | xargs
}

tap_check 'make dist' unpack
tap_check 'it holds no build and no repository' as_user 'cd udapl-*; test ! -e build -a ! -e .git'
tap_check 'it builds with no warning from clang, and installs' user_make install
tap_equal 'pkg-config gives the version' "$(sed -n 's/^VERSION := //p' Makefile)" \
	"$(as_user 'pkg-config --modversion dat2')"
# shellcheck disable=SC2016 # for the user's shell
tap_check 'the example builds through pkg-config, and runs' as_user '
	cc udapl-*/examples/hello.c -o hello $(pkg-config --cflags --libs dat2)
	DAT_OVERRIDE=/dev/null LD_LIBRARY_PATH=$(pkg-config --variable=libdir dat2) ./hello ofa-v2-soft'

tap_check 'make uninstall' user_make uninstall
tap_equal 'it leaves nothing' '' "$(left)"
user_make install >/dev/null
as_user 'echo "# ours" >>dapl/etc/dat.conf; touch dapl/lib/libother.so'
tap_check 'make uninstall, after the site has made changes' user_make uninstall
tap_equal 'it leaves the edited dat.conf, and what is not ours' \
	'etc etc/dat.conf lib lib/libother.so' "$(left)"
tap_done
