# SPDX-License-Identifier: BSD-2-Clause
# Network namespaces for a test, with no need for root. Source tap.sh first.
# shellcheck shell=bash

PATH=$PATH:/usr/sbin:/sbin

# network_isolate: starts the script again with nothing but a loopback interface, so that its ports
# are its own and nothing outside can reach them.
network_isolate() {
	local unshare=(unshare --map-root-user --net)
	if [[ -n ${NETWORK_IS_ISOLATED:-} ]]; then
		ip link set lo up
		return
	fi
	"${unshare[@]}" true && NETWORK_IS_ISOLATED=1 exec "${unshare[@]}" bash "$0"
	if [[ -n ${CI:-} ]]; then
		tap_result 1 'a user namespace can be made'
	else
		tap_skip "$0" 'this user may not make a user namespace'
	fi
	tap_done
}

# network_add_neighbour: a second namespace, whose file is $network_neighbour, for as long as the
# script runs. An interface named `wire` in each joins them.
network_add_neighbour() {
	local holder holder_output
	network_address=198.51.100.1 network_neighbour_address=198.51.100.2
	exec {holder_output}< <(exec unshare --net bash -c "echo \$\$ && exec tail --pid $$ -f /dev/null")
	read -r -u "$holder_output" holder || return
	network_neighbour=/proc/$holder/ns/net
	ip link add wire type veth peer name wire netns "$holder" &&
		network_configure "$network_address" | ip -batch - &&
		network_configure "$network_neighbour_address" |
		nsenter "--net=$network_neighbour" ip -batch -
}

network_configure() {
	printf '%s\n' 'link set lo up' "address add $1/24 dev wire" 'link set wire up'
}

# network_received: prints how many bytes have come over the wire from the neighbour.
network_received() {
	awk '$1 == "wire:" { print $2 }' /proc/net/dev
}
