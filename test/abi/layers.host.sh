#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-2-Clause
# Includes point one way, as docs/architecture.md has it.
source test/harness/tap.sh

# What a file may include besides system and public headers, and its own folder's: folders, or
# single headers. The longest name that matches is the file's layer.
declare -A allowed=(
	[common]=''
	[dat/include]=''
	[dat/conf]='common'
	[dat]='common dat/conf'
	[dat/compat]='common dat/conf/v1.h dat/v1.h'
	[dapl]='common'
	[openib_common]='common dapl'
	[openib_cma]='common dapl openib_common'
	[openib_scm]='common dapl openib_common'
	[openib_ucm]='common dapl openib_common'
	[soft]='common dapl'
	[dapltest]='common/escape.h common/macros.h'
	[datctl]='common dat/conf dat/v1.h dapl/log.h dapl/settings.h'
	[bench]=''
	[examples]=''
)

# find_layer PATH: sets $layer, which is empty for a folder that is not in the table.
find_layer() {
	layer=$1
	until [[ -v allowed[$layer] ]]; do
		[[ $layer == */* ]] || { layer='' && return; }
		layer=${layer%/*}
	done
}

# Prints the includes under this folder that are not allowed. One that is not a path from the top
# has no layer. An include in <> counts if it names a file of ours.
wrong_includes() {
	local file directive header own layer
	while IFS=: read -r file directive; do
		header=${directive#*[\"<]}
		[[ $directive == *\"* || -f $header ]] || continue
		find_layer "$file" && own=$layer
		find_layer "$header"
		[[ -n $own && -n $layer && $header != *..* &&
			(" $own ${allowed[$own]} " == *" $layer "* || " ${allowed[$own]} " == *" $header "*) ]] ||
			echo "$file includes $header"
	done < <(grep -roE --include='*.[ch]' --exclude-dir={test,build,debian,"${BUILD##*/}"} \
		'^\s*#\s*include\s*["<][^">]+' | sort)
}

# plant FILE HEADER
plant() {
	mkdir -p "$(dirname "$1")" && echo "#include $2" >>"$1"
}

tap_equal 'every include points the right way' '' "$(wrong_includes)"

cd "${TMPDIR:?run this through test/run}" && mkdir tree && cd tree || exit
plant common/a.h '"dapl/a.h"'
plant dapl/a.c '"common/a.h"'
plant dapl/a.c '"dat/a.h"'
plant dat/conf/a.c '"dat/a.h"'
plant datctl/a.c '"dat/v1.h"'
plant new/a.c '"common/a.h"'
plant openib_scm/a.c '<soft/shm/a.h>'
plant soft/shm/a.h '"soft/../dat/a.h"'
plant soft/shm/b.h '"soft/qp.h"'
tap_equal 'and those that do not are noticed' \
	'common/a.h dapl/a.c dat/conf/a.c new/a.c openib_scm/a.c soft/shm/a.h' \
	"$(wrong_includes | cut -d ' ' -f 1 | xargs)"
tap_done
