/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The messages of dapltest's protocol, version 6, and our extensions to it.
 *
 * Version 6 pads each control message with zeros and never reads the padding. The extensions live
 * there, behind a signature, so an old peer sees only messages that it understands.
 */
#ifndef DAPLTEST_WIRE_H
#define DAPLTEST_WIRE_H

#include <endian.h>

#include "dapltest/command.h"

#define WIRE_VERSION 6
#define WIRE_CONTROL_SIZE 8192
#define WIRE_DESCRIPTOR_SIZE 12
#define WIRE_BATCH_SIZE 12
#define WIRE_SYNC_SIZE 64
#define WIRE_GREETING "DAPL and RDMA rule! Test 4321."

#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER == __LITTLE_ENDIAN)

/* What a peer says of itself. */
struct dialect {
	bool little_endian;
	bool extended;
};

/* The answer to a command. An extended server sends a second one, the verdict, after the test. */
struct server_info {
	struct dialect dialect;
	uint32_t first_port;
	char failure[REASON_SIZE]; /* empty if all is well */
};

/* Where an RDMA operation may go. */
struct descriptor {
	uint32_t context;
	uint64_t address;
};

/* The sweep's client announces each run of messages. */
enum batch_kind {
	BATCH_END = 0, /* all zeros, which is how version 6 ends a performance test */
	BATCH_RDMA = 1,
	BATCH_PING_PONG = 2,
	BATCH_STREAM = 3,
	BATCH_ECHO = 4,
};

struct batch {
	enum batch_kind kind;
	uint32_t size;
	uint32_t count;
};

/* Each control message has WIRE_CONTROL_SIZE bytes. Decoders return false with a reason. */
void wire_encode_request(const struct command *command, uint8_t *client_info, uint8_t *message);
bool wire_decode_request(const uint8_t *client_info, const uint8_t *message,
			 struct dialect *dialect, struct command *command,
			 char reason[REASON_SIZE]);

void wire_encode_server_info(uint32_t first_port, const char *failure, uint8_t *message);
bool wire_decode_server_info(const uint8_t *message, struct server_info *info,
			     char reason[REASON_SIZE]);

void wire_encode_descriptor(struct descriptor descriptor, bool little_endian, uint8_t *bytes);
struct descriptor wire_decode_descriptor(const uint8_t *bytes, bool little_endian);

void wire_encode_batch(struct batch batch, uint8_t *bytes);
struct batch wire_decode_batch(const uint8_t *bytes);

#endif
