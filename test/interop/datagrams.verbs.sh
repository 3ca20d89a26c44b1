#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Debian's unmodified programs pass with datagram endpoints.
source test/interop/suites.sh

suite_datagrams scm "$TEST_ADDRESS"
tap_done
