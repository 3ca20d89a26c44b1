# shellcheck shell=bash
# SPDX-License-Identifier: BSD-2-Clause
# Starts a benchmark. Other tools listen on every interface, so it gets a network with only loopback.
set -uo pipefail

if [[ ! -v BENCH_ISOLATED ]]; then
	BENCH_ISOLATED=1 exec unshare --map-root-user --net "$0"
fi
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up || exit
ulimit -n "$(ulimit -Hn)"

samples=$BUILD/bench/${0##*/}.tsv
log=$BUILD/bench/${0##*/}.log
: >"$samples" && : >"$log" || exit

# require PROGRAM...
require() {
	type -p "$@" >/dev/null && return
	echo "bench: needs $*; './bootstrap bench' installs them" >&2
	exit 1
}

# record FIELD...
record() {
	local IFS=$'\t'
	echo "$*" >>"$samples"
}

# report: the samples, through the jq program that is named after this script.
report() {
	jq -Rsr -L bench -f "$0.jq" "$samples"
}
