# SPDX-License-Identifier: BSD-2-Clause
# Makes scratch Debian roots, of this machine's release and from its mirror or $DEBIAN_MIRROR.
# shellcheck shell=bash

debian_suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # apt's own variable
: "${DEBIAN_MIRROR:=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' \
	"Codename: $debian_suite" | sed -n 1p)}"

# debian_root FOLDER MMDEBSTRAP_OPTION...
debian_root() {
	mmdebstrap --quiet --dpkgopt=force-unsafe-io "${@:2}" "$debian_suite" "$1" \
		"${DEBIAN_MIRROR:?apt knows no Debian mirror}"
}
