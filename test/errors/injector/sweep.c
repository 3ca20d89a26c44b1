/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Chooses the call that fails, and checks what each run leaves behind. Each function is counted by
 * itself, so that the Nth call is much the same one however the threads interleave.
 */
#include "sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "ledger.h"

#define SECONDS_FOR_A_RUN 60
/* A wait spins on these for as long as it lasts, so they have no last call. */
#define MOST_POLLS 24

/* It is shared with the processes of sweep_afresh(). */
static struct plan {
	const struct call *_Atomic victim;
	atomic_uint ordinal;
	atomic_uint counts[MAX_CALLS];
	atomic_bool counting, struck;
	bool excused, measured;
	struct holdings usual;
} * plan;

bool is_due_to_fail(const struct call *call)
{
	if (!plan || !plan->counting || ++plan->counts[call->index] != plan->ordinal ||
	    call != plan->victim)
		return false;
	plan->struck = true;
	return true;
}

void begin_faults(void)
{
	plan->counting = true;
}

void end_faults(void)
{
	plan->counting = false;
}

void excuse_status(struct place place, const char *text, DAT_RETURN status)
{
	if (!plan->struck || plan->excused)
		check_return(place, text, status, DAT_SUCCESS, ~0U);
	check_return(place, text, status, DAT_INSUFFICIENT_RESOURCES, DAT_TYPE_MASK);
	plan->excused = true;
}

static bool exceeds(struct holdings held, struct holdings usual)
{
	return held.objects > usual.objects || held.descriptors > usual.descriptors ||
	       held.threads > usual.threads;
}

/* The reactor may still be ending a connection. */
static void expect_at_most(struct holdings usual)
{
	const uint64_t give_up = now() + (uint64_t)DEADLINE;
	struct holdings held;

	while (exceeds(held = ledger_count(), usual)) {
		if (now() > give_up) {
			ledger_print();
			fail_at(HERE, "leaked %zd objects, %zd descriptors and %zd threads",
				held.objects - usual.objects, held.descriptors - usual.descriptors,
				held.threads - usual.threads);
		}
		sleep_for(MILLISECONDS);
	}
}

static void run_here(scenario *run)
{
	bool succeeded = run();

	end_faults();
	if (!succeeded && plan->struck) {
		plan->victim = NULL;
		plan->excused = true;
		succeeded = run();
		end_faults();
	}
	if (!succeeded)
		fail_at(HERE, "a connection failed with no fault to excuse it");
	if (plan->measured) {
		expect_at_most(plan->usual);
		return;
	}
	sleep_for(QUIET);
	plan->usual = ledger_count();
	plan->measured = true;
}

static void run_in_child(scenario *run)
{
	if (!fork_child()) {
		run_here(run);
		exit(EXIT_SUCCESS);
	}
	expect_child_success();
}

static char current_fault[80];

static void name_the_fault(void)
{
	if (*current_fault)
		print_message("# that was with %s\n", current_fault);
	*current_fault = '\0';
	end_faults();
}

/* True if the run made that call. */
static bool try_fault(void (*launch)(scenario *), scenario *run, const struct call *victim,
		      unsigned int ordinal)
{
	snprintf(current_fault, sizeof(current_fault), "call %u of %s failing", ordinal,
		 victim ? victim->name : "nothing");
	for (size_t i = 0; i < call_count; i++)
		plan->counts[i] = 0;
	plan->victim = victim;
	plan->ordinal = ordinal;
	plan->struck = plan->excused = false;
	alarm(SECONDS_FOR_A_RUN);
	launch(run);
	*current_fault = '\0';
	return plan->struck;
}

static bool is_polled(const struct call *call)
{
	return !strcmp(call->name, "epoll_wait") || !strcmp(call->name, "recvfrom");
}

static void sweep_with(void (*launch)(scenario *), scenario *run, const char *function)
{
	bool called[MAX_CALLS] = {};
	const clock_t began = clock();
	unsigned int faults = 0;

	if (!plan)
		plan = mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);
	assert_ptr_not_equal(plan, MAP_FAILED);
	plan->measured = false;
	on_test_end(name_the_fault);
	redirect_imports();

	/* The second run finds whatever the first had to prepare, and shows that none of it leaks.
	 */
	try_fault(launch, run, NULL, 0);
	try_fault(launch, run, NULL, 0);
	for (size_t i = 0; i < call_count; i++)
		called[i] = plan->counts[i] && (!function || !strcmp(calls[i]->name, function));
	for (size_t i = 0; i < call_count; i++) {
		const unsigned int most = is_polled(calls[i]) ? MOST_POLLS : UINT32_MAX;

		for (unsigned int n = 1; called[i] && n <= most; n++) {
			if (!try_fault(launch, run, calls[i], n))
				break;
			faults++;
		}
	}
	print_message("# %u faults, in %ld ms of CPU\n", faults, (clock() - began) / MILLISECONDS);
	assert_true(faults > 0);
}

void sweep(scenario *run)
{
	sweep_with(run_here, run, NULL);
}

void sweep_afresh(scenario *run, const char *function)
{
	sweep_with(run_in_child, run, function);
}
