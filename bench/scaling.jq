# SPDX-License-Identifier: BSD-2-Clause
# Turns the samples of bench/scaling into four Markdown tables.
include "tables";

def shown(figure): try (figure | three_digits | tostring) catch "failed";

def middle($index): map(.figures[$index] // empty) | median;

[records | { title: .[0], stack: .[1], measurement: .[2], count: (.[3] | tonumber),
	figures: (.[4:] | map(select(. != "") | tonumber)) }]
| (map(select(.measurement | IN("connections", "one-by-one"))) | group_by([.title, .measurement, .count, .stack])
	| map(.[0] + { seconds: middle(0), cpu: middle(1), kilobytes: middle(2) })) as $costs
| def like(change): (change | [.title, .measurement, .count, .stack]) as $key
	| first($costs[] | select([.title, .measurement, .count, .stack] == $key)) // null;
  def cpu_each: if . == null then "" else shown(.cpu * 1e6 / .count) end;
  def against($other): if . == null or $other == null then "" else shown(.cpu / $other.cpu) + "x" end;
  "",
  table(["Provider", "Connections", "Time, us each", "CPU, us each", "Memory, KiB each",
	 "CPU against a tenth as many"];
	$costs[] | select(.stack == "ours" and .measurement == "connections")
	| [.title, "\(.count)", shown(.seconds * 1e6 / .count), cpu_each, shown(.kilobytes / .count),
	   against(like(.count /= 10))]),
  "",
  table(["Provider", "Connections", "At a time", "CPU, us each", "OFED DAPL's", "Against OFED DAPL's", "Floor",
	 "Floor against OFED DAPL's"];
	$costs[] | select(.stack == "original") | . as $original
	| [.title, "\(.count)", if .measurement == "connections" then "100" else "1" end,
	   (like(.stack = "ours") | cpu_each), cpu_each, (like(.stack = "ours") | against($original)),
	   (like(.stack = "floor") | cpu_each, against($original))]),
  "",
  table(["All to all", "Processes", "Connections", "Seconds"];
	.[] | select(.measurement == "all-to-all")
	| [.title, "\(.count)", (.figures[0, 1] // "failed" | tostring)]),
  "",
  table(["Open and close", "Cycles", "More descriptors", "More threads", "More memory, KiB"];
	.[] | select(.measurement == "cycles")
	| [.title, "\(.count)", (.figures[0, 1, 2] // "failed" | tostring)])
