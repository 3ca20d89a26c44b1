#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Our dapltest with itself, over the CMA provider.
source test/dapltest/cases.sh

check_dapltest cma "$TEST_ADDRESS"
tap_done
