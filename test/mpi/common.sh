# SPDX-License-Identifier: BSD-2-Clause
# What MPI libraries do to a whole process, on one adapter.
# shellcheck shell=bash

. test/harness/tap.sh

# check_adapter IA LABEL
check_adapter() {
	# LeakSanitizer knows the dynamic loader's memory by malloc's caller, which the wrapper hides.
	LSAN_OPTIONS=detect_leaks=0 tap_check "$2: an allocator with its own lock" \
		"$BUILD/test/mpi-allocator" "$1"
	tap_check "$2: unloading with connections open" \
		"$BUILD/test/mpi-unload" "$BUILD/test/mpi-plugin.so" "$1"
}
