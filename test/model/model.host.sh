#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The model test on each link of the software provider: within one engine, and between two.
source test/soft/common.sh

options=(-e 4)
[[ -z ${SOAK_SECONDS:-} ]] || options=(-d $(((SOAK_SECONDS + 3) / 4)) -s "$EPOCHSECONDS")
status=0
for link in shm tcp; do
	for peer in ofa-v2-soft ofa-v2-soft-lo; do
		DAPL_SOFT_LINK=$link "$BUILD/test/model" "${options[@]}" ofa-v2-soft $peer || status=1
	done
done
exit $status
