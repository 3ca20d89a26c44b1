/* SPDX-License-Identifier: BSD-2-Clause */
/* The TCP link, which speaks standard iWARP. */
#ifndef SOFT_IWARP_H
#define SOFT_IWARP_H

#include "soft/iwarp/wire.h"
#include "soft/qp.h"

/* Each holds a whole frame, and more. Only the pages in use are resident. */
#define IWARP_BUFFER_SIZE (128U << 10)

struct iwarp_buffer {
	uint8_t *bytes;
	uint32_t start, end;
};

/* Kept from a flush until TCP has had everything acknowledged. */
struct iwarp_vigil {
	bool kept;
	struct dapl_device *device;
	struct dapl_task start;
	struct dapl_timer timer;
};

struct iwarp_link {
	struct soft_link link;
	bool uses_crc;
	bool armed;

	/* Small frames, and the rest of a large one that the socket took in part. */
	struct iwarp_buffer output;
	bool congested;	    /* the socket took less than it was given */
	bool refused;	    /* the engine has more to transmit */
	uint32_t announced; /* the count of executed requests that the peer has been given */
	bool output_is_lost;
	int error; /* that lost it */
	bool write_is_announced;
	uint32_t messages_sent[DDP_QUEUES];

	struct iwarp_buffer input;
	/* What is left of the frame whose header has been read, and then of its trailer. */
	bool in_frame;
	struct soft_frame frame;
	uint32_t trailer_left;
	bool expects_bulk;
	bool immediate_follows;
	bool stalled; /* the engine has no room */
	bool hung_up;
	uint32_t messages_received[DDP_QUEUES];

	struct iwarp_vigil vigil;
};

static inline struct iwarp_link *iwarp_link_of(struct soft_link *link)
{
	return container_of(link, struct iwarp_link, link);
}

static inline uint32_t iwarp_buffered(const struct iwarp_buffer *buffer)
{
	return buffer->end - buffer->start;
}

/* link.c */

/* What the handshake settled. */
struct iwarp_terms {
	bool uses_crc;
	bool peer_is_ours;
	uint32_t max_reads;
};

/* The link takes over fd. Returns 0 or an errno value. */
int iwarp_link_create(int fd, const struct iwarp_terms *terms, struct soft_link **created);
void iwarp_update_watch(struct iwarp_link *iwarp);
/* Moves the contents to the front, unless there is room for size more bytes behind them. */
void iwarp_make_room(struct iwarp_buffer *buffer, uint32_t size);

/* header.c */

/* Returns the header's size. frame->tag is the number of an untagged message. */
uint32_t iwarp_encode(const struct soft_frame *frame, struct iwarp_header *header);
/* False if it is malformed. */
bool iwarp_decode(const struct iwarp_header *header, struct soft_frame *frame);
/* DDP_QUEUES for a tagged frame. */
enum ddp_queue iwarp_queue_of(uint8_t kind);

/* transmit.c */

int64_t iwarp_transmit(struct soft_link *link, struct soft_frame *frame, const void *payload,
		       uint32_t key);
/* There is always room for a few small frames after those of iwarp_transmit(). */
void iwarp_append(struct iwarp_link *iwarp, const struct iwarp_header *header, const void *payload,
		  uint32_t size);
void iwarp_acknowledge(struct iwarp_link *iwarp);
void iwarp_flush(struct soft_link *link);
/* The initiator's first frame, which lets the responder send (RFC 6581). Needs no engine. */
bool iwarp_send_ready(struct soft_link *link);

/* receive.c */
bool iwarp_poll(struct soft_link *link);

/* silence.c */
void iwarp_start_vigil(struct iwarp_link *iwarp);
/* Holds the device's mutex. */
void iwarp_stop_vigil(struct iwarp_link *iwarp);

/* terminate.c */
void iwarp_terminate(struct soft_link *link, enum soft_fault fault, const struct soft_frame *frame);
void iwarp_take_terminate(struct iwarp_link *iwarp, const uint8_t *bytes, uint32_t size);

/* crc32c.c. The first call passes 0. */
uint32_t iwarp_crc32c(uint32_t crc, const void *bytes, size_t size);

#endif
