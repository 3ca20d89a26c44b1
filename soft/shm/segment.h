/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The memory that two processes share for one connection: a sealed memfd, so that neither can
 * shrink it under the other, and nothing is left on disk. End 0 is the one that connected.
 *
 * The peer can write all of it at any time. So whatever is read from here is copied first and
 * then checked.
 */
#ifndef SOFT_SHM_SEGMENT_H
#define SOFT_SHM_SEGMENT_H

#include "dapl/base.h"

/* Names the Unix socket too, so that peers with different formats meet over TCP. */
#define SHM_FORMAT 1

#define SHM_CELLS 256U
#define SHM_CELL_DATA 32U
#define SHM_AREA_SIZE (256U << 10)
#define SHM_BOUNCE_SIZE (64U << 10)
/* The format's own, whatever the host's are. */
#define SHM_LINE 64U
#define SHM_PAGE 4096
/* Processors fetch cache lines in pairs. */
#define SHM_APART 128

enum shm_carriage {
	SHM_IN_CELL,
	SHM_IN_AREA,   /* at an offset in the sender's area */
	SHM_BY_ADDRESS /* still in the sender's own memory: an offer */
};

struct shm_frame {
	uint32_t executed; /* the sender's count of the peer's requests */
	uint8_t kind, flags, carriage, reserved;
	uint32_t size, key, length;
};

/* One frame in one cache line. */
struct shm_cell {
	/* The cell's number plus one, stored last with release; the reader loads it with acquire.
	 */
	atomic_uint stamp;
	struct shm_frame frame;
	uint64_t address;
	union {
		uint8_t bytes[SHM_CELL_DATA];
		uint64_t operands[2];
		uint64_t location;
	} data;
};

enum shm_grant_state {
	SHM_NO_GRANT,
	SHM_GRANTED,
	SHM_CLAIMED,
	SHM_COPIED,
	SHM_DECLINED
};

/* The receiver of an offer asks its sender to copy part of it. */
struct shm_grant {
	uint32_t cell;
	uint32_t offset, size;
	uint64_t address; /* in the receiver, or 0 for its bounce buffer */
};

enum shm_ending {
	SHM_OPEN,
	SHM_CLOSED,
	SHM_REFUSED,
	SHM_ABORTED
};

/* What one end tells the other. */
struct shm_end {
	/* Cells read and requests executed, stored with release once that is done. */
	_Alignas(SHM_APART) atomic_uint consumed;
	atomic_uint executed;

	/* Never behind, and read only once this end has gone, so storing it costs nothing. */
	_Alignas(SHM_APART) atomic_uint finally_executed;

	/* Set before sleeping. The peer clears it and writes a byte to the socket. */
	_Alignas(SHM_APART) atomic_uint wants_doorbell;
	atomic_uint takes_offers;
	atomic_uint ending;
	uint32_t fault, culprit; /* for SHM_REFUSED */
	uint64_t mapped_at;

	/* Whoever moves it on from SHM_GRANTED does the copy. */
	_Alignas(SHM_APART) atomic_uint grant_state;
	struct shm_grant grant;
};

struct shm_segment {
	struct shm_end ends[2];
	uint64_t nonce;
	_Alignas(SHM_PAGE) struct shm_cell cells[2][SHM_CELLS];
	uint8_t areas[2][SHM_AREA_SIZE];
	uint8_t bounce[2][SHM_BOUNCE_SIZE];
};

_Static_assert(sizeof(struct shm_cell) == SHM_LINE, "a small message is one line");

#endif
