#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Our dapltest with itself, over the CMA provider.
source test/dapltest/cases.sh

check_dapltest cma "$TEST_ADDRESS"
ipv6=$(ip -6 -br address show "$TEST_NETDEV" scope global | awk -F '[ /]+' '{ print $3 }')
if [[ -n $ipv6 ]]; then
	pair_check 'cma: T over IPv6' over_ipv6 libdaplofa.so.2 "$ipv6"
else
	tap_skip 'cma: T over IPv6' "$TEST_NETDEV has no global IPv6 address"
fi
tap_done
