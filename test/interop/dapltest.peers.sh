#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Debian's dapltest passes between two hosts, on both providers.
source test/interop/suites.sh

suite_two_hosts cma "$TEST_ADDRESS"
suite_two_hosts scm "$TEST_ADDRESS"
tap_done
