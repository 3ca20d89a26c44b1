# SPDX-License-Identifier: BSD-2-Clause
# Our libdat2 starts, stops and restarts DAPL 2.1.10's providers, even when opened with RTLD_LOCAL.
# shellcheck shell=bash
source test/registry/common.sh

{
	entry cma "$reference_lib/libdaplofa.so.2" "$TEST_NETDEV 0"
	entry scm "$reference_lib/libdaploscm.so.2" "$TEST_DEVICE $TEST_PORT"
} >"$DAT_OVERRIDE"

# Those providers mix their own warnings into stdout.
run open cma scm cma scm
tap_equal "both open and close, twice" 4 "$(grep -cxF "$TEST_DEVICE|" <<<"$out")"
run query cma scm
tap_equal "both answer an open query" 2 "$(grep -cxF "$TEST_DEVICE" <<<"$out")"
tap_done
