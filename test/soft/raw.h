/* SPDX-License-Identifier: BSD-2-Clause */
/* What the hand-made peers of both links share: a socket, the MPA handshake, and a bystander. */
#ifndef TEST_SOFT_RAW_H
#define TEST_SOFT_RAW_H

#include <sys/socket.h>

#include "twins.h"

/* RFC 5044 and RFC 6581. */
#define REQUEST_KEY "MPA ID Req Frame"
#define REPLY_KEY "MPA ID Rep Frame"

enum {
	MARKERS = 0x80,
	WITH_CRC = 0x40,
	REJECTED = 0x20,
	ENHANCED = 0x10
};

#define MPA_HEADER_SIZE 20
/* An enhanced message's first data: peer-to-peer, ready by an empty write, 4 reads each way. */
#define DEPTHS "\x80\x04\x80\x04"

struct mpa {
	char key[16];
	uint8_t flags, revision;
	uint16_t size; /* big-endian */
	uint8_t data[1024];
};

struct mpa make_mpa(const char *key, uint8_t flags, uint8_t revision, const void *data,
		    size_t size);
size_t size_of_mpa(const struct mpa *message);
struct mpa receive_mpa(const char *key);

/* The peer's socket. Setting it closes the one before. */
extern int raw_socket;
void use_socket(int socket);
void send_bytes(const void *bytes, size_t size);
void receive_bytes(void *bytes, size_t size);
bool input_comes(unsigned int microseconds);
/* With no byte before it. A reset will do. */
void expect_eof(void);

/* The endpoint that the peer talks to, which shares all else with `server`. */
extern struct side victim;
/* Makes a new one. The first call of a test also connects `client` and `server`, as bystanders. */
void new_victim(void);
/* It is broken, its memory is all zeros still, and the bystanders are well. */
void expect_only_victim_broken(void);
/* The consumer has heard nothing, and the service point still serves. */
void expect_caller_dropped(void);

#endif
