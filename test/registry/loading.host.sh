# SPDX-License-Identifier: BSD-2-Clause
# Which file and which library libdat2 uses, and what it says when it cannot. The probe opens it
# with RTLD_LOCAL, and the fake provider does not link to it.
# shellcheck shell=bash
source test/registry/common.sh

mkdir "$work/beside" "$work/path"
cp "$libdat" "$work/beside"
for copy in beside/libboth.so path/libboth.so path/libfar.so beside/libdapl{soft,ofa,oscm,oucm}.so.2; do
	cp "$fake" "$work/$copy"
done
libdat=$work/beside/libdat2.so.2
soft=$work/beside/libdaplsoft.so.2
export LD_LIBRARY_PATH=$work/path

{
	entry both libboth.so 'a 1'
	entry far libfar.so 'b'
	entry second libgone.so 'c 0'
	entry second "$fake" 'd 0'
	entry absent "$fake" 'absent 0'
	entry absent "$fake" 'e 0'
	entry gone libgone.so 'f 0'
	entry also-gone libgone.so 'g 0'
	entry alien libc.so.6 'h 0'
	entry ofa-v2-soft-ib0 "$fake" 'from a line'
	entry ofa-v2-soft-ib1 "$fake" 'i 0' | sed 's/ default/ nondefault/'
	entry old "$fake" 'j 0' | sed 's/u2.0/u1.2/'
	entry broken "$fake" 'broken 0'
} >"$DAT_OVERRIDE"

run open both
tap_equal "a provider beside libdat2 comes first" "a 1|$work/beside/libboth.so" "$out$err"
libdat=$(realpath --relative-to=. "$libdat") run open both
tap_equal "also after a relative load and a chdir" "a 1|$work/beside/libboth.so" "$out$err"
run open far
tap_equal "the loader's path comes next" "b 0|$work/path/libfar.so" "$out$err"
run open second
tap_equal "a repeated key is tried when a library is missing" "d 0|$fake" "$out$err"
run open absent
tap_equal "an absent device is silent" 0x800a0064 "$out$err"
run open secnod secnod
tap_equal "an unknown name is not registered" $'0x800a0064\n0x800a0064' "$out"
tap_equal "and is named once, with the nearest" "libdat2: $DAT_OVERRIDE has no adapter named \
'secnod'; the nearest name is second, and \`datctl list\` shows all" "$err"

run open gone also-gone
tap_equal "a missing library is not an unknown name" $'0x800a0000\n0x800a0000' "$out"
tap_equal "and is named, once" 1 "$(grep -c 'libgone.so is not installed; install it' <<<"$err")"
run open alien
tap_check "a library that is no provider is named" grep 'libc.so.6.*dat_provider_init' <<<"$err"
run open old
tap_check "a wrong API version is named" grep 'old is u1.2 .* needs u2.0' <<<"$err"

run open ofa-v2-soft ofa-v2-soft-eth0.5
tap_equal "conventional names need no line" "lo 0|$soft"$'\n'"eth0.5 0|$soft" "$out$err"
DAT_OVERRIDE=$work/none run open ofa-v2-soft
tap_equal "nor a file" "lo 0|$soft" "$out"
tap_equal "but a missing DAT_OVERRIDE is reported" \
	"libdat2: $work/none: cannot be read: No such file or directory" "$err"
run open ofa-v2-soft-ib0 ofa-v2-soft-ib1
tap_equal "a line wins, even a nondefault one" "from a line|$fake"$'\n0x800a0064' "$out"
tap_check "which is pointed out" grep 'dat.conf:11: ofa-v2-soft-ib1 .* nondefault' <<<"$err"
run open ofa-v2-{ib0,ib0.8001,software,x-0,x-01,mlx5_0-1,mlx5_0-2s,qedr-a-12,lo}
tap_equal "interfaces go to CMA, and ports to socket-CM" "$(
	printf "%s 0|$work/beside/libdaplofa.so.2\n" ib0 ib0.8001 software x-0 x-01
	printf "%s|$work/beside/libdaploscm.so.2\n" 'mlx5_0 1' 'mlx5_0 2' 'qedr-a 12'
	echo "lo 0|$work/beside/libdaplofa.so.2"
)" "$out$err"
run open ofa-v2-mlx5_0-1u
tap_equal "a final u asks for UCM" "mlx5_0 1|$work/beside/libdaploucm.so.2" "$out$err"
run open ofa-v2- 'ofa-v2-soft-a b' ofa-v2-soft-0123456789abcdef ofa-v2-../x-1 OFA-V2-ib0
tap_equal "near misses are unknown names" 0x800a0064 "$(sort -u <<<"$out")"

run why gone both broken absent
tap_equal "a consumer can fetch each reason, which a success clears" \
	"0x800a0000|library-missing|the provider libgone.so is not installed|install it and run \
\`ldconfig\`, or correct field 5 in $DAT_OVERRIDE
0|||
0x120062|provider-error|the provider of broken failed with DAT_INVALID_ADDRESS (0x120062)|
0x800a0064|no-such-device|the provider declined the entry|check the device in field 7 of dat.conf" \
	"$out"

DAT_DBG_TYPE=0x28 run open far $'\e[2J'
tap_equal "tracing leaves stdout alone" "b 0|$work/path/libfar.so"$'\n0x800a0064' "$out"
tap_check "and goes to stderr" grep 'libdat2: loading libfar.so' <<<"$err"
tap_check "with control characters escaped" grep -F 'dat_ia_open(\x1b[2J)' <<<"$err"
DAT_DBG_TYPE=0 run open gone
tap_equal "DAT_DBG_TYPE=0 is silent" 0x800a0000 "$out$err"
DAT_DBG_DEST=0 run open gone
tap_equal "DAT_DBG_DEST=0 is silent" 0x800a0000 "$out$err"

{ echo 'bad "line' && entry good "$fake" 'a 0'; } >"$DAT_OVERRIDE"
run list
tap_equal "a bad line costs only itself" 'good u2.0 0' "$out"
tap_equal "and gives file, line and cause" \
	"libdat2: $DAT_OVERRIDE:1: the quote in field 2 is not closed" "$err"

mkdir "$work/dat.conf.d"
for name in b.conf B.conf 10.conf 9.conf .hidden.conf b.conf.bak; do
	entry "$name" "$fake" "$name 0" >"$work/dat.conf.d/$name"
done
entry good "$fake" 'too late' >>"$work/dat.conf.d/9.conf"
run list
tap_equal "dat.conf.d follows the file, in byte order" 'good 10.conf 9.conf B.conf b.conf' \
	"$(cut -d ' ' -f 1 <<<"$out" | xargs)"
run open good b.conf
tap_equal "and its entries open, unless the file has the name" "a 0|$fake"$'\n'"b.conf 0|$fake" "$out"
rm -r "$work/dat.conf.d"

seq 1000 >"$DAT_OVERRIDE"
run list
tap_equal "the wrong file does not flood stderr" 21 "$(wc -l <<<"$err")"

# gcov's runtime has settings of its own.
[[ -n ${TEST_COVERAGE:-} ]] || tap_equal "the environment is read only by secure_getenv" \
	secure_getenv "$(nm -D -u "$libdat" | grep -oE '\w*getenv')"
tap_done
