#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Our socket-CM provider and the original's understand each other.
source test/interop/suites.sh

suite_mixed scm "$TEST_ADDRESS"
tap_done
