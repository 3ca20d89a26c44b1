# SPDX-License-Identifier: BSD-2-Clause
# The conformance cases that DAT 1.2 can express, through libdat.so.1, on each software link.
# shellcheck shell=bash
source test/compat/common.sh

status=0
for link in shm tcp; do
	entry soft-$link 2.0 libdaplsoft.so.2 '127.0.0.1 0' >"$DAT_OVERRIDE"
	DAPL_SOFT_LINK=$link "$programs/conformance" soft-$link || status=1
done
"$programs/edges" || status=1
exit $status
