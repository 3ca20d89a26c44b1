#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Debian's unmodified programs pass on our CMA provider.
source test/interop/suites.sh

suite_drop_in cma "$TEST_ADDRESS"
tap_done
