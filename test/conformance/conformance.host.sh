#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The conformance suite on each link of the software provider. Each run prints its own plan.
source test/conformance/functions.sh

export DAT_OVERRIDE=$TMPDIR/dat.conf
for link in shm tcp; do
	echo "soft-$link u2.0 nonthreadsafe default libdaplsoft.so.2 dapl.2.0 \"127.0.0.1 0\" \"\"" \
		>"$DAT_OVERRIDE"
	DAPL_SOFT_LINK=$link conform soft-$link Software
done
tap_done
