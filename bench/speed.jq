# SPDX-License-Identifier: BSD-2-Clause
# Turns the samples of bench/speed into two Markdown tables. A ratio is the median of the rounds' own
# ratios, because the machine's speed drifts more between rounds than within one.

include "tables";

def times($name): map(select(.name == $name).ns);

def title:
	.[0] | "\(.link), "
	+ (if .size >= 1048576 then "\(.size / 1048576) MiB" elif .size >= 1024 then "\(.size / 1024) KiB" else "\(.size) B" end)
	+ (if .measure == "latency" then " latency, us" elif .size < 1024 then " rate, M/s" else " bandwidth, GB/s" end);

def figure($name):
	.[0] as $row | times($name) | median
	| if . == null then "failed"
	  else (if $row.measure == "latency" then . / 1000 elif $row.size < 1024 then 1000 / . else $row.size / . end)
		| three_digits | tostring end;

# The first one's time over the second's.
def ratio($first; $second):
	[group_by(.round)[] | times($first)[] / times($second)[]] | median
	| if . == null then "failed" else "\(. * 100 | round / 100)x" end;

timings
| (map(.name | select(startswith("UCX"))) | unique) as $ucx
| group_by([.link, .measure, .size])
| "",
  table(["Work", "Ours"] + $ucx + ["libfabric", "Floor", "Ours against the faster UCX", "Goal"];
	.[] | . as $row
	| ($ucx | min_by(. as $name | $row | times($name) | median // infinite)) as $faster
	| [title, figure("ours", $ucx[], "libfabric", "floor"), ratio($faster; "ours"), "\(.[0].goal)x"]),
  "",
  table(["Work", "Variant", "Figure", "Speed against a plain send"];
	.[] | . as $row
	| { write: "RDMA write", read: "RDMA read", idle: "1,000 idle connections" } | to_entries[] as $variant
	| $row | select(any(.name == $variant.key))
	| [title, $variant.value, figure($variant.key), ratio("ours"; $variant.key)])
