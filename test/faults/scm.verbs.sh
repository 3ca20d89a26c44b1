#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Faults on socket-CM, within one host.
source test/faults/common.sh

run_faults scm 'peer/*' 'threads/*' 'shortage/[!l]*'
