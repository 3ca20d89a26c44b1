# SPDX-License-Identifier: BSD-2-Clause
# The conformance cases that DAT 1.2 can express, through libdat.so.1 and a classic CMA entry.
# shellcheck shell=bash
source test/compat/common.sh

entry cma 1.2 libdaplcma.so.1 "$TEST_NETDEV 0" >"$DAT_OVERRIDE"
exec "$programs/conformance" cma
