/* SPDX-License-Identifier: BSD-2-Clause */
/* How two ends meet: DAPL_SOFT_LINK chooses the link, and dat_ep_query tells which one they got. */
#include <stdlib.h>
#include <unistd.h>

#include "process.h"
#include "twins.h"

/* Or "" if the endpoint names none. */
static const char *link_of(const struct side *side)
{
	const DAT_EP_ATTR attr = query_ep(side->ep).ep_attr;

	for (DAT_COUNT i = 0; i < attr.ep_provider_specific_count; i++)
		if (!strcmp(attr.ep_provider_specific[i].name, "DAT_SOFT_LINK"))
			return attr.ep_provider_specific[i].value;
	return "";
}

/* The attribute could lie, so ask the kernel what the process holds. */
static bool maps_a_segment(void)
{
	return count_mappings("dapl-soft") > 0;
}

static void choose(const char *passive, const char *active)
{
	const char *choice = is_parent ? passive : active;

	assert_int_equal(
		choice ? setenv("DAPL_SOFT_LINK", choice, true) : unsetenv("DAPL_SOFT_LINK"), 0);
}

static void expect_link(const char *passive, const char *active, const char *link)
{
	choose(passive, active);
	connect_twins();
	assert_string_equal(link_of(own), link);
	assert_int_equal(maps_a_segment(), !strcmp(link, "shm"));
}

static void expect_no_link(const char *passive, const char *active)
{
	DAT_CONN_QUAL qualifier;

	choose(passive, active);
	qualifier = open_twins();
	if (!is_parent) {
		start_connect(own, qualifier);
		expect_connection(own, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	}
	meet();
	expect_no_event(own->cr_evd);
	assert_string_equal(link_of(own), "");
}

#define AFRESH .settings = ""

TWIN_TEST(the_default_is_shared_memory, AFRESH, expect_link(NULL, NULL, "shm"))
TWIN_TEST(auto_prefers_shared_memory, AFRESH, expect_link("auto", "auto", "shm"))
TWIN_TEST(a_listener_can_insist_on_shm, AFRESH, expect_link("shm", "auto", "shm"))
TWIN_TEST(a_requester_can_insist_on_shm, AFRESH, expect_link("auto", "shm", "shm"))
TWIN_TEST(a_listener_can_insist_on_tcp, AFRESH, expect_link("tcp", "auto", "tcp"))
TWIN_TEST(a_requester_can_insist_on_tcp, AFRESH, expect_link("auto", "tcp", "tcp"))
TWIN_TEST(case_and_spaces_do_not_matter, AFRESH, expect_link(NULL, " TCP\r", "tcp"))
TWIN_TEST(shm_does_not_reach_tcp, AFRESH, expect_no_link("tcp", "shm"))
TWIN_TEST(tcp_does_not_reach_shm, AFRESH, expect_no_link("shm", "tcp"))

TEST(an_unknown_link_is_refused, .settings = "DAPL_SOFT_LINK=udp", .bare = true)
{
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	DAT_IA_HANDLE ia;
	DAT_RETURN opened;

	capture(STDERR_FILENO);
	opened = dat_ia_open(ia_name, 8, &async_evd, &ia);
	assert_non_null(
		strstr(captured(STDERR_FILENO), "DAPL_SOFT_LINK=udp: expected auto, shm or"));
	assert_error(opened, DAT_INVALID_PARAMETER);
}

TEST(only_a_connection_has_a_link, OVER_SHM)
{
	DAT_EP_ATTR attr;

	assert_string_equal(link_of(&client), "");
	connect_sides(&client, &server);
	assert_string_equal(link_of(&client), "shm");
	attr = query_ep(client.ep).ep_attr;
	disconnect_sides(&client, &server, DAT_CLOSE_GRACEFUL_FLAG);
	assert_ok(dat_ep_reset(client.ep));
	assert_string_equal(link_of(&client), "");

	/* Consumers make endpoints from the attributes of others. */
	replace_ep(&client, &attr);
	assert_string_equal(link_of(&client), "");
}

/* dtest's server, for one, hands out its address before it listens. */
TWIN_TEST_ON_BOTH_LINKS(a_listener_may_be_a_little_late)
{
	DAT_CONN_QUAL qualifier, unused;

	open_sides();
	qualifier = unused = unused_qualifier();
	swap_with_twin(is_parent ? &unused : &qualifier, sizeof(qualifier));
	if (is_parent) {
		sleep_for(QUIET);
		assert_ok(dat_psp_create(own->ia, qualifier, own->cr_evd, DAT_PSP_CONSUMER_FLAG,
					 &own->psp));
	}
	connect_twin_eps(own, qualifier);
}
