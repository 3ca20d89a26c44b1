/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads frames. A large payload goes from the socket straight to the memory that it is for. */
#include "dapl/log.h"
#include "soft/iwarp/iwarp.h"
#include "soft/syscalls.h"

#define MIN_DIRECT 4096U
#define READ_AHEAD (16U << 10)
/* Behind a large payload: its tail and trailer, and the headers of a few more frames. */
#define READ_AHEAD_IN_BULK 256U
#define READS_PER_POLL 16

static const uint8_t *next_input(const struct iwarp_link *iwarp)
{
	return iwarp->input.bytes + iwarp->input.start;
}

static bool crc_is_right(const uint8_t *frame, uint32_t total)
{
	uint32_t crc;

	memcpy(&crc, frame + total - IWARP_CRC_SIZE, sizeof(crc));
	return le32toh(crc) == iwarp_crc32c(0, frame, total - IWARP_CRC_SIZE);
}

static bool refuse(struct iwarp_link *iwarp, enum soft_fault fault)
{
	soft_fault(iwarp->link.qp, fault, NULL);
	return false;
}

static bool is_next_message(struct iwarp_link *iwarp, const struct soft_frame *frame)
{
	const enum ddp_queue queue = iwarp_queue_of(frame->kind);

	if (queue == DDP_QUEUES)
		return true;
	if (frame->tag != iwarp->messages_received[queue] + 1)
		return false;
	iwarp->messages_received[queue] += !!(frame->flags & SOFT_LAST);
	return true;
}

/* False if it was only a note (wire.h) that the engine need not see. */
static bool begin_write(struct iwarp_link *iwarp, struct soft_frame *frame)
{
	frame->length = frame->size;
	if (!iwarp->link.peer_is_ours)
		return true;
	if (frame->size || !frame->address) {
		frame->flags |= iwarp->immediate_follows ? SOFT_IMMEDIATE_FOLLOWS : 0;
		iwarp->immediate_follows &= !(frame->flags & SOFT_LAST);
	} else if (frame->address == IWARP_IMMEDIATE_FOLLOWS && !frame->key) {
		iwarp->immediate_follows = true;
		return false;
	} else if (frame->address - IWARP_EXECUTED <= UINT32_MAX && !frame->key) {
		soft_acknowledge(iwarp->link.qp, (uint32_t)frame->address);
		return false;
	} else {
		/* An empty piece of a write, whose last byte is checked. */
		frame->flags = 0;
		frame->address--;
		frame->length = 1;
	}
	return true;
}

/* False if more input is needed, or the connection has ended. */
static bool begin_frame(struct iwarp_link *iwarp)
{
	struct soft_frame *const frame = &iwarp->frame;
	const uint32_t available = iwarp_buffered(&iwarp->input);
	struct iwarp_header header;

	if (available < IWARP_CONTROL_SIZE)
		return false;
	/* The buffer has slack for this behind its end. */
	memcpy(&header, next_input(iwarp), sizeof(header));

	const uint32_t header_size = iwarp_header_size(header.rdmap);
	const uint32_t size = IWARP_LENGTH_SIZE + be16toh(header.length);
	const uint32_t total = size + iwarp_trailer_size(size);
	const bool terminates = (header.rdmap & RDMAP_OPCODE_MASK) == RDMAP_TERMINATE;

	if (!header_size || size < header_size || (header.ddp & DDP_VERSION_MASK) != DDP_VERSION ||
	    (header.rdmap & RDMAP_VERSION_MASK) != RDMAP_VERSION)
		return refuse(iwarp, SOFT_MALFORMED);
	/* Nothing may be placed before its CRC has been checked. */
	if (available < (iwarp->uses_crc || terminates ? total : header_size))
		return false;
	if (iwarp->uses_crc && !crc_is_right(next_input(iwarp), total))
		return refuse(iwarp, SOFT_BAD_CRC);
	if (terminates) {
		iwarp_take_terminate(iwarp, next_input(iwarp) + header_size, size - header_size);
		return false;
	}
	if (!iwarp_decode(&header, frame) || !is_next_message(iwarp, frame))
		return refuse(iwarp, SOFT_MALFORMED);

	if (frame->size)
		iwarp->expects_bulk = frame->size >= READ_AHEAD;
	iwarp->input.start += header_size;
	iwarp->trailer_left = total - size;
	iwarp->in_frame = frame->kind != SOFT_WRITE || begin_write(iwarp, frame);
	return true;
}

/* Hands over as much of the payload as has come. True if that was all. */
static bool deliver(struct iwarp_link *iwarp)
{
	struct soft_frame *const frame = &iwarp->frame;
	const struct soft_frame piece =
		soft_frame_head(frame, soft_cut(frame->size, iwarp_buffered(&iwarp->input)));

	if (frame->size && !piece.size)
		return false;
	iwarp->stalled = !soft_receive(iwarp->link.qp, &piece, next_input(iwarp));
	if (iwarp->stalled)
		return false;
	iwarp->input.start += piece.size;
	soft_frame_skip(frame, piece.size);
	iwarp->in_frame = frame->size;
	return !iwarp->in_frame;
}

/* True if any input was used. */
static bool parse(struct iwarp_link *iwarp)
{
	const uint32_t start = iwarp->input.start;
	const bool was_in_frame = iwarp->in_frame;

	while (soft_is_running(iwarp->link.qp) && (!iwarp->in_frame || deliver(iwarp))) {
		const uint32_t skipped = MIN(iwarp->trailer_left, iwarp_buffered(&iwarp->input));

		iwarp->input.start += skipped;
		iwarp->trailer_left -= skipped;
		if (iwarp->trailer_left || !soft_is_running(iwarp->link.qp) || !begin_frame(iwarp))
			break;
	}
	return iwarp->input.start != start || iwarp->in_frame != was_in_frame;
}

static DAPL_COLD int pending_error(int fd)
{
	int error = 0;

	getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) });
	return error;
}

/* As on verbs, a peer that was killed looks like one that disconnected. */
static DAPL_COLD void conclude(struct iwarp_link *iwarp, int error)
{
	struct dapl_qp *const qp = iwarp->link.qp;
	const bool hung_up = !error || error == ECONNRESET || error == EPIPE;

	if (!hung_up)
		dapl_report(error, "lost %s", dapl_address_text(&qp->connection->peer).text);
	soft_end(qp, hung_up ? DAT_CONNECTION_EVENT_DISCONNECTED : DAT_CONNECTION_EVENT_BROKEN);
}

/* Returns the count, and sets whether the socket may have more. */
static size_t read_socket(struct iwarp_link *iwarp, bool *more)
{
	struct iwarp_buffer *const input = &iwarp->input;
	struct soft_sink sink = {};

	if (iwarp->in_frame && iwarp->frame.size >= MIN_DIRECT && !iwarp_buffered(input))
		sink = soft_find_sink(iwarp->link.qp, &iwarp->frame);

	const bool direct =
		sink.size || (iwarp->expects_bulk && !iwarp->in_frame && !iwarp->uses_crc);
	const uint32_t ahead = direct ? READ_AHEAD_IN_BULK : READ_AHEAD;

	iwarp_make_room(input, ahead);

	struct iovec vector[] = { { sink.bytes, sink.size }, { input->bytes + input->end, ahead } };
	const ssize_t count = soft_recv(iwarp->link.fd, &vector[!sink.size], sink.size ? 2 : 1);

	*more = count == sink.size + ahead;
	if (count <= 0) {
		if (!count || errno != EAGAIN)
			conclude(iwarp, count ? errno : iwarp->error);
		return 0;
	}

	const uint32_t placed = MIN((uint32_t)count, sink.size);

	if (placed)
		soft_sink_filled(iwarp->link.qp, &iwarp->frame, placed);
	input->end += (uint32_t)count - placed;
	if (input->end > READ_AHEAD)
		soft_note_bloat(iwarp->link.qp);
	return (size_t)count;
}

bool iwarp_poll(struct soft_link *link)
{
	struct iwarp_link *const iwarp = iwarp_link_of(link);
	bool moved = iwarp->stalled && parse(iwarp), more = true;

	for (int i = 0; i < READS_PER_POLL && more && !iwarp->stalled && soft_is_running(link->qp);
	     i++) {
		if (!read_socket(iwarp, &more))
			break;
		parse(iwarp);
		moved = true;
	}
	if (unlikely(iwarp->stalled && iwarp->hung_up))
		conclude(iwarp, pending_error(link->fd));
	if (unlikely(iwarp->congested || iwarp->armed) && soft_is_running(link->qp))
		iwarp_flush(link);
	return moved;
}
