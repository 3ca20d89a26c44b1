#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# A storm needs no tuning, and opening and closing leaves nothing behind. bench/scaling has the times.
source test/soft/common.sh

for DAPL_SOFT_LINK in shm tcp; do
	export DAPL_SOFT_LINK
	{ read -r connections _ && read -r library; } < <("$BUILD/bench/scale" all-to-all ofa-v2-soft 64)
	tap_equal "$DAPL_SOFT_LINK: 64 processes connect all to all" \
		"2016 $BUILD/lib/libdat2.so.2" "$connections $library"

	read -r descriptors threads kilobytes < <("$BUILD/bench/scale" cycles ofa-v2-soft 1000)
	tap_equal "$DAPL_SOFT_LINK: 1,000 cycles leave no descriptor or thread" '0 0' "$descriptors $threads"
	# shellcheck disable=SC2053 # it is a pattern
	if [[ scale/memory == ${TEST_SKIP:-} ]]; then
		tap_skip "$DAPL_SOFT_LINK: nor memory" 'TEST_SKIP names it'
		continue
	fi
	# The allocator's own drift; 32 bytes lost in each cycle would exceed it.
	tap_check "$DAPL_SOFT_LINK: nor memory" test "$kilobytes" -le 24
done
tap_done
