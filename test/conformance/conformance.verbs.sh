#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The conformance suite on each verbs provider. Each run prints its own plan.
source test/conformance/functions.sh

[[ $TEST_DEVICE == rxe* ]] || any_device=true
conform cma CMA
conform scm Socket-CM
conform ucm UCM
tap_done
