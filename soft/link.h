/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The seam between the engine and a link. The engine owns keys, ordering, placement and
 * completions. A link only carries frames, in order, and trusts nothing that it receives.
 * Every call, in both directions, holds the engine's lock.
 */
#ifndef SOFT_LINK_H
#define SOFT_LINK_H

#include "dapl/transport.h"

enum soft_kind {
	SOFT_SEND,
	SOFT_WRITE,
	SOFT_READ_DATA,
	/* The rest have no payload. */
	SOFT_ATOMIC_DATA,
	SOFT_IMMEDIATE,
	SOFT_READ,
	SOFT_FETCH_ADD,
	SOFT_COMPARE_SWAP,
	SOFT_KINDS,
};

enum soft_flag {
	SOFT_LAST = 1 << 1,
	SOFT_SOLICITED = 1 << 2,
	SOFT_IMMEDIATE_FOLLOWS = 1 << 3, /* so the last frame of this write ends no request */
	SOFT_INVALIDATES = 1 << 4,	 /* a send, its key */
};

/* A piece of a message. Either end may cut a frame into smaller ones. */
struct soft_frame {
	uint8_t kind;
	uint8_t flags;
	uint32_t size; /* of the payload */
	uint32_t key;
	/*
	 * What is left of a message, this payload included, or 0 if unknown. For a read, the bytes
	 * wanted; for an immediate, the length of the write before it; for an atomic, a number that
	 * its answer repeats as the key.
	 */
	uint32_t length;
	uint64_t address; /* for a send, the offset in the message */
	/* An atomic's operands or result, an immediate, or a read's sink address and key. */
	uint64_t operands[2];
	uint32_t tag; /* the link's own name for the request */
};

/* Consumers poll the end of a write, so this much of it lands last and is never split. */
#define SOFT_TAIL 8U

enum soft_fault {
	SOFT_BAD_KEY = 1,
	SOFT_BAD_ZONE,
	SOFT_BAD_RANGE,
	SOFT_BAD_RIGHTS,
	SOFT_TOO_LONG,
	SOFT_OWN_FAULT,
	SOFT_BAD_MEMORY,
	SOFT_MALFORMED,
	SOFT_BAD_CRC,
};

struct soft_link;

#define SOFT_NO_ROOM INT64_C(-1)

struct soft_link_ops {
	/* Hands a bounded amount of what has arrived to the engine. True if anything moved. */
	bool (*poll)(struct soft_link *link);
	/*
	 * Takes a frame, or its first part, and says how much of the payload it took. Unless key is
	 * 0, the link may go on using the payload until it is acknowledged or that key is recalled.
	 */
	int64_t (*transmit)(struct soft_link *link, struct soft_frame *frame, const void *payload,
			    uint32_t key);
	/* Lets the peer know of all that was transmitted or executed. */
	void (*flush)(struct soft_link *link);
	/* While armed, the link makes its descriptor ready whenever polling would find something.
	 */
	void (*arm)(struct soft_link *link, bool armed);
	void (*ready)(struct soft_link *link, uint32_t events);
	/* Tells the peer why the connection ends. frame, if not null, is the one at fault. */
	void (*terminate)(struct soft_link *link, enum soft_fault fault,
			  const struct soft_frame *frame);
	/* Stops all use of a region, or of every region if key is 0. False if the peer will not. */
	bool (*recall)(struct soft_link *link, uint32_t key);
	/* Gives back the pages of an idle link's buffers. */
	void (*trim)(struct soft_link *link);
	/* With no lock held, after the engine has let go. */
	void (*destroy)(struct soft_link *link);
};

struct soft_link {
	const struct soft_link_ops *ops;
	struct dapl_qp *qp;
	int fd;
	uint32_t events;    /* what the engine's epoll set watches fd for */
	uint32_t poll_cost; /* 1 for looking at memory */
	uint32_t max_reads; /* that the peer takes at once */
	/* Other iWARP peers have no atomics or immediates, and acknowledge nothing. */
	bool peer_is_ours;
	DAT_NAMED_ATTR *name;
};

static inline bool soft_has_payload(uint8_t kind)
{
	return kind <= SOFT_READ_DATA;
}

static inline bool soft_is_response(uint8_t kind)
{
	return kind == SOFT_READ_DATA || kind == SOFT_ATOMIC_DATA;
}

static inline bool soft_ends_request(const struct soft_frame *frame)
{
	return (frame->flags & (SOFT_LAST | SOFT_IMMEDIATE_FOLLOWS)) == SOFT_LAST &&
	       !soft_is_response(frame->kind);
}

/* How much of size to take, if at most limit fits, so that the rest keeps a whole tail. */
static inline uint32_t soft_cut(uint32_t size, uint32_t limit)
{
	return size <= limit ? size : MIN(limit, size - MIN(size, SOFT_TAIL));
}

/* The first size bytes of a frame. */
static inline struct soft_frame soft_frame_head(const struct soft_frame *frame, uint32_t size)
{
	struct soft_frame head = *frame;

	if (size < frame->size)
		head.flags &= (uint8_t)~SOFT_LAST;
	head.size = size;
	return head;
}

/* Leaves what follows them. */
static inline void soft_frame_skip(struct soft_frame *frame, uint32_t size)
{
	frame->address += size;
	frame->size -= size;
	frame->length -= MIN(frame->length, size);
}

/* What a link asks of the engine. Any of these may end the connection. */

/* False if there is no room for the frame now; it is then offered again. */
bool soft_receive(struct dapl_qp *qp, const struct soft_frame *frame, const void *payload);

/* Checked memory for the start of a payload, which is good until the lock is dropped. */
struct soft_sink {
	uint8_t *bytes;
	uint32_t size; /* 0 if the payload must go through soft_receive; the tail always must */
	uint32_t key;
};

struct soft_sink soft_find_sink(struct dapl_qp *qp, const struct soft_frame *frame);
/* The link has put this much there. Skips it in the frame. */
void soft_sink_filled(struct dapl_qp *qp, struct soft_frame *frame, uint32_t size);

/* The peer has executed this many requests since the start. */
void soft_acknowledge(struct dapl_qp *qp, uint32_t count);
/* The peer has refused the first request for which is_culprit is true, or else the oldest. */
struct soft_request;
void soft_refused(struct dapl_qp *qp, DAT_DTO_COMPLETION_STATUS status,
		  bool (*is_culprit)(const struct soft_request *request, uint32_t number,
				     const void *evidence),
		  const void *evidence);
/* Refuses what the peer sent. */
void soft_fault(struct dapl_qp *qp, enum soft_fault fault, const struct soft_frame *frame);
void soft_end(struct dapl_qp *qp, DAT_EVENT_NUMBER event);

/* Sets link->events; 0 takes the descriptor out of the set. */
void soft_watch(struct soft_link *link, uint32_t events);
/* The link has used buffers that are worth trimming once it is idle. */
void soft_note_bloat(struct dapl_qp *qp);
/* The link must hear of freed regions for as long as it lends any to the peer. */
void soft_note_lending(struct dapl_qp *qp, bool lending);

#endif
