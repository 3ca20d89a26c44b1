# SPDX-License-Identifier: BSD-2-Clause
# Runs our dapltest or the original's, each on its own libraries, over the adapter that pair_use
# names. Holds the case that every pairing of the two must pass.
# shellcheck shell=bash
source test/harness/tap.sh
source test/harness/pair.sh

port=62000
# These go to the next process started, as in `corrupt='...' client ...`; see corrupt.c.
corrupt=
corrupt_reads=

# start NAME ours|original ARG...
start() {
	local name=$1 stack=$2 command=("$BUILD/bin/dapltest")
	shift 2
	[[ $stack == ours ]] || command=("$REFERENCE/usr/bin/dapltest")
	[[ -z $corrupt ]] || command=(env "LD_PRELOAD=$BUILD/test/dapltest/corrupt.so"
		"CORRUPT=$corrupt" ${corrupt_reads:+CORRUPT_READS=1} "${command[@]}")
	pair_start "$name" "$stack" "${command[@]}" "$@"
}

# serve NAME STACK [ARG...]
serve() {
	start "$1" "$2" -T S -D "$pair_ia" -n "$port" "${@:3}" &&
		pair_await "$1" "^Dapltest: Service Point Ready - $pair_ia\$"
}

# start_client NAME STACK TEST [ARG...]
start_client() {
	start "$1" "$2" -T "$3" -D "$pair_ia" -s "$pair_address" -n "$port" "${@:4}"
}

# The original exits 0 whatever happens, so its output must be clean too.
passes() {
	pair_wait "$1" && pair_forbid "$1" 'Test Error|Validation Error|FAIL|Warning|cannot calculate'
}

# client NAME STACK TEST [ARG...]: must pass.
client() {
	start_client "$@" && passes "$1"
}

# fails NAME PATTERN: ends with status 1 and that error, and prints no statistics.
fails() {
	pair_wait "$1" 1 && pair_expect "$1" "^Test Error: $2" && pair_forbid "$1" 'Stats|^raw:'
}

# Prints the id of the process itself, which the loader puts in the name of its trace.
process_id() {
	local traces=("$pair_folder/$1".loaded.*)
	echo "${traces[0]##*.}"
}

# volumes NAME SENT RECEIVED READ WRITTEN: in MB, as the statistics give them.
volumes() {
	local rate=' MB - +[0-9]+\.[0-9]{2} MB/Sec$'
	pair_expect "$1" '^Total WQE        : +[0-9]+\.[0-9]{2} WQE/Sec$' &&
		pair_expect "$1" '^Total Time       : +[0-9]+\.[0-9]{2} sec$' &&
		pair_expect "$1" "^Total Send       : +$2$rate" &&
		pair_expect "$1" "^Total Recv       : +$3$rate" &&
		pair_expect "$1" "^Total RDMA Read  : +$4$rate" &&
		pair_expect "$1" "^Total RDMA Write : +$5$rate"
}

# performance STACK OPERATION MODE
performance() {
	local name=$2-$3
	client "$name" "$1" P -i 50 -p 4 -m "$3" "$2" 4096 2 &&
		pair_expect "$name" "^raw: $2, 50, 4096, 2, 4(, [0-9]+\.[0-9]+){6} \$" &&
		pair_expect "$name" '^    Total Data Exchanged : 0.39 MB$'
}

# every_test CLIENT_STACK SERVER_STACK: T, P and Q against one server.
every_test() {
	serve server "$2" &&
		client threads "$1" T -i 10 -V -t 2 -w 2 client SR 1000 server SR 2560 2 \
			client RW 10240 4 server RW 20000 client RR 30000 server RR 12800 3 &&
		pair_expect threads '^----- Stats ---- : 2 threads, 2 EPs$' &&
		volumes threads '0.20' '0.5[23]' '2.7[34]' '2.4[34]' &&
		client reserved "$1" T -i 20 -r -w 2 -V client RW server SR &&
		client polled "$1" T -i 25 -P client SR 8000 -f server SR 4000 2 -f server RW 400 &&
		volumes polled '0.20' '0.20' '0.00' '0.01' &&
		pair_await server '^Server: Transaction Test Finished for this client$' 3 &&
		performance "$1" RW b && performance "$1" RW p &&
		performance "$1" RR b && performance "$1" RR p &&
		client quit "$1" Q && pair_wait server &&
		pair_forbid server 'Test Error|Validation Error' &&
		pair_expect server "^DT_cs_Server \($pair_ia\):  Exiting\.\$"
}

# sweep_rows NAME OPERATION SIZE...: each has its latencies, bandwidth and rate.
sweep_rows() {
	local size
	for size in "${@:3}"; do
		pair_expect "$1" "^$2 +$size( +[0-9]+\.[0-9]{3}){3} +[0-9.]+ +[1-9][0-9]*( |\$)" || return
	done
}
