#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Our CMA provider and the original's understand each other.
source test/interop/suites.sh

suite_mixed cma "$TEST_ADDRESS"
tap_done
