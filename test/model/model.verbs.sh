#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The model test on each verbs provider, briefly. Each run prints its own plan.

status=0
for ia in cma scm ucm; do
	"$BUILD/test/model" -e 1 -n 2000 $ia || status=1
done
exit $status
