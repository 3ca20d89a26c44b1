/* SPDX-License-Identifier: BSD-2-Clause */
/* Bounds how long a caller may hold a descriptor without asking for anything. */
#include "dapl/callers.h"

#include "dapl/log.h"

/* An honest caller sends its request as soon as it has connected. */
enum {
	SLOW_SECONDS = 2
};

static void time_out(struct dapl_timer *timer)
{
	dapl_caller_drop(container_of(timer, struct dapl_caller, timer), "no request came in time");
}

void dapl_caller_add(struct dapl_callers *callers, struct dapl_caller *caller,
		     struct dapl_connection *connection)
{
	struct dapl_device *const device = callers->device;

	*caller = (struct dapl_caller){ .callers = callers,
					.connection = connection,
					.timer.expired = time_out,
					.arrival = dapl_now() };
	LIST_INSERT_HEAD(&callers->list, caller, link);
	dapl_reactor_start_timer(&device->reactor, &caller->timer,
				 caller->arrival +
					 device->settings.handshake_timeout_ms * DAPL_MILLISECOND);
}

void dapl_caller_remove(struct dapl_caller *caller)
{
	LIST_REMOVE(caller, link);
	dapl_reactor_stop_timer(&caller->callers->device->reactor, &caller->timer);
}

void dapl_caller_drop(struct dapl_caller *caller, const char *reason)
{
	dapl_log(DAPL_LOG_CM, "dropped a caller from %s: %s",
		 dapl_address_text(&caller->connection->peer).text, reason);
	dapl_caller_remove(caller);
	dapl_cm_release(caller->connection);
}

static void drop_older(struct dapl_callers *callers, uint64_t age, const char *reason)
{
	const uint64_t now = dapl_now();

	for (struct dapl_caller *caller = LIST_FIRST(&callers->list), *next; caller;
	     caller = next) {
		next = LIST_NEXT(caller, link);
		if (now - caller->arrival >= age)
			dapl_caller_drop(caller, reason);
	}
}

void dapl_callers_drop_slow(struct dapl_callers *callers)
{
	drop_older(callers, SLOW_SECONDS * DAPL_SECOND, "it is slow, and descriptors are short");
}

void dapl_callers_drop_all(struct dapl_callers *callers)
{
	drop_older(callers, 0, "the service point was freed");
}
