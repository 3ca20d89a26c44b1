#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# The engine remaps and advises under its lock, where it must not enter MPI's hooks of those calls.
source test/harness/tap.sh

imports=$(nm -D --undefined-only "$BUILD/lib/libdaplsoft.so.2" | grep -owE 'syscall|madvise|mremap|msync')
tap_equal 'the provider makes them itself, and not through libc' syscall "$imports"
tap_done
