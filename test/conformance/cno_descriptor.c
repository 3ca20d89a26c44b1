/* SPDX-License-Identifier: BSD-2-Clause */
/* A CNO whose descriptor the consumer polls in a loop of its own. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "fixture/fixture.h"

static DAT_CNO_HANDLE cno;
static DAT_FD descriptor;
static int epoll_set;

static void open_cno(void)
{
	assert_ok(dat_cno_fd_create(server.ia, &descriptor, &cno));
}

static DAT_EVD_HANDLE attached(DAT_EVD_HANDLE evd)
{
	assert_ok(dat_evd_modify_cno(evd, cno));
	return evd;
}

static bool is_readable_within(unsigned int timeout)
{
	struct pollfd watch = { .fd = descriptor, .events = POLLIN };

	return poll(&watch, 1, (int)(timeout / MILLISECONDS)) == 1 && watch.revents == POLLIN;
}

static void expect_trigger(DAT_EVD_HANDLE expected)
{
	DAT_EVD_HANDLE evd;

	assert_true(is_readable_within(DEADLINE));
	assert_ok(dat_cno_trigger(cno, &evd));
	assert_ptr_equal(evd, expected);
}

static void expect_silence(void)
{
	DAT_EVD_HANDLE evd = cno;

	assert_false(is_readable_within(QUIET));
	assert_code(dat_cno_trigger(cno, &evd), DAT_QUEUE_EMPTY);
	assert_null(evd);
}

static void ignore(__attribute__((unused)) DAT_PVOID data,
		   __attribute__((unused)) DAT_EVD_HANDLE evd)
{
}

TEST(the_cno_owns_it)
{
	DAT_CNO_PARAM param;
	DAT_EVD_HANDLE evd;

	assert_error(dat_cno_fd_create(server.ia, NULL, &cno), DAT_INVALID_PARAMETER);
	assert_error(dat_cno_fd_create(server.ia, &descriptor, NULL), DAT_INVALID_PARAMETER);
	assert_error(dat_cno_fd_create(server.pz, &descriptor, &cno), DAT_INVALID_HANDLE);
	open_cno();
	assert_int_equal(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
	assert_error(dat_cno_modify_agent(cno, (DAT_OS_WAIT_PROXY_AGENT){ NULL, ignore }),
		     DAT_INVALID_PARAMETER);
	assert_ok(dat_cno_query(cno, DAT_CNO_FIELD_ALL, &param));
	assert_int_equal(param.proxy_type, DAT_PROXY_TYPE_FD);
	assert_int_equal(param.proxy.fd, descriptor);
	assert_error(dat_cno_trigger(cno, NULL), DAT_INVALID_PARAMETER);
	assert_ok(dat_cno_free(cno));
	assert_int_equal(fcntl(descriptor, F_GETFD), -1);
	assert_error(dat_cno_trigger(cno, &evd), DAT_INVALID_HANDLE);
}

TEST(it_is_readable_until_every_evd_is_taken)
{
	open_cno();

	DAT_EVD_HANDLE first = attached(new_evd(&server, 4, DAT_EVD_SOFTWARE_FLAG));
	DAT_EVD_HANDLE second = attached(new_evd(&server, 4, DAT_EVD_SOFTWARE_FLAG));

	expect_silence();
	assert_ok(try_signal(first, 1));
	assert_ok(try_signal(second, 2));
	assert_ok(try_signal(first, 3));
	expect_trigger(first);
	expect_trigger(second);
	expect_silence();

	assert_ok(try_signal(second, 4));
	assert_ok(dat_evd_free(second));
	expect_silence();
}

TEST(reading_it_loses_nothing)
{
	uint64_t rings;

	open_cno();

	DAT_EVD_HANDLE evd = attached(new_evd(&server, 4, DAT_EVD_SOFTWARE_FLAG));

	assert_ok(try_signal(evd, 1));
	assert_int_equal(read(descriptor, &rings, sizeof(rings)), sizeof(rings));
	assert_ok(try_signal(evd, 2));
	expect_trigger(evd);
	expect_silence();
}

TEST(a_connection_request_makes_it_readable)
{
	open_cno();
	attached(server.cr_evd);
	start_connect(&client, listen_on(&server));
	expect_trigger(server.cr_evd);
	establish(&client, &server, next_request(&server));
}

static void close_epoll_set(void)
{
	close(epoll_set);
}

/* One turn of a consumer's loop. Returns how many messages it found. */
static unsigned int serve(void)
{
	struct epoll_event ready;
	unsigned int messages = 0;
	DAT_EVD_HANDLE evd;
	DAT_EVENT event;

	assert_int_equal(epoll_wait(epoll_set, &ready, 1, DEADLINE / MILLISECONDS), 1);
	while (dat_cno_trigger(cno, &evd) == DAT_SUCCESS)
		for (; dat_evd_dequeue(evd, &event) == DAT_SUCCESS; messages++)
			assert_int_equal(event.event_data.dto_completion_event_data.status,
					 DAT_DTO_SUCCESS);
	return messages;
}

/* Between the send and the wake-up, no thread of the consumer's is in the library. */
TEST(an_edge_triggered_loop_sees_every_message)
{
	struct epoll_event edges = { .events = EPOLLIN | EPOLLET };

	open_cno();
	attached(server.recv_evd);
	connect_sides(&client, &server);
	epoll_set = epoll_create1(EPOLL_CLOEXEC);
	on_test_end(close_epoll_set);
	assert_int_equal(epoll_ctl(epoll_set, EPOLL_CTL_ADD, descriptor, &edges), 0);

	for (uint64_t id = 0; id < 100; id++) {
		unsigned int messages = 0;

		post(&server, DAT_DTO_RECEIVE, id, 8);
		post(&client, DAT_DTO_SEND, id, 8);
		while (!messages)
			messages = serve();
		assert_int_equal(messages, 1);
		expect_done(&client, DAT_DTO_SEND, id, 8);
	}
	expect_idle();
}
