#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Faults on CMA, within one host. It stands for all three in what the verbs transport does.
source test/faults/common.sh

run_faults cma 'peer/*' 'probes/make_no_event*' 'threads/*' 'freeing/*' 'shortage/with*' 'shortage/locked*' 'shortage/*accepts*'
