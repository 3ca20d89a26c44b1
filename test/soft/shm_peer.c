/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes a segment, and hands it to the provider over its Unix socket. */
#include "shm_peer.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/un.h>
#include <unistd.h>

#define SEGMENT_SIZE 692224

static int segment_memfd;

int make_memfd(off_t size, int seals)
{
	const int memfd = memfd_create("peer", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	assert_int_equal(ftruncate(memfd, size), 0);
	assert_int_equal(fcntl(memfd, F_ADD_SEALS, seals), 0);
	return memfd;
}

static void dial_server(void)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	int length;

	new_victim();
	length = snprintf(name.sun_path + 1, sizeof(name.sun_path) - 1,
			  "dapl-soft-1/%u/127.0.0.1:%ju", geteuid(), (uintmax_t)server.qualifier);
	use_socket(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
	assert_int_equal(connect(raw_socket, (const struct sockaddr *)&name,
				 offsetof(struct sockaddr_un, sun_path) + 1 + length),
			 0);
}

void send_descriptor(int descriptor)
{
	struct mpa request = make_mpa(REQUEST_KEY, ENHANCED, 2, DEPTHS, 4);
	struct iovec vector = { &request, size_of_mpa(&request) };
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(int))];
	} control = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	const struct msghdr message = { .msg_iov = &vector,
					.msg_iovlen = 1,
					.msg_control = &control,
					.msg_controllen = descriptor < 0 ? 0 : sizeof(control) };

	dial_server();
	memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(descriptor));
	assert_int_equal(sendmsg(raw_socket, &message, MSG_NOSIGNAL), vector.iov_len);
	close(descriptor);
}

void *new_segment(void)
{
	void *segment;

	segment_memfd = make_memfd(SEGMENT_SIZE, SEALED);
	segment = mmap(NULL, SEGMENT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, segment_memfd, 0);
	assert_ptr_not_equal(segment, MAP_FAILED);
	return segment;
}

void connect_with_segment(void)
{
	send_descriptor(segment_memfd);
	assert_ok(dat_cr_accept(next_request(&server), victim.ep, 0, NULL));
	assert_false(receive_mpa(REPLY_KEY).flags & REJECTED);
	ring();
	expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED);
}

void ring(void)
{
	send(raw_socket, "", 1, MSG_NOSIGNAL);
}
