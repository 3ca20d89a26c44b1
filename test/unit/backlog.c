/* SPDX-License-Identifier: BSD-2-Clause */
/* An EVD's backlog keeps its order when it wraps and when it grows. */
#include "dapl/backlog.h"

#include "unit.h"

static void push(struct dapl_backlog *backlog, uint64_t number)
{
	dapl_backlog_end(backlog)->event_extension_data[0] = number;
	backlog->count++;
}

static void expect(struct dapl_backlog *backlog, uint64_t number)
{
	DAT_EVENT event;

	dapl_backlog_pop(backlog, &event);
	assert_int_equal(event.event_extension_data[0], number);
}

static void growing_while_wrapped_loses_nothing(DAPL_UNUSED void **state)
{
	struct dapl_backlog backlog = {};
	uint64_t pushed = 0, popped = 0;

	for (uint32_t capacity = 1; capacity < 20; capacity++) {
		assert_true(dapl_backlog_reserve(&backlog, capacity));
		push(&backlog, pushed++);
		for (uint32_t turn = 0; turn < capacity * 3 / 2; turn++) {
			expect(&backlog, popped++);
			push(&backlog, pushed++);
		}
		assert_int_equal(backlog.count, capacity);
	}
	while (popped < pushed)
		expect(&backlog, popped++);
	assert_int_equal(backlog.count, 0);
	free(backlog.events);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(growing_while_wrapped_loses_nothing) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
