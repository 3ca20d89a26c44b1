#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Each call fails in turn, in the registry and on each link of the software provider. Each run
# prints its own plan.
source test/soft/common.sh

# libdat2 keeps each message that it prints, so as to print it once.
export DAT_DBG_TYPE=0

status=0
"$BUILD/test/errors-registry" registry || status=1
for link in shm tcp; do
	DAPL_SOFT_LINK=$link "$BUILD/test/errors-provider" ofa-v2-soft || status=1
done
exit $status
