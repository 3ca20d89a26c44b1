# SPDX-License-Identifier: BSD-2-Clause
# datctl check names each fault of dat.conf and of libraries, with its remedy.
# shellcheck shell=bash disable=SC2016 # the remedies hold commands in backquotes
source test/datctl/common.sh

# library NAME SOURCE [OPTION...]
library() {
	cc -x c -shared -fPIC -o "$work/$1" - -x none "${@:3}" <<<"$2"
}

# patch_byte NAME OFFSET BYTE: a copy of the fake provider, with its ELF header changed.
patch_byte() {
	cp "$fake" "$work/$1"
	printf %b "$3" | dd of="$work/$1" bs=1 seek="$2" conv=notrunc status=none
}

library libundefined.so 'void ibv_gone(void); void dat_provider_init(void) { ibv_gone(); }'
library libneeded.so 'void needed(void) {}' -Wl,-soname,libneeded.so
library libneedy.so 'void needed(void); void dat_provider_init(void) { needed(); }' "$work/libneeded.so"
rm "$work/libneeded.so"
library libcrash.so '#include <signal.h>
	#include <unistd.h>
	void dat_provider_init(void) { write(1, "last words\n", 11); raise(SIGKILL); }'
patch_byte libclass.so 4 '\x01'
patch_byte libmachine.so 18 '\x2b'
seq 100 >"$work/libtext.so"
LD_LIBRARY_PATH+=:$work

{
	entry old "$fake" 'a 0' | sed 's/u2.0/u1.2/'
	entry spare "$fake" 'a 0' | sed 's/ default/ nondefault/'
	entry kernel "$fake" 'a 0' | sed 's/u2.0/k2.0/'
	for name in missing undefined needy crash class machine text; do
		entry $name lib$name.so 'a 0'
	done
	entry by-path "$work/libmachine.so" 'a 0'
	entry fabric0 libdaploscm.so.2 'absent 1'
} >"$DAT_OVERRIDE"

fails Fabirc0 find no-such-name "$DAT_OVERRIDE has no adapter named 'Fabirc0'" \
	'the nearest name is fabric0'
fails old find api-version 'old is u1.2 nonthreadsafe, but the program needs u2.0'
fails kernel find api-version 'for the kernel' 'change field 2 to u2.0'
fails spare find nondefault 'change field 4 to default: `${EDITOR:-vi} +2 '"$DAT_OVERRIDE\`"
fails missing load library-missing 'libmissing.so is not installed' '`ldconfig`'
fails undefined load library-symbol 'libundefined.so: undefined symbol: ibv_gone' '`ldd -r`'
fails needy load library-dependency 'libneedy.so needs libneeded.so, which is not installed'
fails class load library-architecture "$work/libclass.so is built for another architecture"
fails machine load library-architecture "$work/libmachine.so is built for another architecture"
fails by-path load library-architecture "$work/libmachine.so is built for another architecture"
fails text load library-invalid 'libtext.so: invalid ELF header'
fails crash open provider-crashed 'the provider crashed: Killed' '--verbose'
tap_equal "a provider's output is kept out of the report" '' "$(grep 'last words' <<<"$out$err")"
capture "$datctl" check crash --verbose
tap_equal 'unless it is asked for, and then it is on stderr' 'last words' "$(grep -m 1 last <<<"$err")"
DAPL_IB_SL=16 fails fabric0 open bad-setting 'DAPL_IB_SL=16: expected a number from 0 to 15'

capture "$datctl" check
expect 'entries that fail alike share an explanation' 1 \
	$'machine failed at step load\nby-path failed at step load\n why: '
capture "$datctl" check --json
tap_equal 'one entry that crashes costs no other, and those not meant for DAT 2 are skipped' \
	"1 false $(echo skipped{,,} failed{,,,,,,,,})" \
	"$status $(jq -r '.ok, .entries[].result' <<<"$out" | xargs)"
first=$out
capture "$datctl" check --json
tap_equal 'the JSON is the same from run to run' "$first" "$out"
tap_equal 'and has its keys in order' "$(jq -S . <<<"$out")" "$out"

echo 'open u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "ib0 0" "' >"$DAT_OVERRIDE"
capture "$datctl" check
expect 'a fault of syntax' 1 "error: $DAT_OVERRIDE:1: the quote in field 8 is not closed" \
	'`${EDITOR:-vi} +1 ' 'error: there is no entry that a DAT 2 program can open'
tap_equal 'is reported once' '' "$err"
capture "$datctl" info open
expect 'info names it too' 1 "datctl: $DAT_OVERRIDE:1: the quote in field 8 is not closed"
entry wordy libdaplsoft.so.2 'lo one' >"$DAT_OVERRIDE"
fails wordy open bad-parameters 'port is not a number' 'field 7, as in "ib0 0": `${EDITOR:-vi} +1 '
entry listy libdaplsoft.so.2 'lo 1,2' >"$DAT_OVERRIDE"
capture "$datctl" check --verbose listy
expect 'text after the port is named, and the entry opens' 0 '"lo 1,2" is read as port 1, and ",2" is ignored'
DAT_OVERRIDE=/dev/stdin capture "$datctl" check < <(entry piped libdaplsoft.so.2 'lo 0')
expect 'a pipe is refused' 2 'DAT_OVERRIDE=/dev/stdin is a pipe'
entry a b c | iconv -t UTF-16 >"$DAT_OVERRIDE"
capture "$datctl" check
expect 'a file in UTF-16' 1 "error: $DAT_OVERRIDE:1: the file is UTF-16"
DAT_OVERRIDE=$work/none capture "$datctl" check
expect 'a missing file' 1 "error: $work/none: cannot be read: No such file"
DAT_OVERRIDE=$work/none capture "$datctl" info a
expect 'which info names too' 1 "datctl: $work/none: cannot be read: No such file"

own=$(realpath "$libdat")
LD_LIBRARY_PATH=$reference_lib capture "$datctl" check --json
tap_equal "the original's libdat2 shadows ours" "1 error programs will load OFED DAPL's \
$(realpath "$reference_lib/libdat2.so.2"), which shadows $own" "$status $(jq -r \
	'.findings[] | select(.cause == "libdat-shadowed") | "\(.severity) \(.reason)"' <<<"$out")"
expect 'which LD_LIBRARY_PATH mends' 1 "export LD_LIBRARY_PATH=${own%/*}"
LD_LIBRARY_PATH=$BUILD/lib:$reference_lib capture "$datctl" check --json
tap_equal 'as it does' '' "$(grep libdat- <<<"$out")"
cp "$libdat" "$work"
LD_LIBRARY_PATH=$work capture "$datctl" check
expect 'a copy of ours is only a warning' 1 "warning: programs will load $work/libdat2.so.2"
tap_done
