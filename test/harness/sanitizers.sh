# SPDX-License-Identifier: BSD-2-Clause
# Which tests run again under a sanitizer, and how. docs/testing.md says why the others do not.
# shellcheck shell=bash

# Patterns of test names. The slowest come first, so that the workers finish together.
# shellcheck disable=SC2034 # for test/run
declare -A sanitized_tests=(
	[asan]='*.verbs wire/*.peers faults/*.host soft/links.host conformance/conformance.host
		compat/conformance.host model/*.host errors/*.host mpi/*.host soft/dapltest-* soft/drop-in-*
		soft/adapters.host unit/* registry/samples.host */loading.host datctl/faults.host
		*/usage.host sanitizers/*'
	[tsan]='faults/software.host soft/links.host */conformance.host errors/*.host model/*.host
		soft/dapltest-* unit/core_lock unit/registry sanitizers/*'
)

# Guest time is dear, so where ASan runs these, they do not run again on the plain build.
only_under_asan=('compat/conformance.verbs' 'dapltest/*.verbs' 'errors/*.verbs' 'faults/network.host'
	'faults/@(scm|ucm).verbs' 'interop/datagrams.verbs' 'wire/*')

# is_only_under_asan NAME
is_only_under_asan() {
	local IFS='|'
	[[ $1 == @(${only_under_asan[*]}) ]]
}

beyond_tsan=(
	# They measure memory.
	'resources/*'
	# They start a thread in the child of a threaded process.
	'process/a_forked_child_can_open_*' 'shortage/*silent_callers_*'
	# Their order comes through another process, a hand-made peer's socket, or atomics of two sizes.
	'placement/*' 'single_copy/*' 'iwarp/*' 'format_tcp/*' 'peer/stopped_for_longer_than_*'
	# TSan takes no note of the locks of a thread that was cancelled inside ppoll().
	'threads/a_busy_waiter_can_be_cancelled_at_any_moment'
	# A thread that is cancelled inside TSan's own code leaves TSan's lock held.
	'mpi_running/an_asynchronous_cancel_*'
)

# Cases of the C suites that cannot run under a sanitizer.
declare -A unsanitized_cases=(
	# It measures memory.
	[asan]='resources/an_idle_connection_keeps_*'
	[tsan]="@($(IFS='|' && echo "${beyond_tsan[*]}"))"
)

# sanitizer_enter SANITIZER FOLDER: turns this shell to the sanitizer's build. Every process that
# has something to report, however far down, leaves a file `report.PID` in the folder.
# May set the array $launcher, with which a test must be started.
# shellcheck disable=SC2034 # for the caller
sanitizer_enter() {
	local common="log_path='$2/report'"
	export TEST_SANITIZER=$1 BUILD=$BUILD/$1 GUEST_SHARE=$2 TEST_TIMEOUT=$((2 * TEST_TIMEOUT))
	export LD_LIBRARY_PATH=$BUILD/lib TEST_EXCEPT=${unsanitized_cases[$1]}
	TEST_ASAN_RUNTIME=$(grep -aoE -m 1 'libasan\.so\.[0-9]+' "$BUILD/lib/libdat2.so.2" || true)
	export TEST_ASAN_RUNTIME
	# stdbuf preloads a library of its own. The signal stack fails ASan's own check when a thread
	# is cancelled. Tests ask for absurd amounts of memory, and expect an error.
	export ASAN_OPTIONS=$common:verify_asan_link_order=0:use_sigaltstack=0:allocator_may_return_null=1
	# Beside ASan, gcc's UBSan sends only its summary to the file.
	export UBSAN_OPTIONS=$common:print_summary=1:print_stacktrace=1
	export TSAN_OPTIONS=$common:allocator_may_return_null=1:atexit_sleep_ms=0:die_after_fork=0
	# gcc 12's TSan does not know all of the addresses that recent kernels choose at random.
	[[ $1 != tsan ]] || launcher=(setarch -R)
}
