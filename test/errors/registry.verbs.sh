#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Each call fails in turn while the registry looks for this host's RDMA devices.

# libdat2 keeps each message that it prints, so as to print it once.
export DAT_DBG_TYPE=0

exec "$BUILD/test/errors-registry" registry '*/listing_the_host*'
