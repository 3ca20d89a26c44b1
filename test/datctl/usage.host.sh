# SPDX-License-Identifier: BSD-2-Clause
# datctl's command line, tables, JSON, settings, written files and completion.
# shellcheck shell=bash disable=SC2016 # some names here look like commands
source test/datctl/common.sh

for words in '' frobnicate info 'info a b' 'list a' 'check a b' 'list --frob' 'list -x' \
	'generate --output' 'list -o file' "info $(printf 'x%.0s' {1..256})"; do
	read -ra arguments <<<"$words"
	capture "$datctl" "${arguments[@]}"
	tap_equal "bad usage: ${words:0:20}" '2||see datctl --help' "$status|$out|${err##*; }"
done
capture "$datctl" check --help
expect '--help' 0 'Usage: datctl' ' list ' ' info NAME ' ' env ' ' check [NAME] ' ' generate '
while read -r word; do
	tap_check "the manual has $word" grep -F -- "${word//-/\\-}" man/datctl.1
done < <(grep -oE -- '--[a-z]+|^  [a-z]+' <<<"$out")
tap_equal 'a full disk is an error' 1 "$("$datctl" env 2>/dev/null >/dev/full; echo $?)"

{
	entry a "$fake" 'dev 1'
	entry ré日本 "$fake" 'broken 0'
	entry $'latin\xe9' libgone.so 'gone 2'
	entry '"$(false)"' libgone.so 'gone 2'
} >"$DAT_OVERRIDE"
capture "$datctl" list
expect 'list' 0 'NAME SOURCE PROVIDER DEVICE PORT STATE LINK ADDRESS OPENS' \
	"a $DAT_OVERRIDE:1 $fake dev 1 - - - - yes" 'no: provider-error' \
	"latin\\xe9 $DAT_OVERRIDE:3 libgone.so gone - - - - no: library-missing"
tap_equal 'its columns line up' 1 "$(sed -E 's/(OPENS|yes|no: .*)$//' <<<"$out" |
	while IFS= read -r line; do LC_ALL=C.UTF-8 wc -L <<<"$line"; done | sort -u | wc -l)"
tap_equal 'a pipe gets no colour' '' "$(grep $'\e' <<<"$out")"
TERM=xterm capture script -qec "${datctl@Q} list" /dev/null
expect 'a terminal does' 0 $'\e[32myes\e[0m'
NO_COLOR=1 TERM=xterm capture script -qec "${datctl@Q} list" /dev/null
tap_equal 'unless NO_COLOR is set' '0 ' "$status $(grep $'\e' <<<"$out")"
tap_equal 'names are text in JSON' 'a true,ré日本 false,latin\xe9 false,$(false) false' \
	"$("$datctl" list --json | jq -r '[.entries[] | "\(.name) \(.opens)"] | join(",")')"
capture "$datctl" info $'\e[2J\xc2\x9b'
expect 'and on a terminal' 1 'cannot open \x1b[2J\xc2\x9b: '
DAT_OVERRIDE=/dev/null capture "$datctl" list
expect 'an empty list is explained' 0 'warning: /dev/null: no entries in this file'

capture "$datctl" info a
expect 'info' 0 "entry source $DAT_OVERRIDE:1" 'adapter adapter_name dev 1' 'provider is_thread_safe no'
members() {
	sed -nE "/^typedef struct $1 /,/^}/ s/^\t[^;]*[ *]([a-z_]+)(\[.*\])?;.*/\1/p" \
		dat/include/dat2/udat.h | grep -vxE '(transport|vendor|provider_specific)_attr' |
		sed 's/_ptr$//' | sort
}
tap_equal 'info has every member of both structures' "$(members dat_ia_attr; members dat_provider_attr)" \
	"$("$datctl" info a --json | jq -r '.attributes | (.adapter, .provider) | keys[]')"

DAPL_IB_SL=3 capture "$datctl" env
expect 'env' 0 'DAPL_IB_SL 3 0 Service level' 'DAT_DBG_TYPE - 1 What' "DAT_OVERRIDE $DAT_OVERRIDE -"
tap_equal 'env has every variable that a library names' '' "$(strings "$BUILD"/lib/lib{dat2,dapl*}.so.2 |
	grep -xE 'DAT_(OVERRIDE|DBG_\w+)|DAPL_(IB|CM|DBG|SCM)_[A-Z_]+' |
	grep -vxFf <("$datctl" env --json | jq -r '.settings[].name'))"
DAPL_IB_SL=x DAPL_TCLASS=256 DAPL_ACK_RETRY=9 DAPL_TYPO=1 capture "$datctl" env
expect 'env names each bad setting' 1 'error: DAPL_IB_SL=x' 'error: DAPL_TCLASS=256' \
	'warning: DAPL_ACK_RETRY=9' 'warning: DAPL_TYPO is set, but'

mkdir "$work/etc"
file=$work/etc/dat.conf
generated=$("$datctl" generate)
tap_equal 'generate --json has the same text' "$generated" "$("$datctl" generate --json | jq -r .text)"
(umask 077 && "$datctl" generate --output "$file" >/dev/null)
tap_equal 'a new file is for all to read' "644 $generated" "$(stat -c %a "$file") $(<"$file")"
capture "$datctl" generate -o "$file"
expect 'a file that is right is left alone' 0 'is up to date'
ln -s dat.conf "$work/etc/link"
for text in first second; do
	echo $text >"$file"
	chmod 640 "$file"
	exec {reader}<"$file"
	capture "$datctl" generate -o "$work/etc/link"
done
expect 'the backup is named' 0 "The old file is $file.bak.1."
tap_equal 'no backup is lost' 'first second' "$(cat "$file.bak" "$file.bak.1" | xargs)"
tap_equal 'a reader keeps the old text whole' second "$(cat <&"$reader")"
tap_equal 'the link and the mode stay' "dat.conf 640 $generated" \
	"$(readlink "$work/etc/link") $(stat -c %a "$file") $(<"$file")"
echo third >"$file"
capture bash -c 'set -o pipefail; (trap "" XFSZ; ulimit -f 0; "$@") 2>&1 | cat' - \
	"$datctl" generate -o "$file"
expect 'a failed write is reported' 1 "cannot write $file: File too large"
tap_equal 'and leaves nothing changed' 'third dat.conf dat.conf.bak dat.conf.bak.1 link' \
	"$(cd "$work/etc" && echo "$(<"$file")" *)"
capture "$datctl" generate -o "$work/etc"
expect 'only a regular file is replaced' 1 'it is not a regular file'

# shellcheck source=datctl/completion.bash
source datctl/completion.bash
completes() {
	COMP_WORDS=("$datctl" "${@:2}") COMP_CWORD=$(($# - 1))
	_datctl "$datctl" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	tap_equal "completion of: ${*:2}" "$1" "${COMPREPLY[*]}"
}
completes check ch
completes --output generate --o
completes 'a \$\(false\)' --json info ''
completes "$work/etc/link" generate -o "$work/etc/l"
tap_done
