/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * iWARP frames (FPDUs): MPA (RFC 5044) without markers, around DDP (RFC 5041) and RDMAP (RFC 5040),
 * with the atomics and immediates of RFC 7306. Numbers are big-endian.
 *
 *   length (2) | DDP and RDMAP header | payload | padding to 4 | CRC (4)
 */
#ifndef SOFT_IWARP_WIRE_H
#define SOFT_IWARP_WIRE_H

#include <endian.h>
#include <linux/types.h>

#include "dapl/base.h"

#define IWARP_PACKED __attribute__((packed))

enum {
	DDP_TAGGED = 0x80,
	DDP_LAST = 0x40,
	DDP_VERSION_MASK = 0x03,
	DDP_VERSION = 0x01
};
enum {
	RDMAP_VERSION_MASK = 0xc0,
	RDMAP_VERSION = 0x40,
	RDMAP_OPCODE_MASK = 0x0f
};

enum rdmap_opcode {
	RDMAP_WRITE = 0,
	RDMAP_READ_REQUEST = 1,
	RDMAP_READ_RESPONSE = 2,
	RDMAP_SEND = 3,
	RDMAP_SEND_INVALIDATE = 4,
	RDMAP_SEND_SOLICITED = 5,
	RDMAP_SEND_SOLICITED_INVALIDATE = 6,
	RDMAP_TERMINATE = 7,
	RDMAP_IMMEDIATE = 8,
	RDMAP_IMMEDIATE_SOLICITED = 9,
	RDMAP_ATOMIC_REQUEST = 10,
	RDMAP_ATOMIC_RESPONSE = 11,
};

enum ddp_queue {
	DDP_SENDS,
	DDP_QUESTIONS,
	DDP_TERMINATES,
	DDP_ATOMIC_RESPONSES,
	DDP_QUEUES
};

enum {
	RDMAP_FETCH_ADD = 0,
	RDMAP_COMPARE_SWAP = 2
};

/*
 * Notes between peers of our own kind. Each is an empty write, which the RFCs let name any address,
 * and which is no request.
 *
 *   key 0, IWARP_EXECUTED + n       n of the peer's requests have been executed
 *   key 0, IWARP_IMMEDIATE_FOLLOWS  the next write and the immediate after it are one request
 *   a write's key and end address   that write follows; refuse it now if it is out of range
 */
#define IWARP_EXECUTED (UINT64_C(1) << 32)
#define IWARP_IMMEDIATE_FOLLOWS (UINT64_C(2) << 32)

struct ddp_tagged {
	__be32 key;
	__be64 address;
} IWARP_PACKED;

struct ddp_untagged {
	__be32 key; /* that a send invalidates */
	__be32 queue;
	__be32 message; /* counted from 1 in each queue */
	__be32 offset;
} IWARP_PACKED;

struct rdmap_read {
	__be32 sink_key;
	__be64 sink_address;
	__be32 length;
	__be32 key;
	__be64 address;
} IWARP_PACKED;

/* The RFC gives eight opaque bytes. */
struct rdmap_immediate {
	__be32 value;
	__be32 write_length;
} IWARP_PACKED;

struct rdmap_atomic {
	__be32 operation;
	__be32 identifier;
	__be32 key;
	__be64 address;
	__be64 add_or_swap, add_or_swap_mask;
	__be64 compare, compare_mask;
} IWARP_PACKED;

struct rdmap_atomic_response {
	__be32 identifier;
	__be64 original;
} IWARP_PACKED;

struct iwarp_header {
	__be16 length; /* of what follows, up to the padding */
	uint8_t ddp, rdmap;
	union {
		struct ddp_tagged tagged;
		struct ddp_untagged untagged;
	};
	union {
		struct rdmap_read read;
		struct rdmap_immediate immediate;
		struct rdmap_atomic atomic;
		struct rdmap_atomic_response atomic_response;
	};
} IWARP_PACKED;

/* The payload of a Terminate. The start of the frame at fault follows, if the flags say so. */
struct rdmap_terminate {
	uint8_t layer_and_type;
	uint8_t code;
	uint8_t flags;
	uint8_t reserved;
};

enum {
	TERMINATE_HAS_LENGTH = 0x80,
	TERMINATE_HAS_DDP = 0x40,
	TERMINATE_HAS_RDMAP = 0x20
};

enum {
	TERMINATE_LOCAL = 0x00,
	TERMINATE_PROTECTION = 0x01,
	TERMINATE_OPERATION = 0x02,
	TERMINATE_TAGGED = 0x11,
	TERMINATE_UNTAGGED = 0x12,
	TERMINATE_MPA = 0x20,
};

#define IWARP_LENGTH_SIZE 2U
#define IWARP_CONTROL_SIZE 4U
#define IWARP_TAGGED_SIZE 16U
#define IWARP_UNTAGGED_SIZE 20U
#define IWARP_CRC_SIZE 4U
#define IWARP_MAX_TRAILER (3 + IWARP_CRC_SIZE)
#define IWARP_MAX_FRAME (IWARP_LENGTH_SIZE + UINT16_MAX + IWARP_MAX_TRAILER)
/* RFC 5044 limits a ULPDU to 64768 bytes. This keeps the pieces of a message aligned. */
#define IWARP_MAX_PAYLOAD 64512U

_Static_assert(offsetof(struct iwarp_header, read) == IWARP_UNTAGGED_SIZE &&
		       sizeof(struct iwarp_header) == IWARP_UNTAGGED_SIZE + 52,
	       "the wire format");

/* Headers are whole words, so the padding depends on the payload alone. */
static inline uint32_t iwarp_trailer_size(uint32_t payload)
{
	return -payload % 4 + IWARP_CRC_SIZE;
}

/* 0 for an opcode that is not supported. */
static inline uint32_t iwarp_header_size(uint8_t opcode)
{
	static const uint8_t sizes[RDMAP_OPCODE_MASK + 1] = {
		[RDMAP_WRITE] = IWARP_TAGGED_SIZE,
		[RDMAP_READ_RESPONSE] = IWARP_TAGGED_SIZE,
		[RDMAP_SEND] = IWARP_UNTAGGED_SIZE,
		[RDMAP_SEND_SOLICITED] = IWARP_UNTAGGED_SIZE,
		[RDMAP_SEND_INVALIDATE] = IWARP_UNTAGGED_SIZE,
		[RDMAP_SEND_SOLICITED_INVALIDATE] = IWARP_UNTAGGED_SIZE,
		[RDMAP_TERMINATE] = IWARP_UNTAGGED_SIZE,
		[RDMAP_READ_REQUEST] = IWARP_UNTAGGED_SIZE + sizeof(struct rdmap_read),
		[RDMAP_IMMEDIATE] = IWARP_UNTAGGED_SIZE + sizeof(struct rdmap_immediate),
		[RDMAP_IMMEDIATE_SOLICITED] = IWARP_UNTAGGED_SIZE + sizeof(struct rdmap_immediate),
		[RDMAP_ATOMIC_REQUEST] = IWARP_UNTAGGED_SIZE + sizeof(struct rdmap_atomic),
		[RDMAP_ATOMIC_RESPONSE] =
			IWARP_UNTAGGED_SIZE + sizeof(struct rdmap_atomic_response),
	};

	return sizes[opcode & RDMAP_OPCODE_MASK];
}

#endif
