#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Each provider against a peer that speaks its protocol without DAT. Each run prints its own plan.

status=0
for ia in scm cma ucm; do
	"$BUILD/test/wire-$ia" $ia || status=1
done
exit $status
