/* SPDX-License-Identifier: BSD-2-Clause */
/* Passes a call on, or fails it. */
#include "call.h"

#include <stdlib.h>

#include "sweep.h"

struct call *calls[MAX_CALLS];
size_t call_count;

void call_register(struct call *call)
{
	if (call_count == MAX_CALLS)
		abort();
	call->index = call_count;
	calls[call_count++] = call;
}

static _Thread_local struct release {
	any_function *function;
	word object;
} overdue;

static void release_overdue(void)
{
	const struct release release = overdue;
	const int error = errno;

	overdue.function = NULL;
	if (release.function)
		release.function(release.object);
	errno = error;
}

word call_intercept(struct call *call, word *arguments)
{
	any_function *const real = call->real;
	const word *const a = arguments;
	word result = 0;

	release_overdue();
	if (call->before)
		call = call->before(call, arguments);
	if (!call)
		return 0;

	const bool fails = (call->failure || call->error) && is_due_to_fail(call);

	if (!fails || call->releases) {
		result = real(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);

		const int error = errno;

		if (call->after)
			call->after(call, arguments, fails ? call->failure : result);
		errno = error;
	}
	if (!fails)
		return result;
	if (call->releases_late)
		overdue = (struct release){ real, a[0] };
	errno = call->error;
	return call->failure;
}
