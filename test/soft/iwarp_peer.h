/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An iWARP peer made of a TCP socket. It follows RFC 5040, 5041 and 5044, and shares no definition
 * with the provider, so that a mistake there cannot hide here.
 */
#ifndef TEST_SOFT_IWARP_PEER_H
#define TEST_SOFT_IWARP_PEER_H

#include "raw.h"

enum opcode {
	WRITE = 0,
	READ_REQUEST = 1,
	READ_RESPONSE = 2,
	SEND = 3,
	SEND_INVALIDATE = 4,
	TERMINATE = 7,
	IMMEDIATE_DATA = 8,
	ATOMIC_REQUEST = 10,
	ATOMIC_RESPONSE = 11,
};

/* Where the fields of a frame are. Numbers are big-endian. */
enum offset {
	AT_LENGTH = 0,
	AT_DDP = 2,
	AT_RDMAP = 3,
	/* Tagged. */
	AT_KEY = 4,
	AT_ADDRESS = 8,
	TAGGED_SIZE = 16,
	/* Untagged. */
	AT_QUEUE = 8,
	AT_NUMBER = 12,
	AT_OFFSET = 16,
	UNTAGGED_SIZE = 20,
	/* A read request. */
	AT_SINK_KEY = 20,
	AT_SINK_ADDRESS = 24,
	AT_READ_LENGTH = 32,
	AT_SOURCE_KEY = 36,
	AT_SOURCE_ADDRESS = 40,
	READ_SIZE = 48,
};

#define TAGGED 0x80
#define LAST 0x40

#define PEER_KEY 0x00c0ffeeU
#define PEER_ADDRESS UINT64_C(0x1122334455667700)

struct frame {
	size_t size; /* without padding and CRC, until it is sealed */
	uint8_t bytes[65 * KIB];
};

uint32_t crc32c(const void *bytes, size_t size);
uint64_t get(const struct frame *frame, size_t at, size_t width);
void put(struct frame *frame, size_t at, size_t width, uint64_t value);

/* Each is the last of its message. A null payload is filled with 0xee. */
struct frame tagged_frame(enum opcode opcode, uint32_t key, uint64_t address, const void *payload,
			  size_t size);
struct frame untagged_frame(enum opcode opcode, uint32_t number, const void *payload, size_t size);
struct frame write_to_slot(uint64_t id, const void *payload, size_t size);
struct frame read_of_slot(uint64_t id, uint32_t number, size_t size);

/* Adds the padding and the CRC. */
void seal(struct frame *frame);
void send_frame(struct frame frame);
/* Checks the padding, and the CRC if one was agreed. Answers and skips an empty read. */
struct frame receive_frame(enum opcode opcode);
/* Answers the empty reads by which the provider may ask whether its request was executed. */
void confirm(int operation, uint64_t id, size_t length);
/* The cause is the layer, the type and the code, as in 0x1205. The socket must then close. */
void expect_terminate(unsigned int cause);

/* With a new victim on the passive side. */
void dial_server(void);
void send_request(uint8_t flags, uint8_t revision, const void *data, size_t size);
void connect_to_server(uint8_t flags);
/* With a new victim on the active side. */
struct mpa receive_request(const char *data);
void send_reply(uint8_t flags, uint8_t revision, const void *data, size_t size);

#endif
