# SPDX-License-Identifier: BSD-2-Clause
# What the reports share.

def median: sort | if length == 0 then null else (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 end;

def three_digits: pow(10; 2 - (log10 | floor)) as $scale | . * $scale | round / $scale;

def line: "| " + join(" | ") + " |";

def table($heads; rows): ($heads | line), ($heads | map("---") | line), (rows | line);

def records: split("\n")[] | select(. != "") | split("\t");

# Those of bench/tools.sh.
def timings:
	[records | select(.[6] != "")
	| { round: .[0], link: .[1], measure: .[2], size: (.[3] | tonumber), goal: .[4], name: .[5], ns: (.[6] | tonumber) }];
