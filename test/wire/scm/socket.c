/* SPDX-License-Identifier: BSD-2-Clause */
/* The TCP half of the socket-CM peer. It dials and binds the IA's own address alone. */
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "socket_peer.h"

static int sockets[128];
static size_t socket_count;

static void close_sockets(void)
{
	while (socket_count)
		close(sockets[--socket_count]);
}

static int keep(int socket)
{
	const int on = 1;

	assert_true(socket >= 0 && socket_count < ARRAY_SIZE(sockets));
	on_test_end(close_sockets);
	setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	return sockets[socket_count++] = socket;
}

static struct sockaddr_in address_for(DAT_CONN_QUAL qualifier)
{
	struct sockaddr_in address = *(const struct sockaddr_in *)ia_attr.ia_address_ptr;

	address.sin_port = htons((uint16_t)(qualifier + PORT_OFFSET));
	return address;
}

int dial(DAT_CONN_QUAL qualifier)
{
	const struct sockaddr_in address = address_for(qualifier);
	const int dialled = keep(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));

	assert_int_equal(connect(dialled, (const struct sockaddr *)&address, sizeof(address)), 0);
	return dialled;
}

int listen_for(DAT_CONN_QUAL qualifier)
{
	const struct sockaddr_in address = address_for(qualifier);
	const int listener = keep(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));

	assert_int_equal(bind(listener, (const struct sockaddr *)&address, sizeof(address)), 0);
	assert_int_equal(listen(listener, 8), 0);
	return listener;
}

int answer(int listener)
{
	assert_true(becomes_readable(listener, DEADLINE));
	return keep(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
}

void hang_up(int socket)
{
	for (size_t i = 0; i < socket_count; i++)
		if (sockets[i] == socket)
			sockets[i] = sockets[--socket_count];
	close(socket);
}

void hang_up_with_reset(int socket)
{
	const struct linger at_once = { .l_onoff = true };

	assert_int_equal(setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once)), 0);
	hang_up(socket);
}

void send_bytes(int socket, const void *bytes, size_t size)
{
	assert_int_equal(send(socket, bytes, size, MSG_NOSIGNAL), size);
}

void send_message(int socket, const struct message *message)
{
	send_bytes(socket, message->bytes, message->size);
}

/* Cuts inside the version, the op, the length, and on both sides of the header's end. */
void send_in_pieces(int socket, const void *bytes, size_t size)
{
	static const size_t cuts[] = { 1, 3, 17, HEADER_SIZE - 1, HEADER_SIZE, HEADER_SIZE + 1 };
	size_t sent = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cuts) && cuts[i] < size; i++) {
		send_bytes(socket, (const char *)bytes + sent, cuts[i] - sent);
		sent = cuts[i];
		sleep_for(QUIET / 2);
	}
	send_bytes(socket, (const char *)bytes + sent, size - sent);
}

/* A reset counts as the end of file. */
struct message receive(int socket)
{
	struct message message = { 0 };
	ssize_t size;

	assert_true(becomes_readable(socket, DEADLINE));
	size = recv(socket, message.bytes, sizeof(message.bytes), 0);
	assert_true(size >= 0 || errno == ECONNRESET);
	message.size = size < 0 ? 0 : (size_t)size;
	return message;
}

void expect_bytes(int socket, const void *bytes, size_t size)
{
	const struct message message = receive(socket);

	assert_int_equal(message.size, size);
	assert_memory_equal(message.bytes, bytes, size);
}

void expect_silence(int socket)
{
	assert_false(becomes_readable(socket, QUIET));
}

void expect_eof(int socket)
{
	assert_int_equal(receive(socket).size, 0);
}

void expect_dropped(int socket)
{
	const struct message last = receive(socket);

	if (!last.size)
		return;
	if (last.size == HEADER_SIZE)
		assert_int_equal(last.bytes[AT_OP + 1], REJ_CM);
	else
		assert_memory_equal(last.bytes, DISCONNECT_BYTES, sizeof(DISCONNECT_BYTES));
	expect_eof(socket);
}
