/* SPDX-License-Identifier: BSD-2-Clause */
/* The values of options, and the operands. */
#ifndef DAPLTEST_VALUES_H
#define DAPLTEST_VALUES_H

#include "dapltest/options.h"

/* Each returns false with a reason, which calls the value @what. */
bool parse_number(const char *what, const char *text, uint32_t least, uint32_t most,
		  uint32_t *value, char reason[REASON_SIZE]);
bool parse_seconds(const char *what, const char *text, uint64_t *ns, char reason[REASON_SIZE]);
/* @words has '|' between its words. Gives the index of @text, in any letter case. */
bool parse_word(const char *what, const char *text, const char *words, uint32_t *index,
		char reason[REASON_SIZE]);
/* The same for a list with commas. Gives a bit for each index. */
bool parse_word_list(const char *what, const char *text, const char *words, unsigned int *bits,
		     char reason[REASON_SIZE]);
bool parse_sizes(const char *text, struct sweep_plan *plan, char reason[REASON_SIZE]);
/* The operands of the transaction and performance tests. */
bool parse_operations(char *const *list, int count, struct command *command,
		      char reason[REASON_SIZE]);

#endif
