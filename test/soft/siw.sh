#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Runs siw-guest.sh in a guest of its own. SIW_MODULE names a siw.ko for that guest's kernel.

module=$(realpath -e "$SIW_MODULE") || exit
GUEST_CPUS=1 GUEST_TIMEOUT=${TEST_TIMEOUT:-300} exec test/harness/guest bash test/soft/siw-guest.sh "$module"
