/* SPDX-License-Identifier: BSD-2-Clause */
/* What a peer does on two connections is reported in the order in which it did it. */
#include <unistd.h>

#include "iwarp_peer.h"

/* The provider is in this process. */
static int other_end_of(int socket)
{
	struct sockaddr_in ours = { 0 }, found = { 0 };

	assert_int_equal(getsockname(socket, &ours, &(socklen_t){ sizeof(ours) }), 0);
	for (int fd = 0; fd < getdtablesize(); fd++)
		if (getpeername(fd, &found, &(socklen_t){ sizeof(found) }) == 0 &&
		    memcmp(&found, &ours, sizeof(ours)) == 0)
			return fd;
	fail_at(HERE, "the provider has no such socket");
}

/* Input that is shorter than this can be read, but wakes nobody. */
static void set_low_watermark(int socket, int bytes)
{
	assert_int_equal(setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes)), 0);
}

/* dtestcm's server counts on it. The watermark stands for a thread that has yet to look. */
TEST(a_disconnect_does_not_overtake_the_confirmation_of_another_connection)
{
	connect_to_server(0);

	const struct side first = victim;
	const int first_socket = dup(raw_socket);

	dial_server();
	send_request(ENHANCED, 2, DEPTHS, 4);
	assert_ok(dat_cr_accept(next_request(&server), victim.ep, 0, NULL));
	receive_mpa(REPLY_KEY);
	set_low_watermark(other_end_of(raw_socket), KIB);
	send_frame(tagged_frame(WRITE, 0, 0, NULL, 0));
	expect_no_event(server.connect_evd);

	close(first_socket);
	expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED);
	expect_connection(&first, DAT_CONNECTION_EVENT_DISCONNECTED);
}
