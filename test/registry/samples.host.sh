# SPDX-License-Identifier: BSD-2-Clause
# dat.conf files as sites write them: what the registry lists and prints, and what datctl remarks.
# shellcheck shell=bash
source test/registry/common.sh

tried=0

# sample NAME LISTED FINDINGS: a finding is its severity and line, which is 0 for the whole file.
sample() {
	local errors
	export DAT_OVERRIDE=test/registry/samples/$1.conf
	tried=$((tried + 1))
	run list
	tap_equal "$1: the listing" "$2" \
		"$(sed -E 's/ u2.0//; s/ (u[0-9.]+)/[\1]/; s/ 0$//; s/ 1$/[ts]/' <<<"$out" | xargs)"
	errors=$(grep -oP 'error \K[0-9]+' <<<"$3" | sed "s|^|libdat2: $DAT_OVERRIDE:|")
	tap_equal "$1: one message for each error" "$errors" "$(sed -E 's/(:[0-9]+): .+/\1/' <<<"$err")"
	tap_equal "$1: datctl's findings" "$3" "$("$BUILD/bin/datctl" check --json no-such-name | jq -r \
		'[.findings[] | select(.file) | "\(.severity) \(.line // 0)"] | join(", ")')"
}

# parameters NAME: field 7 as the provider gets it, in the last sample.
parameters() {
	"$BUILD/bin/datctl" info --json "$1" | jq -r .parameters
}

sample site-names 'ofa-v2-roe0 ofa-v2-roe1 hca0' ''
sample azure-rewritten 'ofa-v2-mlx4_0-1 ofa-v2-ib0 ofa-v2-ib1' 'note 4'
tap_equal 'a missing port is 0' '192.0.2.22 0' "$(parameters ofa-v2-ib1)"
sample mixed-api 'OpenIB-cma[u1.2] ofa-v2-ib0 oldhca0[u1.1]' 'note 2, note 4, note 5'
sample absolute-paths 'abs-ib0 abs-space abs-devlink' ''
sample duplicates 'fabric other fabric[u1.2] fabric[ts]' 'note 3, note 4, note 5, note 7'
sample seven-fields 'first short last' 'warning 2'
sample tabs-and-padding 'tabbed padded innertab' 'note 5'
tap_equal 'a tab separates device and port' 'mlx5_0 2' "$(parameters innertab)"
sample crlf 'dos0 dos1' 'note 1'
sample curly-quotes 'before after' 'error 2, error 3'
sample backslash-continuation 'before wrapped after' 'warning 2'
sample letter-case 'Fabric0 fabric0 upper-api upper-ts upper-def' 'note 3, note 4, note 5'
sample lone-quote 'before after' 'error 2'
sample quotes-eaten-by-shell 'before after' 'error 2'
sample comments-only '' 'warning 0'

samples=(test/registry/samples/*.conf)
tap_equal 'every sample was tried' ${#samples[@]} $tried
tap_done
