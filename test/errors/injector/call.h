/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Stands between our libraries and a function that they import. Only their own calls pass through
 * here: not the test's, and not those that libc and rdma-core make inside.
 */
#ifndef TEST_CALL_H
#define TEST_CALL_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every argument and result is an integer or a pointer, so one type of function passes any on. */
typedef intptr_t word;
typedef word any_function(word, ...);

struct call {
	const char *name;
	word (*stand_in)(word, word, word, word, word, word, word);
	any_function *real;
	size_t index;

	/* The result and errno of a failure. With both 0, the function cannot fail. */
	word failure;
	int error;
	/* A release has its effect, whatever it reports. Otherwise a leak would be nobody's fault.
	 */
	bool releases;
	/* Likewise, but at the thread's next call, as the caller may still read the object. */
	bool releases_late;
	/* May change the arguments, or name another call to stand for this one. */
	struct call *(*before)(struct call *call, word *arguments);
	/* Runs if the real function did. */
	void (*after)(const struct call *call, const word *arguments, word result);
};

#define MAX_CALLS 160

extern struct call *calls[MAX_CALLS];
extern size_t call_count;

void call_register(struct call *call);
word call_intercept(struct call *call, word *arguments);
/* Points the imports of each of our libraries that is loaded at the stand-ins. */
void redirect_imports(void);

/* CALL(function[, .member = value...]) defines function_call. */
#define CALL(function, ...) \
	static struct call function##_call; \
	static word function##_stand_in(word a, word b, word c, word d, word e, word f, word g) \
	{ \
		return call_intercept(&function##_call, (word[]){ a, b, c, d, e, f, g }); \
	} \
	__attribute__((constructor)) static void register_##function(void) \
	{ \
		call_register(&function##_call); \
	} \
	static struct call function##_call = { .name = #function, \
					       .stand_in = function##_stand_in, \
					       __VA_ARGS__ }

/* The three conventions for a failure. */
#define NULL_WITH(number) .failure = 0, .error = (number)
#define MINUS_ONE_WITH(number) .failure = -1, .error = (number)
#define RETURNS(number) .failure = (number), .error = (number)

#endif
