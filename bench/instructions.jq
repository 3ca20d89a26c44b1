# SPDX-License-Identifier: BSD-2-Clause
# Turns the samples of bench/instructions into a Markdown table.
include "tables";

def message: .post_receive, .post_send, .reap_receive, .reap_send;

# A loop's second run replaces its first, which is the warm-up.
reduce records as [$stack, $loop, $instructions, $calls]
	({}; .[$stack][$loop] = ($instructions | tonumber) / ($calls | tonumber))
| ([.verbs | message] | add) as $floor
| def row($title; added): [$title, (message, added, .empty_poll | if . then round | tostring else "" end)];
  def added: ([message] | add) - $floor;
  "",
  table(["", "Post receive", "Post send", "Reap receive", "Reap send", "Added for a message", "Empty poll"];
	(.verbs | row("Bare verbs"; null)),
	(.original | row("OFED DAPL 2.1.10"; added)),
	(.ours | row("Ours"; added)))
