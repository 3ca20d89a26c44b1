#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# `make install` puts a working stack where it is told to, and leaves the site's dat.conf alone.
source test/harness/tap.sh

work=$(realpath "${TMPDIR:?run this through test/run}")
prefix=$work/prefix
libraries=(libdat2 libdaplofa libdaploscm libdaploucm libdaplsoft)
unset PREFIX DESTDIR BINDIR LIBDIR INCLUDEDIR MANDIR SYSCONFDIR LD_LIBRARY_PATH

# SYSCONFDIR is compiled in, so work on a copy of the build that the other tests use.
mkdir "$work/build"
cp -a "$BUILD/obj" "$work/build/"

make_install() {
	make -s -j "$(nproc)" BUILD="$work/build" install "$@"
}

# has_libraries FOLDER: each under its soname, with a relative link for programs that dlopen it.
has_libraries() {
	local name
	for name in "${libraries[@]}"; do
		readelf -d "$1/$name.so.2" | grep -F "soname: [$name.so.2]" &&
			[[ $(readlink "$1/$name.so") == "$name.so.2" ]] || return
	done
}

# build_example LIBDIR INCLUDEDIR
build_example() {
	"${CC:-cc}" -Wall -Wextra -Werror -I "$2" examples/hello.c -o "$work/hello" \
		-L "$1" -Wl,--enable-new-dtags,-rpath,"$1" -ldat2
}

# loads_provider LIBDIR DAT_CONF LIBRARY: for an entry in that file, whose device does not exist.
# The example's run path does not serve libdat2's dlopen, so libdat2 must look beside itself.
loads_provider() {
	local trace
	echo "site u2.0 nonthreadsafe default $3 dapl.2.0 \"/absent 1\" \"\"" >"$2"
	trace=$(LD_DEBUG=files "$work/hello" site 2>&1)
	grep -E 'calling init|^hello' <<<"$trace"
	[[ $trace == *"calling init: $1/libdat2.so.2"* && $trace == *"calling init: $1/$3"* ]]
}

# keeps_conf KIND: an edited file, or a link whose target is not mounted just now.
keeps_conf() {
	local conf=$prefix/etc/dat.conf before
	rm "$conf" || return
	case $1 in
	file) echo '# ours' >"$conf" ;;
	link) ln -s "$work/elsewhere.conf" "$conf" ;;
	esac
	before=$(stat -c '%i %s %y %N' "$conf") &&
		make_install PREFIX="$prefix" &&
		[[ $(stat -c '%i %s %y %N' "$conf") == "$before" && ! -e $work/elsewhere.conf ]]
}

is_readable_by_all() {
	! find "$1" ! -type l \( ! -perm -444 -o -perm /022 \) | grep .
}

mentions_not() {
	grep -rlF "$1" "$2"
	(($? == 1))
}

uses_etc_for_usr() {
	make_install -n PREFIX=/usr DESTDIR="$work/dry" | grep -F "$work/dry/etc/dat.conf"
}

umask 077
tap_check 'PREFIX: installs' make_install PREFIX="$prefix"
tap_check 'PREFIX: libraries and their unversioned links' has_libraries "$prefix/lib"
tap_check 'PREFIX: every header' diff -r dat/include/dat2 "$prefix/include/dat2"
tap_check 'PREFIX: dat.conf' cmp conf/dat.conf "$prefix/etc/dat.conf"
tap_check 'PREFIX: all can read the files, whatever the umask' is_readable_by_all "$prefix"
tap_check 'PREFIX: the example builds' build_example "$prefix/lib" "$prefix/include"
for provider in "${libraries[@]:1}"; do
	tap_check "PREFIX: libdat2 reads its dat.conf and finds $provider beside it" \
		loads_provider "$prefix/lib" "$prefix/etc/dat.conf" "$provider.so.2"
done
tap_check 'an existing dat.conf is untouched' keeps_conf file
tap_check 'a dat.conf that is a dangling link is untouched' keeps_conf link

root=$work/root stage="$work/staging area"
tap_check 'DESTDIR, LIBDIR, SYSCONFDIR: installs' make_install DESTDIR="$stage" \
	PREFIX="$root/usr" LIBDIR="$root/usr/lib64" SYSCONFDIR="$root/etc/rdma"
tap_check 'DESTDIR: nothing is written outside it' test ! -e "$root"
tap_check 'DESTDIR: no file remembers it' mentions_not "$stage" "$stage"
mv "$stage$root" "$root"
tap_check 'LIBDIR: libraries and their unversioned links' has_libraries "$root/usr/lib64"
tap_check 'LIBDIR: nothing goes to PREFIX/lib' test ! -e "$root/usr/lib"
tap_check 'LIBDIR: the example builds' build_example "$root/usr/lib64" "$root/usr/include"
tap_check 'SYSCONFDIR: dat.conf' cmp conf/dat.conf "$root/etc/rdma/dat.conf"
tap_check 'SYSCONFDIR: libdat2 reads dat.conf there, and finds a provider in LIBDIR' \
	loads_provider "$root/usr/lib64" "$root/etc/rdma/dat.conf" libdaploscm.so.2
tap_check 'PREFIX=/usr puts dat.conf in /etc' uses_etc_for_usr
tap_done
