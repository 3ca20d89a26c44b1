/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes, sends and reads iWARP frames. It dials and binds the IA's own address alone. */
#include "iwarp_peer.h"

#include <netinet/tcp.h>

static bool uses_crc;

uint32_t crc32c(const void *bytes, size_t size)
{
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < size; i++) {
		crc ^= ((const uint8_t *)bytes)[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
	}
	return ~crc;
}

uint64_t get(const struct frame *frame, size_t at, size_t width)
{
	uint64_t value = 0;

	while (width--)
		value = value << 8 | frame->bytes[at++];
	return value;
}

void put(struct frame *frame, size_t at, size_t width, uint64_t value)
{
	for (; width--; value >>= 8)
		frame->bytes[at + width] = (uint8_t)value;
}

static struct frame make_frame(enum opcode opcode, size_t header, const void *payload, size_t size)
{
	struct frame frame = { .size = header + size };

	put(&frame, AT_LENGTH, 2, frame.size - 2);
	frame.bytes[AT_DDP] = (header == TAGGED_SIZE ? TAGGED : 0) | LAST | 1;
	frame.bytes[AT_RDMAP] = 1 << 6 | opcode;
	if (payload)
		memcpy(frame.bytes + header, payload, size);
	else
		memset(frame.bytes + header, 0xee, size);
	return frame;
}

struct frame tagged_frame(enum opcode opcode, uint32_t key, uint64_t address, const void *payload,
			  size_t size)
{
	struct frame frame = make_frame(opcode, TAGGED_SIZE, payload, size);

	put(&frame, AT_KEY, 4, key);
	put(&frame, AT_ADDRESS, 8, address);
	return frame;
}

struct frame untagged_frame(enum opcode opcode, uint32_t number, const void *payload, size_t size)
{
	static const uint8_t queues[16] = {
		[READ_REQUEST] = 1, [ATOMIC_REQUEST] = 1, [TERMINATE] = 2, [ATOMIC_RESPONSE] = 3
	};
	struct frame frame = make_frame(opcode, UNTAGGED_SIZE, payload, size);

	put(&frame, AT_QUEUE, 4, queues[opcode]);
	put(&frame, AT_NUMBER, 4, number);
	return frame;
}

struct frame write_to_slot(uint64_t id, const void *payload, size_t size)
{
	return tagged_frame(WRITE, victim.memory.remote_key, (uintptr_t)slot(&victim, id), payload,
			    size);
}

struct frame read_of_slot(uint64_t id, uint32_t number, size_t size)
{
	struct frame frame = untagged_frame(READ_REQUEST, number, NULL, READ_SIZE - UNTAGGED_SIZE);

	put(&frame, AT_SINK_KEY, 4, PEER_KEY);
	put(&frame, AT_SINK_ADDRESS, 8, PEER_ADDRESS);
	put(&frame, AT_READ_LENGTH, 4, size);
	put(&frame, AT_SOURCE_KEY, 4, victim.memory.remote_key);
	put(&frame, AT_SOURCE_ADDRESS, 8, (uintptr_t)slot(&victim, id));
	return frame;
}

/* Unlike any other field, the CRC starts with its lowest byte. */
void seal(struct frame *frame)
{
	while (frame->size % 4)
		frame->bytes[frame->size++] = 0;
	put(frame, frame->size, 4,
	    uses_crc ? __builtin_bswap32(crc32c(frame->bytes, frame->size)) : 0);
	frame->size += 4;
}

void send_frame(struct frame frame)
{
	seal(&frame);
	send_bytes(frame.bytes, frame.size);
}

/* False if it was an empty read, which has now been answered. */
static bool take_frame(struct frame *frame)
{
	struct frame sealed;

	receive_bytes(frame->bytes, 2);
	frame->size = 2 + get(frame, AT_LENGTH, 2);
	receive_bytes(frame->bytes + 2, frame->size - 2 + -frame->size % 4 + 4);
	sealed = *frame;
	seal(&sealed);
	assert_memory_equal(frame->bytes, sealed.bytes, sealed.size);
	assert_int_equal(frame->bytes[AT_DDP] & ~(TAGGED | LAST), 1);

	if (frame->bytes[AT_RDMAP] != (1 << 6 | READ_REQUEST) || get(frame, AT_READ_LENGTH, 4))
		return true;
	send_frame(tagged_frame(READ_RESPONSE, (uint32_t)get(frame, AT_SINK_KEY, 4),
				get(frame, AT_SINK_ADDRESS, 8), NULL, 0));
	return false;
}

struct frame receive_frame(enum opcode opcode)
{
	struct frame frame;

	while (!take_frame(&frame))
		continue;
	assert_int_equal(frame.bytes[AT_RDMAP], 1 << 6 | opcode);
	assert_int_equal(!!(frame.bytes[AT_DDP] & TAGGED),
			 opcode == WRITE || opcode == READ_RESPONSE);
	return frame;
}

void confirm(int operation, uint64_t id, size_t length)
{
	struct frame frame;

	while (input_comes(QUIET))
		assert_false(take_frame(&frame));
	expect_done(&victim, operation, id, length);
}

void expect_terminate(unsigned int cause)
{
	const struct frame frame = receive_frame(TERMINATE);

	assert_int_equal(get(&frame, AT_QUEUE, 4), 2);
	assert_int_equal(get(&frame, AT_NUMBER, 4), 1);
	assert_int_equal(get(&frame, UNTAGGED_SIZE, 2), cause);
	expect_eof();
}

static struct sockaddr_in open_socket(DAT_CONN_QUAL port)
{
	struct sockaddr_in address = *(const struct sockaddr_in *)ia_attr.ia_address_ptr;
	const int on = 1;

	use_socket(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
	setsockopt(raw_socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	address.sin_port = htons((uint16_t)port);
	return address;
}

void dial_server(void)
{
	new_victim();

	const struct sockaddr_in address = open_socket(server.qualifier);

	assert_int_equal(connect(raw_socket, (const struct sockaddr *)&address, sizeof(address)),
			 0);
}

static void send_mpa(struct mpa message)
{
	uses_crc = message.flags & WITH_CRC;
	send_bytes(&message, size_of_mpa(&message));
}

void send_request(uint8_t flags, uint8_t revision, const void *data, size_t size)
{
	send_mpa(make_mpa(REQUEST_KEY, flags, revision, data, size));
}

void send_reply(uint8_t flags, uint8_t revision, const void *data, size_t size)
{
	send_mpa(make_mpa(REPLY_KEY, flags, revision, data, size));
}

void connect_to_server(uint8_t flags)
{
	dial_server();
	send_request(flags | ENHANCED, 2, DEPTHS, 4);
	assert_ok(dat_cr_accept(next_request(&server), victim.ep, 0, NULL));
	assert_int_equal(receive_mpa(REPLY_KEY).flags, flags | ENHANCED);
	send_frame(tagged_frame(WRITE, 0, 0, NULL, 0));
	expect_connection(&victim, DAT_CONNECTION_EVENT_ESTABLISHED);
}

struct mpa receive_request(const char *data)
{
	struct sockaddr_in address = open_socket(0);
	socklen_t size = sizeof(address);

	new_victim();
	assert_int_equal(bind(raw_socket, (struct sockaddr *)&address, size), 0);
	assert_int_equal(getsockname(raw_socket, (struct sockaddr *)&address, &size), 0);
	assert_int_equal(listen(raw_socket, 1), 0);
	assert_ok(try_connect(&victim, ntohs(address.sin_port), DEADLINE, (DAT_COUNT)strlen(data),
			      data));
	assert_true(input_comes(DEADLINE));
	use_socket(accept4(raw_socket, NULL, NULL, SOCK_CLOEXEC));
	return receive_mpa(REQUEST_KEY);
}
