# SPDX-License-Identifier: BSD-2-Clause
# Turns the samples of bench/scaling into three Markdown tables.
include "tables";

def shown(figure): try (figure | three_digits | tostring) catch "failed";

def middle($index): map(.figures[$index] // empty) | median;

[records | { title: .[0], stack: .[1], measurement: .[2], count: (.[3] | tonumber),
	figures: (.[4:] | map(select(. != "") | tonumber)) }]
| (map(select(.measurement == "connections")) | group_by([.title, .count, .stack])
	| map(.[0] + { seconds: middle(0), cpu: middle(1), kilobytes: middle(2) })) as $costs
| def cost($title; $count; $stack):
	first($costs[] | select(.title == $title and .count == $count and .stack == $stack)) // null;
  "",
  table(["Provider", "Connections", "Time, us each", "CPU, us each", "Memory, KiB each",
	 "CPU against a tenth as many", "CPU against OFED DAPL's"];
	$costs[] | select(.stack == "ours") | . as $row
	| [.title, "\(.count)", shown(.seconds * 1e6 / .count), shown(.cpu * 1e6 / .count),
	   shown(.kilobytes / .count),
	   (cost(.title; .count / 10; "ours"), cost(.title; .count; "original")
		| if . == null then "" else shown($row.cpu / .cpu) + "x" end)]),
  "",
  table(["All to all", "Processes", "Connections", "Seconds"];
	.[] | select(.measurement == "all-to-all")
	| [.title, "\(.count)", (.figures[0, 1] // "failed" | tostring)]),
  "",
  table(["Open and close", "Cycles", "More descriptors", "More threads", "More memory, KiB"];
	.[] | select(.measurement == "cycles")
	| [.title, "\(.count)", (.figures[0, 1, 2] // "failed" | tostring)])
