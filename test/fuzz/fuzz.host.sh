#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# A short, seeded run of each fuzz target, which includes every input that is kept.
source test/harness/tap.sh

tap_check 'the fuzz targets build' \
	env -u MAKEFLAGS make -s -j "$(nproc)" BUILD="$BUILD" fuzz-programs
for program in "$BUILD"/fuzz/bin/*; do
	tap_check "${program##*/} survives its inputs" \
		test/fuzz/run "$program" "$TEST_LOGS/fuzz-${program##*/}" -seed=1 -runs=4000
done
tap_done
