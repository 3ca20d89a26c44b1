# SPDX-License-Identifier: BSD-2-Clause
# Starts a test of the software provider: in a network of its own, and with no dat.conf line.
# shellcheck shell=bash
source test/harness/tap.sh
source test/harness/network.sh

network_isolate
export DAT_OVERRIDE=/dev/null
unset DAPL_SOFT_LINK
# shellcheck disable=SC2034 # for the tests
loopback=(ofa-v2-soft 127.0.0.1 libdaplsoft.so.2)
