/* SPDX-License-Identifier: BSD-2-Clause */
/* What our libraries hold: memory, mappings, verbs objects, descriptors and threads. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include "call.h"

struct holdings {
	size_t objects, descriptors, threads;
};

void ledger_add(const struct call *call, word object);
void ledger_remove(word object);
struct holdings ledger_count(void);
/* Prints the calls that made the newest objects. */
void ledger_print(void);

/* For the members of a struct call. */
void holds_result(const struct call *call, const word *arguments, word result);
void holds_first_output(const struct call *call, const word *arguments, word result);
void holds_second_output(const struct call *call, const word *arguments, word result);
struct call *gives_up_first(struct call *call, word *arguments);

#define MAKES .after = holds_result
#define FREES .before = gives_up_first

#endif
