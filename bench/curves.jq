# SPDX-License-Identifier: BSD-2-Clause
# Turns the samples of bench/curves into a block of medians for each panel, with a column for each tool.
include "tables";

timings
| (["ours"] + (map(.name) | unique - ["ours"])) as $tools
| group_by([.link, .measure])[]
| "# \(.[0].link)-\(.[0].measure)",
  (["size"] + $tools | @tsv),
  (group_by(.size)[] | . as $row | .[0]
	| [.size, ($tools[] as $tool | ($row | map(select(.name == $tool).ns) | median) as $ns
		| if $ns == null then "NaN" elif .measure == "latency" then $ns / 1000 else .size / $ns end)]
	| @tsv),
  "", ""
