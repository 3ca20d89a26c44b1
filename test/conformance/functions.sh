# SPDX-License-Identifier: BSD-2-Clause
# Runs the conformance suite, and compares what its calls were answered with docs/functions.md.
# shellcheck shell=bash
source test/harness/tap.sh

# cells COLUMN: each function of the table that has this column, and its cell.
cells() {
	awk -F ' *[|] *' -v title="$1" '
		$2 == "Functions" { column = 0; for (i = 3; i < NF; i++) if ($i == title) column = i }
		column && $2 ~ /^`/ {
			count = split($2, names, /[`, ]+/)
			for (i = 2; i < count; i++) print names[i], $column
		}' docs/functions.md
}

# disagreements COLUMN CALLS: a function works if any call of it succeeded.
disagreements() {
	cells "$1" | awk -v any_device="${any_device:-}" '
		FILENAME == ARGV[1] { known_as[$1] = $2; next }
		FILENAME == ARGV[2] { if (answer[$1] != "yes") answer[$1] = $2; next }
		{
			rows++
			if ($2 == "device" && any_device) next
			for (name = $1; name in known_as;) name = known_as[name]
			if (!(name in answer))
				print $1 " was never called with success, nor refused as unsupported"
			else if (answer[name] != ($2 == "device" ? "yes" : $2))
				print $1 " is listed as \"" $2 "\", but the answer was \"" answer[name] "\""
		}
		END { if (!rows) print "there is no such column" }' "$BUILD/test/macros" "$2" -
}

# conform IA COLUMN: the suite prints its own plan. Set any_device unless it has every feature.
conform() {
	local calls=$TMPDIR/$1.calls
	TEST_CALLS=$calls "$BUILD/test/conformance" "$1" || tap_failures=$((tap_failures + 1))
	tap_equal "$1 answers as the column $2 of docs/functions.md says" '' \
		"$(disagreements "$2" "$calls" 2>&1)"
}
