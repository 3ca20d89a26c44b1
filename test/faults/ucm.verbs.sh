#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Faults on UCM, within one host.
source test/faults/common.sh

run_faults ucm 'peer/*' 'probes/*' 'threads/*' 'shortage/with*' 'shortage/*accepts*'
