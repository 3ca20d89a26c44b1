/* SPDX-License-Identifier: BSD-2-Clause */
/* Settings, commands and checks for the tests of faults. */
#include "faults.h"

#include <stdlib.h>
#include <unistd.h>

static const char *settings[4];
static size_t setting_count;

static void forget_settings(void)
{
	while (setting_count)
		unsetenv(settings[--setting_count]);
}

void use_setting(const char *name, const char *value)
{
	assert_true(setting_count < ARRAY_SIZE(settings));
	settings[setting_count++] = name;
	setenv(name, value, true);
	on_test_end(forget_settings);
}

const char *required_variable(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		fail_at(HERE, "%s is not set; the test's script sets it", name);
	return value;
}

void run_command_in(const char *variable)
{
	/* NOLINTNEXTLINE(cert-env33-c): the test's own script gives it. */
	assert_int_equal(system(required_variable(variable)), 0);
}

void leave_child_idle(void)
{
	meet();
	while (!is_parent)
		pause();
}

void expect_attempt_failed(const struct side *side)
{
	assert_int_not_equal(next_event(side->connect_evd).event_number,
			     DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_state(side, DAT_EP_STATE_DISCONNECTED);
	expect_no_event(side->connect_evd);
}

void expect_still_usable(void)
{
	const struct side active = with_new_ep(&client), passive = with_new_ep(&server);

	/* The test may have been dialling its twin. */
	assert_ok(dat_ia_query(server.ia, NULL, DAT_IA_FIELD_ALL, &ia_attr, 0, NULL));
	establish(&active, &passive, request_connection(&active, &server));
	exchange(&active, &passive);
	disconnect_sides(&active, &passive, DAT_CLOSE_GRACEFUL_FLAG);
}

DAT_DTO_COMPLETION_EVENT_DATA next_completion(DAT_EVD_HANDLE evd)
{
	return next_event(evd).event_data.dto_completion_event_data;
}

static void complete_one(struct stream *stream)
{
	const DAT_DTO_COMPLETION_EVENT_DATA done = next_completion(own->request_evd);

	assert_int_equal(done.user_cookie.as_64, stream->completed);
	if (done.status == DAT_DTO_SUCCESS)
		assert_int_equal(stream->succeeded++, stream->completed);
	stream->completed++;
}

void run_stream(struct stream *stream, size_t until)
{
	while (stream->completed < until) {
		const size_t offset = stream->posted * stream->block;

		if (stream->posted - stream->completed == DEFAULT_DEPTH ||
		    offset + stream->block > stream->near.size) {
			complete_one(stream);
			continue;
		}

		const DAT_RMR_TRIPLET remote = remote_part(&stream->far, offset, stream->block);
		DAT_LMR_TRIPLET local = local_part(&stream->near, offset, stream->block);

		assert_ok(try_post_iov(own, stream->operation, 1, &local, &remote, stream->posted++,
				       0));
	}
}

void drain_stream(struct stream *stream)
{
	while (stream->completed < stream->posted)
		complete_one(stream);
	expect_no_event(own->request_evd);
}
