# SPDX-License-Identifier: BSD-2-Clause
# Runs servers and clients on a chosen STACK of libraries, `ours` or `original`, and proves that
# they loaded those. Source tap.sh first. A test is a function whose steps are joined with &&:
#
#	ping() {
#		pair_start server original some-server "$pair_ia" &&
#			pair_await server 'is ready' &&
#			pair_run client ours some-client "$pair_ia" "$pair_address" &&
#			pair_wait server &&
#			pair_expect client 'got a reply'
#	}
#	pair_use cma "$TEST_ADDRESS"
#	pair_check 'our client reaches their server' ping
#
# Patterns are extended regular expressions, matched against lines of stdout and stderr.
# shellcheck shell=bash

# Either may be set for one step, as in `pair_host=peer pair_run ...`.
# The longest that a process may live. It grows with the test's own limit.
pair_seconds=$((${TEST_TIMEOUT:-0} > 300 ? TEST_TIMEOUT / 5 : 60))
# Or peer, the second guest of `guest --two`, or the file of a network namespace.
pair_host=local

pair_harness=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
declare -gA pair_pids=() pair_stacks=() pair_providers=()

# pair_use IA ADDRESS [PROVIDER]: the adapter, its address, and the library that must serve it.
# shellcheck disable=SC2034 # for the tests
pair_use() {
	pair_ia=$1 pair_address=$2
	case $1 in
	cma) pair_provider=libdaplofa.so.2 ;;
	scm) pair_provider=libdaploscm.so.2 ;;
	ucm) pair_provider=libdaploucm.so.2 ;;
	*) pair_provider=${3:?name the provider library of $1} ;;
	esac
}

# pair_libraries STACK: prints the folder.
pair_libraries() {
	case $1 in
	ours) echo "$BUILD/lib" ;;
	original) echo "$REFERENCE/usr/lib/$HOSTTYPE-linux-gnu" ;;
	*) echo "no such stack: $1" >&2 && return 1 ;;
	esac
}

# pair_start NAME STACK COMMAND [ARG...]: in the background. Each NAME is used once in a test.
pair_start() {
	local name=$1 libraries launcher=() preload=()
	libraries=$(pair_libraries "$2") || return
	# Debian's programs lack the runtime that our libraries then need, and leak by themselves.
	[[ ${TEST_SANITIZER:-} != asan || $2 != ours || " ${*:3}" != *" $REFERENCE/"* ]] ||
		preload=(-S "LD_PRELOAD=$TEST_ASAN_RUNTIME:\${LD_PRELOAD} LSAN_OPTIONS=detect_leaks=0")
	pair_stacks[$name]=$libraries pair_providers[$name]=${pair_provider:-}
	shift 2
	case $pair_host in
	local) ;;
	peer) launcher=("$pair_harness/on-peer") ;;
	*) launcher=(nsenter "--net=$pair_host") ;;
	esac
	: >"$pair_folder/$name.log"
	"${launcher[@]}" timeout --foreground -k 2 "$pair_seconds" stdbuf -oL \
		env "${preload[@]}" LD_LIBRARY_PATH="$libraries" ${DAT_OVERRIDE:+"DAT_OVERRIDE=$DAT_OVERRIDE"} \
		LD_DEBUG=files LD_DEBUG_OUTPUT="$pair_folder/$name.loaded" \
		"$@" </dev/null >>"$pair_folder/$name.log" 2>&1 &
	pair_pids[$name]=$!
}

# pair_output NAME: prints what the process has written so far.
pair_output() {
	cat "$pair_folder/$1.log"
}

# pair_until NAME COMMAND [ARG...]: waits for the command to succeed, while the process lives.
pair_until() {
	local name=$1
	shift
	while kill -0 "${pair_pids[$name]}" 2>/dev/null; do
		! "$@" || return 0
		sleep 0.1
	done
	"$@" || { echo "$name ended while the test waited for: $*" && return 1; }
}

# pair_printed NAME PATTERN [COUNT]: whether at least COUNT (1) lines match.
pair_printed() {
	local line count=0
	while IFS= read -r line || [[ -n $line ]]; do
		[[ ! $line =~ $2 ]] || count=$((count + 1))
	done <"$pair_folder/$1.log"
	((count >= ${3:-1}))
}

# pair_await NAME PATTERN [COUNT]
pair_await() {
	pair_until "$1" pair_printed "$@"
}

# pair_expect NAME PATTERN [COUNT]
pair_expect() {
	pair_printed "$@" || { echo "$1 printed fewer than ${3:-1} of: $2" && return 1; }
}

# pair_forbid NAME PATTERN
pair_forbid() {
	! pair_printed "$@" || { echo "$1 printed: $2" && return 1; }
}

# pair_loaded NAME [LIBRARY...]: the process ran these, and no DAT library from another folder.
# The witness is the dynamic loader's own trace.
pair_loaded() {
	local name=$1 path library seen=' '
	shift
	while read -r path; do
		library=${path##*/}
		seen+="$library "
		[[ $path -ef ${pair_stacks[$name]}/$library ]] ||
			{ echo "$name loaded $path, not the one in ${pair_stacks[$name]}" && return 1; }
	done < <(sed -nE 's,.*calling init: (.*/libda(t|t2|pl[a-z]+)\.so[.0-9]*)$,\1,p' \
		"$pair_folder/$name".loaded.*)
	for library; do
		[[ $seen == *" $library "* ]] || { echo "$name never loaded $library" && return 1; }
	done
}

# pair_exit NAME STATUS: waits for the process, which must end with that status.
pair_exit() {
	local status=0
	wait "${pair_pids[$1]}" || status=$?
	unset "pair_pids[$1]"
	((status != $2)) || return 0
	((status != 124)) || status='124 (out of time)'
	echo "$1 ended with status $status, not $2"
	return 1
}

# pair_wait NAME [STATUS]: as pair_exit (0), and it must have used libdat2 and the provider.
pair_wait() {
	pair_exit "$1" "${2:-0}" && pair_loaded "$1" libdat2.so.2 "${pair_providers[$1]}"
}

# pair_run NAME STACK COMMAND [ARG...]: pair_start, then pair_wait.
pair_run() {
	pair_start "$@" && pair_wait "$1"
}

# pair_test FUNCTION [ARG...]: runs it, ends what it left running, and on failure shows the output.
pair_test() {
	local status=0 log pair_folder
	pair_folder=$(mktemp -d -p "${TEST_SHARED:-}") || return
	"$@" || status=$?
	if ((${#pair_pids[@]} > 0)); then
		kill "${pair_pids[@]}" 2>/dev/null
		wait "${pair_pids[@]}" 2>/dev/null
	fi
	pair_pids=()
	for log in "$pair_folder"/*.log; do
		((status == 0)) || { echo "--- ${log##*/}" && tail -n 60 "$log"; }
	done
	rm -rf "$pair_folder"
	return "$status"
}

# pair_check DESCRIPTION FUNCTION [ARG...]: one TAP result.
pair_check() {
	tap_check "$1" pair_test "${@:2}"
}
