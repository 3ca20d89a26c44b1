/* SPDX-License-Identifier: BSD-2-Clause */
/* Event dispatchers as queues: length, order, resizing and overflow. */
#include "fixture/iwarp.h"

/* An EVD that also takes completions is built differently. */
static const DAT_EVD_FLAGS kinds[] = { DAT_EVD_SOFTWARE_FLAG,
				       DAT_EVD_SOFTWARE_FLAG | DAT_EVD_DTO_FLAG };

static DAT_COUNT fill_up(DAT_EVD_HANDLE evd)
{
	const DAT_COUNT length = query_evd(evd).evd_qlen;

	for (DAT_COUNT i = 0; i < length; i++)
		assert_ok(try_signal(evd, (uintptr_t)i));
	return length;
}

static void drain(DAT_EVD_HANDLE evd, DAT_COUNT count)
{
	DAT_EVENT event;

	for (DAT_COUNT i = 0; i < count; i++)
		expect_signal(evd, (uintptr_t)i);
	assert_error(dat_evd_dequeue(evd, &event), DAT_QUEUE_EMPTY);
}

TEST(it_reports_its_parameters)
{
	const DAT_EVD_FLAGS flags = DAT_EVD_DTO_FLAG | DAT_EVD_RMR_BIND_FLAG;
	DAT_EVD_HANDLE evd = new_evd(&client, 100, flags);
	const DAT_EVD_PARAM param = query_evd(evd);

	assert_ptr_equal(param.ia_handle, client.ia);
	assert_null(param.cno_handle);
	assert_int_equal(param.evd_flags, flags);
	assert_in_range(param.evd_qlen, 100, ia_attr.max_evd_qlen);
	assert_int_equal(param.evd_state & 0xf, DAT_EVD_STATE_ENABLED | DAT_EVD_STATE_WAITABLE);
	assert_ok(dat_evd_disable(evd));
	assert_ok(dat_evd_set_unwaitable(evd));
	assert_int_equal(query_evd(evd).evd_state & 0xf,
			 DAT_EVD_STATE_DISABLED | DAT_EVD_STATE_UNWAITABLE);
}

TEST(bad_lengths_are_refused)
{
	DAT_EVD_HANDLE evd;

	assert_error(dat_evd_create(client.ia, 0, NULL, DAT_EVD_DTO_FLAG, &evd),
		     DAT_INVALID_PARAMETER);
	assert_int_not_equal(
		dat_evd_create(client.ia, ia_attr.max_evd_qlen + 1, NULL, DAT_EVD_DTO_FLAG, &evd),
		DAT_SUCCESS);
	assert_error(dat_evd_resize(client.recv_evd, -1), DAT_INVALID_PARAMETER);
	assert_int_not_equal(dat_evd_resize(client.recv_evd, ia_attr.max_evd_qlen + 1),
			     DAT_SUCCESS);
	connect_sides(&client, &server);
	exchange(&client, &server);
}

TEST(one_in_use_is_not_freed)
{
	const DAT_RETURN in_use = ERROR_CODE(DAT_INVALID_STATE, DAT_INVALID_STATE_EVD_IN_USE);

	assert_code(dat_evd_free(client.recv_evd), in_use);
	assert_code(dat_evd_free(client.request_evd), in_use);
	assert_code(dat_evd_free(client.connect_evd), in_use);
	connect_sides(&client, &server);
	exchange(&client, &server);
}

/* A DTO EVD's codes lack the error class, and consumers compare with ==. */
TEST(an_empty_one_gives_the_original_codes)
{
	DAT_EVENT event;

	assert_code(dat_evd_dequeue(client.recv_evd, &event), DAT_QUEUE_EMPTY);
	assert_code(dat_evd_dequeue(client.connect_evd, &event), ERROR_CODE(DAT_QUEUE_EMPTY, 0));
	for (DAT_TIMEOUT timeout = 0; timeout <= MILLISECONDS; timeout += MILLISECONDS) {
		assert_code(try_wait(client.recv_evd, timeout, &event), DAT_TIMEOUT_EXPIRED);
		assert_code(try_wait(client.connect_evd, timeout, &event),
			    ERROR_CODE(DAT_TIMEOUT_EXPIRED, 0));
	}
}

TEST(it_holds_as_many_software_events_as_it_says)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		DAT_EVD_HANDLE evd = new_evd(&client, 5, kinds[i]);

		for (int round = 0; round < 3; round++) {
			const DAT_COUNT length = fill_up(evd);

			assert_error(try_signal(evd, 999), DAT_QUEUE_FULL);
			drain(evd, length);
		}
	}
}

TEST(only_software_events_can_be_posted)
{
	const DAT_EVENT forged = { .event_number = DAT_CONNECTION_EVENT_ESTABLISHED };
	DAT_EVD_HANDLE evd = new_evd(&client, 4, DAT_EVD_SOFTWARE_FLAG);

	assert_error(dat_evd_post_se(evd, &forged), DAT_INVALID_PARAMETER);
	assert_error(dat_evd_post_se(evd, NULL), DAT_INVALID_PARAMETER);
	drain(evd, 0);
}

TEST(a_resize_keeps_the_events_in_order)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		DAT_EVD_HANDLE evd = new_evd(&client, 8, kinds[i]);
		DAT_COUNT length;

		/* So that the events wrap around the end of a ring. */
		assert_ok(try_signal(evd, 0));
		drain(evd, 1);
		length = fill_up(evd);
		assert_error(dat_evd_resize(evd, 2), DAT_INVALID_STATE);
		if (is_siw() && (kinds[i] & DAT_EVD_DTO_FLAG)) {
			assert_error(dat_evd_resize(evd, 100), DAT_MODEL_NOT_SUPPORTED);
			drain(evd, length);
			continue;
		}
		assert_ok(dat_evd_resize(evd, 100));
		assert_true(query_evd(evd).evd_qlen >= 100);
		drain(evd, length);
		drain(evd, fill_up(evd));
		assert_ok(dat_evd_resize(evd, 2));
		drain(evd, fill_up(evd));
	}
	assert_ok(dat_evd_resize(client.async_evd, 64));
	assert_true(query_evd(client.async_evd).evd_qlen >= 64);
}

static void send_messages(uint64_t first, uint64_t end)
{
	for (uint64_t id = first; id < end; id++) {
		post(&server, DAT_DTO_RECEIVE, id, 8);
		post(&client, DAT_DTO_SEND, id, 8);
		expect_done(&client, DAT_DTO_SEND, id, 8);
	}
}

TEST(a_dto_evd_grows_under_a_live_connection)
{
	skip_unless(!is_siw(), "siw cannot resize a completion queue");
	server.recv_evd = new_evd(&server, 4, DAT_EVD_DTO_FLAG);
	set_depths(&server, 64, 4);
	connect_sides(&client, &server);
	send_messages(0, 3);
	assert_ok(dat_evd_resize(server.recv_evd, 714));
	assert_true(query_evd(server.recv_evd).evd_qlen >= 714);
	send_messages(3, 64);
	for (uint64_t id = 0; id < 64; id++)
		expect_done(&server, DAT_DTO_RECEIVE, id, 8);
	expect_no_event(server.async_evd);
}

TEST(one_evd_takes_both_queues_and_software_events)
{
	client.recv_evd = client.request_evd = new_evd(&client, 8, kinds[1]);
	replace_ep(&client, NULL);
	connect_sides(&client, &server);
	assert_ok(try_signal(client.recv_evd, 7));
	expect_signal(client.recv_evd, 7);
	exchange(&client, &server);
}

static void expect_overflow_naming(DAT_HANDLE handle)
{
	const DAT_ASYNCH_ERROR_EVENT_DATA error =
		expect_event(client.async_evd, DAT_ASYNC_ERROR_EVD_OVERFLOW)
			.event_data.asynch_error_event_data;

	assert_ptr_equal(error.dat_handle, handle);
}

static DAT_COUNT use_full_connect_evd(void)
{
	client.connect_evd = new_evd(&client, 2, DAT_EVD_CONNECTION_FLAG | DAT_EVD_SOFTWARE_FLAG);
	replace_ep(&client, NULL);
	return fill_up(client.connect_evd);
}

static void lose_a_connection_event(void)
{
	assert_ok(dat_cr_reject(request_connection(&client, &server), 0, NULL));
	eventually(query_ep(client.ep).ep_state == DAT_EP_STATE_DISCONNECTED);
	assert_ok(dat_ep_reset(client.ep));
}

TEST(an_overflow_is_reported_to_its_own_ia)
{
	const DAT_COUNT length = use_full_connect_evd();

	lose_a_connection_event();
	expect_overflow_naming(client.ia);
	expect_no_event(server.async_evd);
	drain(client.connect_evd, length);
	connect_sides(&client, &server);
}

TEST(an_overflow_is_reported_after_another_ia_has_closed)
{
	struct side third;

	open_ia(&third);
	close_ia(&third, DAT_CLOSE_GRACEFUL_FLAG);
	use_full_connect_evd();
	lose_a_connection_event();
	expect_overflow_naming(client.ia);
}

TEST(a_full_async_evd_stops_nothing_else)
{
	const DAT_COUNT length = use_full_connect_evd();

	for (DAT_COUNT i = query_evd(client.async_evd).evd_qlen + 2; i; i--)
		lose_a_connection_event();
	drain(client.connect_evd, length);
	connect_sides(&client, &server);
	exchange(&client, &server);
}

/* Takes the next completion, and tells whether all have come or their loss has been reported. */
static bool all_arrived_or_overflowed(uint64_t *arrived, uint64_t count)
{
	DAT_EVENT event;

	if (dat_evd_dequeue(client.async_evd, &event) == DAT_SUCCESS &&
	    event.event_number == DAT_ASYNC_ERROR_EVD_OVERFLOW) {
		assert_ptr_equal(event.event_data.asynch_error_event_data.dat_handle,
				 client.recv_evd);
		return true;
	}
	if (dat_evd_dequeue(client.recv_evd, &event) == DAT_SUCCESS)
		++*arrived;
	return *arrived == count;
}

TEST(too_many_completions_are_never_lost_in_silence)
{
	uint64_t count, arrived = 0;

	client.recv_evd = new_evd(&client, 2, DAT_EVD_DTO_FLAG);
	count = (uint64_t)query_evd(client.recv_evd).evd_qlen + 2;
	set_depths(&client, (DAT_COUNT)count, 1);
	set_depths(&server, 1, (DAT_COUNT)count);
	connect_sides(&client, &server);
	for (uint64_t id = 0; id < count; id++)
		post(&client, DAT_DTO_RECEIVE, id, 8);
	for (uint64_t id = 0; id < count; id++)
		post(&server, DAT_DTO_SEND, id, 8);
	sleep_for(4 * QUIET);
	eventually(all_arrived_or_overflowed(&arrived, count));
}
