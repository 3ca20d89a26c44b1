/* SPDX-License-Identifier: BSD-2-Clause */
/* Parses the values of options, and the operands that describe transfers. */
#include "dapltest/values.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dapltest/clock.h"

#define DIGITS "0123456789"
#define LEAST_SECONDS 0.001
#define MOST_SECONDS 3600.0 /* DAT_TIMEOUT holds little more */
#define ITEM_SIZE 64

bool parse_number(const char *what, const char *text, uint32_t least, uint32_t most,
		  uint32_t *value, char reason[REASON_SIZE])
{
	unsigned long long number = strtoull(text, NULL, 10);

	if (!*text || text[strspn(text, DIGITS)] || number < least || number > most)
		return refuse(reason, "%s must be a whole number from %u to %u, not '%s'", what,
			      least, most, text);
	*value = (uint32_t)number;
	return true;
}

bool parse_seconds(const char *what, const char *text, uint64_t *ns, char reason[REASON_SIZE])
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= LEAST_SECONDS && seconds <= MOST_SECONDS))
		return refuse(reason, "%s must be a number of seconds from %g to %g, not '%s'",
			      what, LEAST_SECONDS, MOST_SECONDS, text);
	*ns = (uint64_t)(seconds * (double)NS_PER_S);
	return true;
}

bool parse_word(const char *what, const char *text, const char *words, uint32_t *index,
		char reason[REASON_SIZE])
{
	const char *word = words;

	for (*index = 0; *word; ++*index) {
		size_t length = strcspn(word, "|");

		if (length == strlen(text) && !strncasecmp(word, text, length))
			return true;
		word += length + (word[length] == '|');
	}
	return refuse(reason, "%s must be one of %s, not '%s'", what, words, text);
}

/* Copies the next item of a list with commas, less its blanks. False past the last. */
static bool next_item(const char **list, char item[ITEM_SIZE])
{
	const char *start = *list;
	size_t length;

	if (!start)
		return false;
	start += strspn(start, " \t");
	length = strcspn(start, ",");
	*list = start[length] ? start + length + 1 : NULL;
	while (length && isblank((unsigned char)start[length - 1]))
		length--;

	/* No valid item is this long, and the dots keep a cut one invalid. */
	if (length < ITEM_SIZE)
		snprintf(item, ITEM_SIZE, "%.*s", (int)length, start);
	else
		snprintf(item, ITEM_SIZE, "%.*s...", ITEM_SIZE / 2, start);
	return true;
}

bool parse_word_list(const char *what, const char *text, const char *words, unsigned int *bits,
		     char reason[REASON_SIZE])
{
	char item[ITEM_SIZE];
	uint32_t index;

	for (*bits = 0; next_item(&text, item); *bits |= 1U << index)
		if (!parse_word(what, item, words, &index, reason))
			return false;
	return true;
}

static bool parse_size(const char *text, uint32_t *size, char *reason)
{
	static const char units[] = "KMG";
	const char *suffix = text + strspn(text, DIGITS);
	const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
	unsigned int shift = unit ? 10 * (unsigned int)(unit - units + 1) : 0;
	unsigned long long number = strtoull(text, NULL, 10);

	if (suffix == text || suffix[unit ? 1 : 0] || !number || number > MAX_MESSAGE >> shift)
		return refuse(reason, "a size must be from 1 to 1G, as 512, 4K or 1M are, not '%s'",
			      text);
	*size = (uint32_t)(number << shift);
	return true;
}

bool parse_sizes(const char *text, struct sweep_plan *plan, char reason[REASON_SIZE])
{
	char item[ITEM_SIZE];

	plan->size_count = 0;
	while (next_item(&text, item)) {
		char *last = item;
		const char *first = strsep(&last, ":");
		uint32_t size = 0;
		uint32_t most = 0;

		if (!parse_size(first, &size, reason) ||
		    !parse_size(last ? last : first, &most, reason))
			return false;
		if (size > most)
			return refuse(reason, "the range %s:%s runs backwards", first, last);

		for (; size <= most; size *= 2) {
			if (plan->size_count == MAX_SIZES)
				return refuse(reason, "a sweep takes at most %d sizes", MAX_SIZES);
			plan->sizes[plan->size_count++] = size;
		}
	}
	return true;
}

struct words {
	char *const *next;
	char *const *end;
};

static const char *peek(const struct words *words)
{
	return words->next < words->end ? *words->next : "";
}

static bool take_word(struct words *words, const char *what, const char *choices, uint32_t *index,
		      char *reason)
{
	if (words->next == words->end)
		return refuse(reason, "%s is missing: one of %s", what, choices);
	return parse_word(what, *words->next++, choices, index, reason);
}

static bool take_optional_number(struct words *words, const char *what, uint32_t most,
				 uint32_t *value, char *reason)
{
	return !isdigit((unsigned char)*peek(words)) ||
	       parse_number(what, *words->next++, 0, most, value, reason);
}

/* TYPE [SIZE [SEGMENTS]] */
static bool take_transfer(struct words *words, const char *types, struct operation *operation,
			  char *reason)
{
	uint32_t type = 0;

	if (!take_word(words, "the transfer type", types, &type, reason))
		return false;
	operation->type = type;
	operation->segment_size = DEFAULT_SEGMENT_SIZE;
	operation->segments = 1;
	return take_optional_number(words, "the segment size", MAX_MESSAGE,
				    &operation->segment_size, reason) &&
	       take_optional_number(words, "the number of segments", MAX_SEGMENTS,
				    &operation->segments, reason);
}

static bool add_operation(struct command *command, struct operation operation, char *reason)
{
	if (command->operation_count == MAX_OPERATIONS)
		return refuse(reason, "a test takes at most %d operations, of which -V adds %d",
			      MAX_OPERATIONS, VALIDATION_SYNCS);
	command->operations[command->operation_count++] = operation;
	return true;
}

static bool check_late_pairs(const struct command *command, char *reason)
{
	for (uint32_t i = 0; i < command->operation_count; i++) {
		const struct operation *pair = &command->operations[i];

		if (!pair->reap_late)
			continue;
		if (++i == command->operation_count || !pair[1].reap_late || pair[0].from_server ||
		    !pair[1].from_server || pair[0].type != TRANSFER_SEND ||
		    pair[1].type != TRANSFER_SEND)
			return refuse(reason, "-f marks a pair: 'client SR ... -f', and then "
					      "'server SR ... -f'");
	}
	return true;
}

static bool take_transaction(struct words *words, struct command *command, char *reason)
{
	while (words->next < words->end && *peek(words) != '-') {
		struct operation operation = { 0 };
		uint32_t side = 0;

		if (!take_word(words, "the initiator", "client|server", &side, reason) ||
		    !take_transfer(words, "RR|RW|SR", &operation, reason))
			return false;
		operation.from_server = side;
		operation.reap_late = !strcmp(peek(words), "-f");
		words->next += operation.reap_late;
		if (!add_operation(command, operation, reason))
			return false;
	}
	if (!command->operation_count)
		return refuse(reason, "name the operations, such as 'client SR server SR'");

	for (int i = 0; command->validate && i < VALIDATION_SYNCS; i++) {
		const struct operation sync = { .type = TRANSFER_SEND,
						.segment_size = DEFAULT_SEGMENT_SIZE,
						.segments = 1,
						.from_server = i != 1 };

		if (!add_operation(command, sync, reason))
			return false;
	}
	return check_late_pairs(command, reason);
}

bool parse_operations(char *const *list, int count, struct command *command,
		      char reason[REASON_SIZE])
{
	struct words words = { list, list + count };

	if (command->test == TEST_TRANSACTION) {
		if (!take_transaction(&words, command, reason))
			return false;
	} else {
		command->operation_count = 1;
		if (!take_transfer(&words, "RR|RW", &command->operations[0], reason))
			return false;
	}
	return words.next == words.end ||
	       refuse(reason, "unexpected '%s'%s", peek(&words),
		      *peek(&words) == '-' ? ": options come before the operations" : "");
}
