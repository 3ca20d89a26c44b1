/* SPDX-License-Identifier: BSD-2-Clause */
/* The socket and handshake of a hand-made peer, and checks on what it did to the provider. */
#include "raw.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

int raw_socket = -1;
struct side victim;

struct mpa make_mpa(const char *key, uint8_t flags, uint8_t revision, const void *data, size_t size)
{
	struct mpa message = { .flags = flags,
			       .revision = revision,
			       .size = htons((uint16_t)size) };

	memcpy(message.key, key, sizeof(message.key));
	memcpy(message.data, data, size);
	return message;
}

size_t size_of_mpa(const struct mpa *message)
{
	return MPA_HEADER_SIZE + ntohs(message->size);
}

struct mpa receive_mpa(const char *key)
{
	struct mpa message = { 0 };

	receive_bytes(&message, MPA_HEADER_SIZE);
	assert_memory_equal(message.key, key, sizeof(message.key));
	assert_in_range(ntohs(message.size), 0, 512);
	receive_bytes(message.data, ntohs(message.size));
	return message;
}

void use_socket(int socket)
{
	assert_true(socket >= 0);
	if (raw_socket >= 0)
		close(raw_socket);
	raw_socket = socket;
}

void send_bytes(const void *bytes, size_t size)
{
	assert_int_equal(send(raw_socket, bytes, size, MSG_NOSIGNAL), size);
}

bool input_comes(unsigned int microseconds)
{
	struct pollfd wanted = { .fd = raw_socket, .events = POLLIN };

	return poll(&wanted, 1, (int)(microseconds / MILLISECONDS)) == 1;
}

void receive_bytes(void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		assert_true(input_comes(DEADLINE));

		const ssize_t count = recv(raw_socket, (char *)bytes + done, size - done, 0);

		if (count <= 0)
			fail_at(HERE, "the socket ended after %zu of %zu bytes", done, size);
		done += (size_t)count;
	}
}

void expect_eof(void)
{
	char byte;

	assert_true(input_comes(DEADLINE));

	const ssize_t count = recv(raw_socket, &byte, 1, 0);

	assert_true(!count || (count < 0 && errno == ECONNRESET));
}

void new_victim(void)
{
	static struct region memory;

	if (!server.psp) {
		connect_sides(&client, &server);
		memory = new_region(&server, SLOTS * SLOT_SIZE);
	}
	victim = with_new_ep(&server);
	victim.memory = memory;
}

void expect_only_victim_broken(void)
{
	expect_connection(&victim, DAT_CONNECTION_EVENT_BROKEN);
	expect_zeros(victim.memory.bytes, victim.memory.size);
	exchange(&client, &server);
}

void expect_caller_dropped(void)
{
	const struct side active = with_new_ep(&client);

	expect_eof();
	expect_no_event(server.cr_evd);
	establish(&active, &victim, request_connection(&active, &server));
	exchange(&client, &server);
}
