/* SPDX-License-Identifier: BSD-2-Clause */
/* The server's side of a sweep: accepts its connections, and serves batches until the last. */
#include "dapltest/sweep.h"

static bool accept_links(struct sweep *sweep, struct listener *listener)
{
	if (!target_accept(&sweep->target, listener, &sweep->buffer) ||
	    !listener_accept(listener, &sweep->data))
		return false;

	while (sweep->idle_count < sweep->command->idle_connections) {
		struct link *link = sweep_add_idle(sweep);

		if (!link || !listener_accept(listener, link))
			return false;
	}
	listener_close(listener);
	return true;
}

static bool serve_batches(struct sweep *sweep)
{
	struct batch batch;

	while (session_running(sweep->session) && target_await(&sweep->target, &batch)) {
		if (batch.kind == BATCH_END)
			return true;
		if (!sweep_serve_batch(sweep, batch))
			break;
	}
	return false;
}

bool sweep_server(struct control *control, struct listener *listener, const struct command *command)
{
	struct session *session = &control->session;
	struct sweep sweep = { 0 };

	/* Pinned first, so that the buffer lies in that CPU's memory. */
	bool passed = session_pin(session, command->server_cpu) &&
		      sweep_open(&sweep, session, command) && listener_open(listener, 1, NULL) &&
		      control_answer(control) && accept_links(&sweep, listener) &&
		      serve_batches(&sweep);

	sweep_close(&sweep);
	return passed;
}
