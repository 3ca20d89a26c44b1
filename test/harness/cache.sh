# SPDX-License-Identifier: BSD-2-Clause
# Keeps unpacked Debian packages in the user's cache. Nothing is installed, so root is not needed.
# shellcheck shell=bash

cache=${XDG_CACHE_HOME:-$HOME/.cache}/dapl-test

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# unpack_packages FOLDER PACKAGE...
unpack_packages() {
	local folder=$1 archive
	shift
	command -v apt-get >/dev/null || die "apt-get is needed to download $*"
	echo "${0##*/}: downloading $*" >&2
	mkdir -p "$folder" "$scratch/archives"
	if ! (cd "$scratch/archives" && apt-get -qq download "$@") 2>"$scratch/errors"; then
		cat "$scratch/errors" >&2
		die "cannot download $*; are the package lists current (apt-get update)?"
	fi
	for archive in "$scratch"/archives/*.deb; do
		dpkg -x "$archive" "$folder"
		rm "$archive"
	done
}

# cached NAME FUNCTION: prints the path of a cache entry. If it is missing, FUNCTION fills the
# folder it is given, and may use $scratch. An entry appears whole or not at all.
cached() {
	local entry=$cache/$1
	if [[ ! -d $entry ]]; then
		mkdir -p "$cache"
		scratch=$(mktemp -d "$entry.XXXXXX")
		trap 'rm -rf "$scratch"' EXIT
		mkdir "$scratch/entry"
		"$2" "$scratch/entry"
		# Another process may have been faster.
		mv -T "$scratch/entry" "$entry" 2>/dev/null || [[ -d $entry ]]
	fi
	echo "$entry"
}
