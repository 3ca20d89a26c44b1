#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Debian's programs pass on the software provider, over TCP.
source test/soft/common.sh
source test/interop/suites.sh

DAPL_SOFT_LINK=tcp suite_drop_in "${loopback[@]}"
tap_done
