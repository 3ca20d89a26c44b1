#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# MPI's allocator and unloading, on both verbs providers.

. test/mpi/common.sh

for ia in cma scm; do
	check_adapter $ia $ia
done
tap_done
