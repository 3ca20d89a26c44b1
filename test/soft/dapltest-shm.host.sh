#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Our dapltest with itself, on the software provider over shared memory.
source test/soft/common.sh
source test/dapltest/cases.sh

export DAPL_SOFT_LINK=shm
check_dapltest "${loopback[@]}"
check_dapltest_itself "${loopback[@]}"
pair_check 'T over IPv6' over_ipv6 libdaplsoft.so.2 ::1
tap_done
