#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# A sanitizer is awake, and leaves its report where the harness looks, though the process's status
# and output go unheeded.
source test/harness/tap.sh
source test/harness/sanitizers.sh

# reports FAULT PATTERN
reports() {
	BUILD=${BUILD%/*}
	sanitizer_enter "$TEST_SANITIZER" "$TMPDIR"
	"$BUILD/test/sanitizers/sinner" "$1" >/dev/null 2>&1
	grep "$2" "$TMPDIR"/report.*
}

case ${TEST_SANITIZER:-} in
asan)
	tap_check 'ASan reports an overrun' reports overrun heap-buffer-overflow
	tap_check 'and a leak' reports leak 'leaked in'
	tap_check 'UBSan reports an overflow' reports overflow UndefinedBehaviorSanitizer
	;;
tsan) tap_check 'TSan reports a race' reports race 'data race' ;;
*) tap_equal 'the plain build has no sanitizer' '' "$(ldd "$BUILD/lib/libdat2.so.2" | grep 'san\.so')" ;;
esac
tap_done
