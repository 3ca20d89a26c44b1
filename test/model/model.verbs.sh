#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The model test on each verbs provider, briefly. Each run prints its own plan.

status=0
for ia in cma scm ucm; do
	# So that probes mingle with the calls.
	export DAPL_PEER_TIMEOUT_S=2
	[[ $ia != scm ]] || unset DAPL_PEER_TIMEOUT_S
	"$BUILD/test/model" -e 1 -n 2000 $ia || status=1
done
exit $status
