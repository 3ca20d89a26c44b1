/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a socket-CM peer and a UCM peer have in common: the port, the layout of a message, and a QP
 * that is connected by hand. None of it is shared with the providers, so that a mistake there
 * cannot hide here.
 */
#ifndef TEST_WIRE_PORT_H
#define TEST_WIRE_PORT_H

#include "test/wire/peer.h"
#include "test/wire/spy.h"

#define HEADER_SIZE 148
#define MAX_DATA 68
#define LONGEST_DATA "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-*/=?"

/* Where the fields are. Numbers are big-endian. */
enum offset {
	AT_VERSION = 0,
	AT_OP = 2,
	AT_SOURCE_PORT = 4,
	AT_DESTINATION_PORT = 6,
	AT_SOURCE_CM_QPN = 8,
	AT_DESTINATION_CM_QPN = 12,
	AT_DATA_SIZE = 16,
	AT_SOURCE_ID = 20,
	AT_DESTINATION_ID = 24,
	AT_READ_DEPTH = 28,
	AT_SOURCE_PORT_HIGH = 29,
	AT_DESTINATION_PORT_HIGH = 30,
	AT_RETRIES = 31,
	AT_MTU = 32,
	AT_SOURCE = 36,
	AT_LID = 38,
	AT_QPN = 40,
	AT_GID = 44,
	AT_QP_TYPE = 63,
	AT_DESTINATION = 64,
	AT_SOCKET_ADDRESS = 64,
	AT_ALTERNATES = 92,
	AT_GID_OFFER = 128,
};

enum op {
	REQ = 1,
	REP,
	REJ_USER,
	REJ_CM,
	RTU,
	DREQ,
	DREP,
	WAIT = 16
};

struct message {
	uint8_t bytes[1024];
	size_t size;
};

struct port {
	struct ibv_context *device;
	uint8_t number;
	struct ibv_port_attr attr;
};

/* TEST_DEVICE and TEST_PORT. It stays open. */
const struct port *test_port(void);
/* The MTU of the port, which the provider offers unless told otherwise. */
enum ibv_mtu port_mtu(void);
/* From the port to itself. */
struct ibv_ah_attr route_to_self(uint8_t gid_index);

void put16(struct message *message, enum offset at, unsigned int value);
void put32(struct message *message, enum offset at, uint32_t value);
uint32_t get32(const struct message *message, enum offset at);
/* Version 9, a read depth of 4, and the port's MTU, LID and GID, for an RC QP numbered 0. */
struct message basic_message(enum op op, const char *data, uint8_t gid_index);

/* Replaces the peer's data QP, and returns its number. It is destroyed when the test ends. */
uint32_t renew_data_qp(void);
/* With the provider's QP, which must have been connected to that one with this MTU. */
void exchange_with_qp(const struct side *side, uint32_t qpn, enum ibv_mtu mtu, uint8_t gid_index);

#endif
