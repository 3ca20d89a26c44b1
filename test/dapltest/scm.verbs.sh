#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Our dapltest with itself, over the socket-CM provider.
source test/dapltest/cases.sh

check_dapltest scm "$TEST_ADDRESS"
check_dapltest_itself scm "$TEST_ADDRESS"
tap_done
