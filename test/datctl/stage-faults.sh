# SPDX-License-Identifier: BSD-2-Clause
# In a guest with no dat.conf: the host's adapters work, and then each thing that they need is taken
# away in turn. datctl and the libraries must name the cause.
# shellcheck shell=bash disable=SC2016 # the remedies hold commands in backquotes
[[ -e /run/job/guest-main ]] || { echo 'Bail out! This is only for a guest.' && exit 1; }
source test/datctl/common.sh
source test/harness/pair.sh

# A copy that any user can reach.
chmod 755 "$work"
mkdir "$work/bin" "$work/lib"
cp "$datctl" "$probe" "$work/bin"
cp "$BUILD"/lib/*.so.2 "$work/lib"
chmod -R a+rX "$work"
datctl=$work/bin/datctl probe=$work/bin/probe libdat=$work/lib/libdat2.so.2
export LD_LIBRARY_PATH=$work/lib
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
# gcov complains on stderr unless it can write its counts.
if [[ -n ${TEST_COVERAGE:-} ]]; then
	install -d -o 65534 "$GCOV_PREFIX/nobody"
	nobody+=(env "GCOV_PREFIX=$GCOV_PREFIX/nobody")
fi
cma=ofa-v2-rd0 scm=ofa-v2-rxe0-1 ucm=ofa-v2-rxe0-1u

conf=$DAT_OVERRIDE
unset DAT_OVERRIDE
for path in /etc{,/rdma,/ofed}/dat.conf /usr/local/etc/dat.conf /etc/resolv.conf; do
	[[ ! -e $path ]] || mount --bind /dev/null "$path"
done

# opens_say DESCRIPTION CODE LINES NAME...: each open gives that status and cause, on two tries, and
# stderr has so many lines in all.
opens_say() {
	capture "$probe" "$libdat" why "${@:4}" "${@:4}"
	tap_equal "$1" "$2, $3 lines" "$(cut -d '|' -f 1,2 <<<"$out" | sort -u), $(grep -c . <<<"$err") lines"
}

listed() {
	"$probe" "$libdat" list | cut -d ' ' -f 1 | xargs
}

hide() {
	mount -t tmpfs -o mode=755 none "$1"
}

run_dapltest() {
	local dapltest=("$BUILD/bin/dapltest" -D "$pair_ia" -T)
	pair_start server ours "${dapltest[@]}" S &&
		pair_await server 'Service Point Ready' &&
		pair_run client ours "${dapltest[@]}" T -s "$TEST_ADDRESS" -V -i 10 client SR 256 server RW 4096 &&
		pair_expect client '^Total RDMA Write +: +0\.04 MB' &&
		pair_run quit ours "${dapltest[@]}" Q -s "$TEST_ADDRESS" &&
		pair_wait server
}

udp_datagrams() {
	awk '/^Udp: [0-9]/ { print $5 }' /proc/net/snmp
}

echo '# All is well'
tap_equal 'the registry lists the host' "$scm $cma $ucm" "$(listed)"
pair_use $cma "$TEST_ADDRESS" libdaplofa.so.2
pair_check "dapltest runs over $cma" run_dapltest
pair_use $scm "$TEST_ADDRESS" libdaploscm.so.2
pair_check "dapltest runs over $scm" run_dapltest
as_user=("${nobody[@]}")
MV2_DAPL_PROVIDER=$cma capture "$datctl" check
expect 'check passes for any user' 0 "$scm host ok" "$cma host ok" "$ucm host ok" \
	"MPI would reach $scm first." "MV2_DAPL_PROVIDER would take $cma"
capture "$datctl" check --json ${scm}s
expect 'and as JSON' 0 '"file": null' '"ok": true' '"link_layer": "RoCE"' '"rd0"'
tap_equal 'which names no host' '' "$(grep -F -e "$TEST_ADDRESS" -e "$HOSTNAME" <<<"$out")"
capture "$datctl" list
expect 'list' 0 "$scm host libdaploscm.so.2 rxe0 1 ACTIVE RoCE $TEST_ADDRESS yes" \
	"$cma host libdaplofa.so.2 rxe0 1 ACTIVE RoCE $TEST_ADDRESS yes" \
	"$ucm host libdaploucm.so.2 rxe0 1 ACTIVE RoCE ::ffff:$TEST_ADDRESS yes"
capture "$datctl" info $cma
expect 'info' 0 'adapter_name rxe0' "ia_address $TEST_ADDRESS" 'named DAT_IB_PORT_STATUS ACTIVE'
as_user=()

"$datctl" generate --output "$conf" | tap_comment
for stack in original ours; do
	capture env DAT_OVERRIDE="$conf" LD_LIBRARY_PATH="$(pair_libraries $stack)" \
		LD_PRELOAD="$reference_lib/libdat2.so.2" "$probe" libdat2.so.2 open $scm $cma
	tap_equal "the original's libdat2 opens what generate wrote (providers: $stack)" \
		2 "$(grep -c '^rxe0|' <<<"$out")"
done
entry no-port libdaploscm.so.2 rxe0 >"$conf"
DAT_OVERRIDE=$conf opens_say 'a line without a port opens' '0|' 0 no-port

echo '# Absent adapters'
ip -batch - <<-END
	link add eth0 type dummy
	link add eth1 up type dummy
	address add 198.51.100.1/24 dev eth1
END
fails ofa-v2-mlx5_0-1 open no-such-device 'no RDMA device named mlx5_0' 'this host has rxe0 port 1 (rd0)'
fails ofa-v2-rd1 open no-such-device 'no interface named rd1' "the nearest listed name is $cma"
fails ofa-v2-eth1 open not-rdma-interface 'eth1 is not on an RDMA device' 'rxe0 port 1 (rd0)'
before=$(udp_datagrams)
opens_say 'absent devices are silent' '0x800a0000|no-such-device' 0 ofa-v2-{mlx4_0-1,rxe0-2,ib0}
opens_say 'and other interfaces, with or without an address' '0x800a0000|not-rdma-interface' 0 \
	ofa-v2-{eth0,eth1,lo,198.51.100.1}
tap_equal 'and cost no DNS look-up' "$before" "$(udp_datagrams)"
getent -s dns hosts ib0.invalid
tap_check 'which would have been seen' test "$(udp_datagrams)" -gt "$before"

echo '# Settings and limits'
export DAPL_IB_PKEY=0x8001
fails $scm open bad-setting 'DAPL_IB_PKEY=0x8001: rxe0 port 1 is not in that partition'
fails $cma open bad-setting 'DAPL_IB_PKEY=0x8001: rd0 is in partition 0xffff'
DAPL_IB_PKEY=0x7fff opens_say "the port's own P_Key is honoured" '0|' 0 $scm $cma
unset DAPL_IB_PKEY
as_user=(prlimit --memlock=65536 "${nobody[@]}")
fails $scm register memlock-limit '`ulimit -l unlimited`' \
	'cannot register 33554432 bytes: Cannot allocate memory (locked memory is limited to 64 KiB)'
as_user=(prlimit --memlock=0 "${nobody[@]}")
capture "$datctl" check $cma --verbose
expect 'the provider prints the real errno' 1 'failed register memlock-limit' \
	'DAPL CMA: cannot register 33554432 bytes: Operation not permitted'
as_user=(prlimit --memlock=65536)
capture "$datctl" check $scm
expect 'root is warned of a limit that binds others' 0 'warning: locked memory is limited to 64 KiB'

echo '# Device nodes'
as_user=("${nobody[@]}")
chmod 660 /dev/infiniband/uverbs0
for name in $scm $cma; do
	fails "$name" open node-inaccessible 'KERNEL=="uverbs*|rdma_cm", MODE="0666"' \
		'user 65534 cannot open /dev/infiniband/uverbs0 (mode 0660, owner root:root)'
done
opens_say 'each provider says so once' '0x800b0000|node-inaccessible' 2 $scm ${scm}s $cma
expect 'with the remedy' 0 'Permission denied; as root, run `chmod 666 /dev/infiniband/uverbs0`'
chmod 666 /dev/infiniband/uverbs0
chmod 600 /dev/infiniband/rdma_cm
fails $cma open node-inaccessible '/dev/infiniband/rdma_cm (mode 0600, owner root:root)'
opens_say 'other interfaces are still silent' '0x800a0000|not-rdma-interface' 0 ofa-v2-eth{0,1}
chmod 666 /dev/infiniband/rdma_cm
chmod 700 /dev/infiniband
fails $scm open node-inaccessible 'its folder has mode 0700' '`chmod 755 /dev/infiniband`'
chmod 755 /dev/infiniband
as_user=()
hide /dev/infiniband
opens_say 'a device without a node is not absent' '0x80030003|node-missing' 2 $scm $cma
expect 'and the node is named' 0 'cannot find /dev/infiniband/uverbs0' 'docker run --device'

echo '# Drivers and modules'
# Soft-RoCE holds on to ib_uverbs, so that one can only be hidden.
hide /sys/class/infiniband_verbs
fails $scm open kernel-module '`modprobe ib_uverbs`'
umount /sys/class/infiniband_verbs /dev/infiniband
hide /etc/libibverbs.d
fails $scm open driver-missing 'no user-space driver for rxe0' 'ibverbs-providers'
opens_say 'a device without a driver is not absent' '0x80030003|driver-missing' 2 $scm $cma
umount /etc/libibverbs.d

echo '# Links'
rdma link add rxa0 type rxe netdev eth0
tap_equal 'active ports are listed first' "$scm $cma ofa-v2-rxa0-1 $ucm ofa-v2-rxa0-1u" "$(listed)"
fails ofa-v2-eth0 open no-address 'interface eth0 has no IP address' '`ip address add '
opens_say 'an RDMA interface without an address is not absent' '0x80120062|no-address' 1 ofa-v2-eth0
ip address add 203.0.113.1/24 dev eth0
{ entry gone libdaploscm.so.2 'mlx4_0 1' && "$datctl" generate | tac | sed "s/^$ucm .*//"; } >"$conf"
DAT_OVERRIDE=$conf capture "$datctl" check
expect 'a port is down' 1 'port 1 of rxa0 is DOWN' '`ip link set dev eth0 up`' \
	"ofa-v2-rxa0-1u $conf:2 failed open port-down" "ofa-v2-eth0 $conf:4 failed " \
	"ofa-v2-rxa0-1 $conf:5 failed port port-down" "$scm $conf:7 ok" \
	'first, which opens but does not work.'
tap_equal 'for each provider' 3 "$(grep -c ' port-down$' <<<"$out")"
# The kernel takes the node away, and then waits until it is closed.
exec {node}<>/dev/infiniband/uverbs1
rdma link delete rxa0 {node}>&- &
timeout 30 bash -c 'while [[ -e /sys/class/infiniband_verbs/uverbs1 ]]; do sleep 0.1; done'
opens_say 'a device that is being removed is silently absent' '0x800a0000|no-such-device' 0 \
	ofa-v2-{rxa0-1,rxa0-1u,eth0}
expect 'and no module is blamed' 0 'rxa0 is being removed'
exec {node}>&-
wait $!
ip link set lo down
fails $scm connect no-traffic 'waited for its own connection request' 'shows lo up'
ip link set lo up

rmmod rdma_ucm
fails $cma open kernel-module 'the kernel module rdma_ucm is not loaded' '`modprobe rdma_ucm`'

echo '# No RDMA'
rdma link delete rxe0
tap_equal 'only now is the software provider listed' ofa-v2-soft "$(listed)"
opens_say 'RDMA names are silently absent' '0x800a0000|no-rdma-devices' 0 $scm $cma
hide /sys/bus/pci/drivers
mkdir -p /sys/bus/pci/drivers/mlx5_core/0000:03:00.0
fails $scm open no-rdma-devices 'this host has no RDMA devices' '`rdma link add ' '`modprobe mlx5_ib`'

echo '# Hardware that a guest lacks, as sysfs would show it'
# put FILE TEXT
put() {
	mkdir -p "${1%/*}" && echo "$2" >"$1"
}
# port DEVICE NUMBER STATE LINK_LAYER NODE_TYPE ATTRIBUTE VALUE
port() {
	local device=/sys/class/infiniband/$1
	put "$device/uevent" "NAME=$1"
	put "$device/node_type" "$5"
	put "$device/ports/$2/state" "$3"
	put "$device/ports/$2/link_layer" "$4"
	put "$device/ports/$2/$6" "$7"
}
hide /sys/class/infiniband
hide /sys/class/net
for netdev in rd0 eth0 eth1 eth2 eth3; do
	put /sys/class/net/$netdev/uevent "INTERFACE=$netdev"
done
put /sys/class/net/rd0/address 80:00:02:08:fe:80:00:00:00:00:00:00:00:02:c9:03:00:0a:0b:02
put /sys/class/net/eth1/lower_eth2 ''
port mlx4_0 1 '2: INIT' InfiniBand '1: CA' gids/0 fe80:0000:0000:0000:0002:c903:000a:0b01
port mlx4_0 2 '4: ACTIVE' InfiniBand '1: CA' gids/0 fe80:0000:0000:0001:0002:c903:000a:0b02
port mlx5_10 1 '4: ACTIVE' Ethernet '1: CA' gid_attrs/ndevs/0 eth2
port mlx5_2 1 '4: ACTIVE' InfiniBand '1: CA' gids/0 fe80:0000:0000:0000:0002:c903:000a:0b03
port cxgb4_0 1 '4: ACTIVE' Ethernet '4: RNIC' gid_attrs/ndevs/0 eth0
port cxgb4_0 2 '1: DOWN' Ethernet '4: RNIC' gid_attrs/ndevs/0 eth3
tap_equal 'IPoIB, VLAN and iWARP interfaces follow their ports' \
	"$(echo ofa-v2-{eth0,mlx4_0-2,rd0,mlx5_2-1,mlx5_10-1,eth1,eth3,mlx4_0-1} \
		ofa-v2-{mlx4_0-2,mlx5_2-1,mlx5_10-1,mlx4_0-1}u)" "$(listed)"

echo '# Where dat.conf is looked for'
hide /etc
for path in ofed/dat.conf rdma/dat.conf.d/only.conf dat.conf; do
	put /etc/$path "$(entry $path libdaplofa.so.2 'ib0 0')"
	tap_equal "/etc/$path comes before those so far" $path "$(listed)"
done
cp conf/dat.conf /etc
tap_equal 'the file that we install hides no other' rdma/dat.conf.d/only.conf "$(listed)"
tap_done
