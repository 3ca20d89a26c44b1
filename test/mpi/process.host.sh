#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# MPI's allocator and unloading, on each link of the software provider.

. test/mpi/common.sh

for link in shm tcp; do
	DAPL_SOFT_LINK=$link check_adapter ofa-v2-soft $link
done
tap_done
