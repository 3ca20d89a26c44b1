# shellcheck shell=bash
# SPDX-License-Identifier: BSD-2-Clause
# One measurement with each tool. All take LINK MEASURE SIZE COUNT, and print nanoseconds: half a
# round trip, or the time for each message of a stream. A tool that fails prints nothing.

limit=(timeout 60)
read -r cpu peer_cpu <<<"${BENCH_CPUS:-0 1}"

require ucx_perftest fi_pingpong jq
declare -A ucx
while read -r program; do
	version=$("$(dirname "$program")/ucx_info" -v | grep -Eom1 '[0-9]+\.[0-9]+\.[0-9]+') &&
		ucx["UCX $version"]=$program
done < <(type -ap ucx_perftest ${UCX_PERFTEST:+"$UCX_PERFTEST"})

# measure_ours LINK MEASURE SIZE COUNT OPERATION [OPTION...]
measure_ours() {
	local link=$1 measure=${2/rate/bandwidth} size=$3 count=$4 operation=$5
	shift 5
	DAPL_SOFT_LINK=$link LD_LIBRARY_PATH=$BUILD/lib "${limit[@]}" "$BUILD/bin/dapltest" --sweep \
		-D ofa-v2-soft --json --operations "$operation" --sizes "$size" --measure "$measure" \
		-i "$count" --group 16 --cpu "$cpu" --peer-cpu "$peer_cpu" "$@" |
		jq '.rows[0] | if .latency_us then .latency_us.median * 1000
			else 1e9 / .bandwidth.messages_per_second end'
}

# with_server PORT SERVER... -- CLIENT...: prints what the client does.
with_server() {
	local port=$1 server=() pid tries
	shift
	while [[ $1 != -- ]]; do
		server+=("$1")
		shift
	done
	shift
	"${limit[@]}" taskset -c "$peer_cpu" "${server[@]}" >&2 &
	pid=$!
	for ((tries = 0; tries < 500; tries++)); do
		[[ -z $(ss -Hltn "sport = $port") ]] || break
		sleep 0.01
	done
	"${limit[@]}" taskset -c "$cpu" "$@" || kill $pid
	wait $pid
}

# measure_ucx LINK MEASURE SIZE COUNT PROGRAM
measure_ucx() {
	local -x UCX_TLS=${1/shm/sm} UCX_NET_DEVICES=lo
	local test=tag_bw port=$((20000 + RANDOM % 10000))
	[[ $2 == rate ]] || test=tag_lat
	[[ $1 == tcp ]] || UCX_NET_DEVICES=all
	# The last line has the median latency in its second column, and the overall rate in its last.
	with_server $port "$5" -p $port -- "$5" -p $port 127.0.0.1 -t $test -s "$3" -n "$4" \
		-w $(($4 / 5)) -f |
		awk -v test=$test '$1 ~ /^[0-9]+$/ && $NF > 0 { ns = test == "tag_lat" ? $2 * 1000 : 1e9 / $NF }
			END { if (ns) print ns }'
}

# fi_pingpong has no streams, so it gives the mean time of a ping-pong's transfers for every row.
measure_libfabric() {
	local options=(-p shm -e rdm) port=$((20000 + RANDOM % 10000))
	[[ $1 == shm ]] || options=(-p tcp -e msg -d lo)
	options+=(-S "$3" -I $(($4 < 200000 ? $4 / 2 : 100000)))
	with_server $port fi_pingpong "${options[@]}" -B $port -- \
		fi_pingpong "${options[@]}" -P $port 127.0.0.1 |
		awk -v size="$3" 'NR == 2 && $6 > 0 { print size * 1000 / $6 }'
}

measure_floor() {
	"$BUILD/bench/floor" "$@" "$cpu" "$peer_cpu"
}

# sample NAME TOOL [ARGUMENT...]: records the row that the caller's variables describe.
# shellcheck disable=SC2154
sample() {
	local name=$1 tool=$2 nanoseconds
	shift 2
	nanoseconds=$("measure_$tool" "$link" "$measure" "$size" "$count" "$@" 2>>"$log")
	[[ $nanoseconds ]] || echo "bench: $name failed on $link $measure $size; see $log" >&2
	record "$round" "$link" "$measure" "$size" "${goal:-}" "$name" "$nanoseconds"
}

sample_all() {
	local name
	for name in "${!ucx[@]}"; do
		sample "$name" ucx "${ucx[$name]}"
	done
	sample ours ours send
	sample libfabric libfabric
}
