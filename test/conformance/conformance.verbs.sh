#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The conformance suite on each verbs provider. Each run prints its own plan.

status=0
for ia in cma scm; do
	"$BUILD/test/conformance" $ia || status=1
done
exit $status
