/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A link that is cut and mended. The two cases run at once on two hosts: one takes its port down,
 * and the other hears only silence. They keep in step through files in TEST_SHARED.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "faults.h"

#define QUALIFIER 21000
#define PEER_TIMEOUT "3"
/* Enough for the other host to start. */
#define PATIENCE (40 * SECONDS)

static bool cuts, is_cut;
static struct sockaddr_in6 listener;

static const char *path_of(const char *step, bool of_cutter)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/link-%s-%s-%d", required_variable("TEST_SHARED"), ia_name,
		 step, of_cutter);
	return path;
}

static void meet_at(const char *step)
{
	const uint64_t give_up = now() + (uint64_t)PATIENCE;

	assert_int_equal(close(open(path_of(step, cuts), O_CREAT | O_CLOEXEC, 0600)), 0);
	while (access(path_of(step, !cuts), F_OK)) {
		if (now() > give_up)
			fail_at(HERE, "the other host did not come to '%s'", step);
		sleep_for(20 * MILLISECONDS);
	}
}

static void listen_and_tell(void)
{
	int file;

	if (cuts) {
		meet_at("listening");
		file = open(path_of("address", false), O_RDONLY | O_CLOEXEC);
		assert_int_equal(read(file, &listener, sizeof(listener)), address_size());
		close(file);
		return;
	}
	assert_ok(dat_psp_create(server.ia, QUALIFIER, server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				 &server.psp));
	file = open(path_of("address", false), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	assert_int_equal(write(file, ia_attr.ia_address_ptr, address_size()), address_size());
	close(file);
	meet_at("listening");
}

static void mend(void)
{
	if (is_cut)
		run_command_in("TEST_MEND");
	is_cut = false;
}

/* Each has its own EVDs, because their events come in no particular order. */
static struct side connect_one(void)
{
	struct side side = server;

	side.connect_evd = new_evd(&side, 8, DAT_EVD_CONNECTION_FLAG);
	side.request_evd = side.recv_evd = new_evd(&side, 64, DAT_EVD_DTO_FLAG);
	side = with_new_ep(&side);
	post(&side, DAT_DTO_RECEIVE, 0, 8);
	if (cuts) {
		assert_ok(dat_ep_connect(side.ep, (DAT_IA_ADDRESS_PTR)&listener, QUALIFIER,
					 DEADLINE, 0, NULL, DAT_QOS_BEST_EFFORT,
					 DAT_CONNECT_DEFAULT_FLAG));
	} else {
		assert_ok(dat_cr_accept(next_request(&side), side.ep, 0, NULL));
	}
	expect_connection(&side, DAT_CONNECTION_EVENT_ESTABLISHED);
	return side;
}

/* By the library itself: nobody polls. On CMA, the kernel makes the tries last about 8 s. */
static void expect_noticed(const struct side *side)
{
	const uint64_t give_up = now() + (uint64_t)DEADLINE * (is_provider("CMA") ? 2 : 1);

	while (query_ep(side->ep).ep_state == DAT_EP_STATE_CONNECTED && now() < give_up)
		sleep_for(20 * MILLISECONDS);
	expect_state(side, DAT_EP_STATE_DISCONNECTED);
}

static void expect_loss(const struct side *side, int transfers)
{
	for (int i = 0; i < transfers; i++)
		assert_int_not_equal(next_completion(side->request_evd).status, DAT_DTO_SUCCESS);
	expect_connection(side, DAT_CONNECTION_EVENT_BROKEN);
}

static void lose_and_regain(void)
{
	struct side idle, busy, later;

	use_setting("DAPL_PEER_TIMEOUT_S", PEER_TIMEOUT);
	open_sides();
	listen_and_tell();
	idle = connect_one();
	busy = connect_one();
	meet_at("connected");
	on_test_end(mend);
	is_cut = cuts;
	if (cuts)
		run_command_in("TEST_CUT");
	meet_at("cut");
	if (cuts && !is_provider("SOFT"))
		expect_event(server.async_evd, DAT_ASYNC_ERROR_IA_CATASTROPHIC);

	post(&busy, DAT_DTO_SEND, 1, 8);
	expect_noticed(&idle);
	expect_noticed(&busy);
	expect_loss(&idle, 1);
	expect_loss(&busy, 2);
	meet_at("noticed");

	mend();
	meet_at("mended");
	/* The kernel's own queue pair for CM messages stays in error. */
	if (is_provider("CMA") && is_soft_roce())
		return;
	later = connect_one();
	post(&later, DAT_DTO_SEND, 1, 8);
	for (int i = 0; i < 2; i++)
		assert_int_equal(next_completion(later.request_evd).status, DAT_DTO_SUCCESS);
	meet_at("done");
}

TEST(our_port_goes_down, .bare = true)
{
	cuts = true;
	lose_and_regain();
}

TEST(the_other_host_falls_silent, .bare = true)
{
	lose_and_regain();
}
